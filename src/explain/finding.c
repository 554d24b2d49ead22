#include "explain/finding.h"

#define REPORT_SECONDS 0.25

DvSuite *dv_explain_load_suite(const DvDescription *run, const char *moved, GError **error)
{
    g_autoptr(DvSuite) suite = dv_description_load_suite(run, moved, error);
    return suite && dv_description_check_models(run, suite, error) ? g_steal_pointer(&suite) : NULL;
}

DvExplainer *dv_explainer_new_for_finding(DvSuite *suite, const DvDescription *run, const DvFinding *finding,
                                          GError **error)
{
    g_auto(DvInput) seed = dv_input_make(suite->input, suite->features);
    g_auto(DvInput) input = dv_input_make(suite->input, suite->features);
    if (!dv_finding_load_input(finding->seed_file, run, &seed, error) ||
        !dv_finding_load_input(finding->file, run, &input, error))
        return NULL;
    return dv_explainer_new(suite, &(DvQuestion){seed, input, finding->seed_class, finding->blamed});
}

DvExplanation *dv_explain_finding(DvSuite *suite, DvRunner *runner, const DvDescription *run,
                                  const DvFinding *finding, const DvRunContext *context, GError **error)
{
    g_autoptr(DvExplainer) explainer = dv_explainer_new_for_finding(suite, run, finding, error);
    while (explainer) {
        g_autoptr(DvExplanation) made =
            dv_explainer_advance(explainer, runner, REPORT_SECONDS, context->cancellable, error);
        if (!made || made->sharpness == DV_EXPLAINED_SHARPLY)
            return g_steal_pointer(&made);
        if (!dv_run_context_report(context, _("Explaining"), made->progress, error))
            break;
    }
    return NULL;
}
