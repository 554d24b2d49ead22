#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "draw/why-words.h"
#include "explain/finding.h"
#include "export/explanation.h"
#include "export/output.h"

static DvWhy *explain(const DvInvocation *call, const DvDescription *run, const DvFinding *finding,
                      const char *moved, GCancellable *cancellable, GError **error)
{
    g_autoptr(DvSuite) suite = dv_explain_load_suite(run, moved, error);
    g_autoptr(DvRunner) runner = suite ? dv_explainer_make_runner(suite, NULL, call->threads, error) : NULL;
    g_auto(DvProgress) progress = dv_progress_start();
    const DvRunContext context = {call->threads, cancellable, dv_progress_tell, .data = &progress};
    DvExplanation *explanation =
        runner ? dv_explain_finding(suite, runner, run, finding, &context, error) : NULL;
    return explanation ? dv_why_new(explanation) : NULL;
}

static void warn_of_gaps(const DvExplanation *explanation)
{
    for (int k = 0; k < explanation->suite->n_models; k++) {
        const DvReasons *own = &explanation->models[k];
        const char *name = explanation->suite->models[k].name;
        if (!own->attribution)
            dv_warn(_("%s: Its answer or its gradient is not a finite number, so it has no attributions."),
                    name);
        else if (!dv_reasons_add_up(own))
            dv_warn(_("%s: Its attributions sum to %.3g, and its margin changed by %.3g. A model that rounds "
                      "its values has no exact gradient."),
                    name, own->attributed, dv_reasons_get_change(own));
    }
}

static bool run(DvInvocation *call, GError **error)
{
    char *id = NULL;
    char *path = NULL;
    char *suite = NULL;
    const DvFlag flags[] = {
        {"id", N_("The finding to explain."), "ID", .text = &id,
         .if_missing = N_("Say which finding to explain, with --id ID.")},
        {"out", N_("A new folder for the figure, the numbers and the attributions."), N_("FOLDER"),
         .path = &path},
        {"suite", N_("Where the run's suite is, if it has moved."), N_("SUITE"), .path = &suite},
        DV_NO_MORE_FLAGS,
    };
    GCancellable *cancellable = dv_interrupt_catch();
    if (!dv_invocation_parse(call, flags, error) || (path && !dv_export_check_folder(path, error)))
        return false;
    g_autoptr(DvCatalog) catalog = dv_catalog_open(call->arguments[0], cancellable, error);
    if (!catalog)
        return false;
    const DvFinding *finding = dv_catalog_find(catalog, id);
    if (!finding)
        return dv_refuse(error, _("%s: There is no finding “%s”. %s lists their ids."), catalog->run->folder,
                         id, dv_list_get_file(DV_LIST_FINDINGS));
    g_autoptr(DvWhy) why = explain(call, catalog->run, finding, suite, cancellable, error);
    if (!why)
        return false;

    warn_of_gaps(why->explanation);
    g_autoptr(cJSON) json = dv_why_to_json(why);
    cJSON_AddStringToObject(json, "id", finding->id);
    if (path && !dv_why_write_folder(why, json, path, error))
        return false;
    g_auto(DvNarration) narration = dv_why_narrate(why);
    g_autofree char *rest = dv_why_describe(why);
    if (call->json)
        dv_print_json(call, json);
    else
        g_print("%s\n%s\n\n%s", narration.headline, narration.detail, rest);
    return true;
}

const DvCommand dv_explain_command = {
    .name = "explain",
    .arguments = N_("FOLDER --id ID"),
    .summary = N_("Say why the models answer a finding otherwise than its seed."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_CPU_ONLY,
    .run = run,
};
