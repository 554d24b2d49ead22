#include <math.h>

#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "export/export.h"
#include "export/improved.h"

enum {
    MOST_PRINTED = 10,
    COLUMN = 18,
};

static void print_detections(const DvPollution *pollution)
{
    g_print(_("\nTruly polluted: %d. Inputs generated: %d.\n"), pollution->polluted, pollution->generated);
    for (int row = -1; row < DV_N_SUSPICIONS; row++) {
        const char *headings[] = {_("Precision"), _("Recall"), _("Found, flagging as many as are polluted")};
        const DvDetection detection = pollution->detections[MAX(row, 0)];
        const double values[] = {detection.precision, detection.recall, detection.found};
        dv_print_padded(row < 0 ? _("Score") : _(dv_suspicion_labels[row]), COLUMN);
        for (int i = 0; i < 3; i++) {
            g_autofree char *text =
                isnan(values[i]) ? g_strdup("–") : g_strdup_printf("%.1f%%", 100 * values[i]);
            dv_print_padded(row < 0 ? headings[i] : text, i < 2 ? COLUMN * 2 / 3 : 0);
        }
        g_print("\n");
    }
}

static void print(const DvPollution *pollution)
{
    char *const *classes = pollution->suite->classes;
    g_print(_("Examined: %d. Flagged: %d.\n"), pollution->examined, pollution->flagged);
    for (int i = 0; i < MIN(pollution->flagged, MOST_PRINTED); i++) {
        const DvSuspect *suspect = &g_array_index(pollution->suspects, DvSuspect, i);
        g_print(_("  Sample %d is labelled %s; the trusted model says %s. Score %.3g.\n"), suspect->index,
                classes[suspect->label], classes[suspect->trusted_says], suspect->scores[pollution->score]);
    }
    if (pollution->polluted >= 0)
        print_detections(pollution);
}

static DvPollution *inquire(const DvInvocation *call, const DvSource *source, const char *seeds_path,
                            DvOptions options, const DvRunContext *context, GError **error)
{
    g_autoptr(DvSuite) suite = dv_open_suite(call->arguments[0], context->cancellable, error);
    g_autoptr(DvSeeds) data = suite ? dv_suite_open_labelled(suite, source, error) : NULL;
    const bool generates = dv_options_get(&options, DV_POLLUTION_SCORE) != DV_SUSPICION_MARGIN;
    g_autoptr(DvSeeds) seeds = data && generates ? dv_open_inputs(suite, seeds_path, error) : NULL;
    if (!data || (generates && !seeds))
        return NULL;
    for (const char *const *name = (const char *const[]){"seeds", "generated", NULL}; !generates && *name;
         name++)
        dv_flags_warn_if_given(call->flags, *name, "rank-by", dv_suspicion_keys[DV_SUSPICION_MARGIN]);
    return dv_pollution_find(&(DvInquiry){suite, data, seeds, NULL, options, call->choices, call->device},
                             context, error);
}

static bool run(DvInvocation *call, GError **error)
{
    char *folder = NULL;
    DvSource data = {0};
    char *seeds = NULL;
    bool demo = false;
    const DvFlag flags[] = {
        {"demo", /* xgettext:no-c-format */
         N_("Stage the paper's case: a LeNet-5 that learnt 30% of the 9s as 1."), .on = &demo},
        {"out", N_("A new folder for the ranking and the flagged samples."), N_("FOLDER"), .path = &folder},
        {"data", N_("The suspect's training data, in place of the suite's."), N_("PATH"), .path = &data.path},
        {"labels", N_("Its labels, if they are not with it."), N_("FILE"), .path = &data.labels},
        DV_LABEL_CHOICE_FLAGS("", data),
        {"seeds", N_("What to generate inputs from, in place of the suite's seeds."), N_("PATH"),
         .path = &seeds},
        DV_NO_MORE_FLAGS,
    };
    GCancellable *cancellable = dv_interrupt_catch();
    DvOptions options = dv_pollution_options_make();
    dv_flags_add_list(call->flags, flags);
    dv_invocation_add_options(call, &options);
    if (!dv_invocation_parse(call, NULL, error) || (folder && !dv_export_check_folder(folder, error)))
        return false;
    if (demo ? call->arguments || data.path || dv_source_mentions_labels(&data) || seeds : !call->arguments)
        return dv_refuse(
            error, _("Name a suite that has the trusted model and the suspect, or give --demo without one."));

    g_auto(DvProgress) progress = dv_progress_start();
    const DvRunContext context = {call->threads, cancellable, dv_progress_tell, .data = &progress,
                                  .audit = &call->audit};
    g_autoptr(DvPollution) pollution =
        demo ? dv_pollution_demonstrate(options, &call->choices, DV_DEMONSTRATION_EPOCHS, &context, error)
             : inquire(call, &data, seeds, options, &context, error);
    dv_progress_clear(&progress);
    if (!pollution || (folder && !dv_export_suspects(pollution, folder, error)))
        return false;
    dv_audit_report(&call->audit);
    g_autoptr(cJSON) json = dv_pollution_to_json(pollution);
    if (call->json)
        dv_print_json(call, json);
    else
        print(pollution);
    return true;
}

const DvCommand dv_pollution_command = {
    .name = "pollution",
    .arguments = N_("SUITE | --demo"),
    .summary = N_("Rank training samples by how likely they are mislabelled."),
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_ASCENT,
    .run = run,
};
