#include "base/file.h"
#include "cli/draft-options.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/recording.h"
#include "compare/evidence.h"
#include "compare/pairing.h"
#include "compare/verdict.h"
#include "export/comparison-report.h"
#include "findings/run-seeds.h"

/* A campaign with its suite and seeds, or only those two for a folder that cannot go on, such as a merge. */
typedef struct {
    DvRecorder *recorder;
    DvSuite *suite;
    DvSeeds *seeds;
} Opened;

static void opened_clear(Opened *opened)
{
    g_clear_pointer(&opened->recorder, dv_recorder_free);
    g_clear_pointer(&opened->seeds, dv_seeds_unref);
    g_clear_pointer(&opened->suite, dv_suite_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opened, opened_clear)

static bool take_recorder(Opened *opened, DvRecorder *recorder)
{
    if (recorder)
        *opened = (Opened){recorder, dv_suite_ref(recorder->suite), dv_seeds_ref(recorder->seeds)};
    return recorder != NULL;
}

static bool reopen(Opened *opened, const char *folder, const char *suite, const DvSource *moved,
                   DvRunContext context, GError **error)
{
    g_autoptr(DvDescription) run = dv_description_open_run(folder, error);
    if (!run ||
        (!dv_pairing_check_settings(&run->choices.values, error) && !dv_error_name_file(error, folder)))
        return false;
    if (run->is_campaign)
        return take_recorder(opened, dv_recorder_resume(folder, suite, moved, context, error));
    if (!g_str_equal(dv_json_peek_string(run->json, "origin", ""), "merge"))
        return dv_refuse(error, _("%s: A person chose these attempts, so they cannot give a verdict."),
                         folder);
    opened->suite = dv_description_load_suite(run, suite, error);
    if (!opened->suite || !dv_description_check_models(run, opened->suite, error) ||
        !dv_outside_attach(opened->suite, context.runtime, context.cancellable, error) ||
        !dv_description_check_runtime(run, opened->suite, error))
        return false;
    g_auto(DvSource) source = dv_run_seeds_locate(run, opened->suite, moved);
    opened->seeds = dv_open_seeds(opened->suite, &source, error);
    return opened->seeds && dv_run_seeds_check_inputs(run, opened->suite, opened->seeds, error);
}

/* The models may be named again beside --resume, but they must be the same. */
static bool check_same_models(const DvDraft *draft, const DvSuite *suite, GError **error)
{
    for (int k = 0; k < draft->n_models; k++)
        if (k >= suite->n_models || !g_str_equal(draft->models[k].path, suite->models[k].path))
            return dv_refuse(
                error,
                _("%s: The comparison began with another file. Leave out --resume to start a new one."),
                draft->models[k].path);
    return true;
}

static void print(const DvComparison *comparison, const DvVerdict *verdict, const char *folder)
{
    g_print("%s.\n", verdict->headline);
    for (guint i = 0; i < verdict->reasons->len; i++)
        g_print("- %s\n", (const char *)verdict->reasons->pdata[i]);
    for (DvEvidencePart part = 0; part < DV_N_EVIDENCE_PARTS; part++) {
        g_autofree char *text = dv_evidence_describe(comparison, part);
        if (text)
            g_print("\n%s\n%s\n", dv_evidence_get_title(part), text);
    }
    g_autofree char *path = g_build_filename(folder, DV_COMPARISON_REPORT, NULL);
    g_autofree char *name = g_filename_display_name(path);
    g_print(_("\nThe report is %s.\n"), name);
}

static bool run(DvInvocation *call, GError **error)
{
    char *folder = NULL;
    char *resumed = NULL;
    char *suite = NULL;
    DvDraftOptions given;
    DvVerdictLimits limits = DV_USUAL_LIMITS;
    const DvFlag flags[] = {
        {"out", N_("A new folder for the report and the findings."), N_("FOLDER"), .path = &folder},
        {"resume", N_("Go on with the comparison in this folder, or judge it again."), N_("FOLDER"),
         .path = &resumed},
        {"suite", N_("Where a resumed run's suite is, if it has moved."), N_("SUITE"), .path = &suite},
        {"significance", N_("Fail if the accuracy is lower with a p below this; 0.05 by default."), "P",
         .number = &limits.significance, .high = 1},
        {"sure-margin", N_("The lead from which the reference is sure of a seed; 2 by default."),
         .number = &limits.sure_margin, .high = 1e9},
        {"max-disagreement",
         N_("Fail if the models disagree on over this share of those seeds; 0.01 by default."), N_("RATE"),
         .number = &limits.disagreement, .high = 1},
        {"depth", N_("The depth from which a split is deep; 1 by default."), .number = &limits.depth,
         .low = 0.001, .high = 1e9},
        {"max-deep", N_("Fail if over this share of the seeds has a deep split; 0.1 by default."), N_("RATE"),
         .number = &limits.deep_share, .high = 1},
        {"min-seeds", N_("The fewest searched seeds that a pass needs; 30 by default."),
         .whole = &limits.least_seeds, .low = 1, .high = G_MAXINT},
        DV_NO_MORE_FLAGS,
    };
    dv_flags_add_list(call->flags, flags);
    dv_draft_options_add_flags(&given, call->flags);
    g_autoptr(DvDraft) draft = dv_draft_new();
    if (!dv_invocation_parse(call, NULL, error) ||
        (resumed && !dv_recording_check_unchanged(call, resumed, folder, error)) ||
        (call->arguments && !dv_draft_options_apply(&given, call->arguments, draft, error)))
        return false;
    if (!resumed && (!call->arguments || !folder))
        return dv_refuse(error, _("Usage: diverge-cli %s %s. Add --help for more."), "compare",
                         _(dv_compare_command.arguments));

    g_auto(DvProgress) progress = dv_progress_start();
    const DvRunContext context = {call->threads, dv_interrupt_catch(), dv_progress_tell,
                                  &progress,     call->device,         .runtime = &call->runtime};
    const DvSource moved = {given.seeds, given.labels, given.choices.label_column,
                            .label_order = given.choices.label_order};
    g_auto(Opened) opened = {0};
    folder = resumed ? resumed : folder;
    if (resumed ? !reopen(&opened, folder, suite, &moved, context, error) ||
                      !check_same_models(draft, opened.suite, error)
                : !take_recorder(&opened, dv_pairing_start(draft, folder, &call->choices, context, error)))
        return false;
    dv_progress_clear(&progress);
    if (opened.recorder)
        dv_invocation_audit(call, opened.suite, &opened.recorder->campaign->settings, opened.seeds,
                            DV_WORK_ALL);
    if (opened.recorder && !dv_recording_carry_out(call, opened.recorder, &(bool){false}, error))
        return false;

    g_autoptr(DvComparison) comparison =
        dv_comparison_make(folder, opened.suite, opened.seeds, limits, &context, error);
    dv_progress_clear(&progress);
    if (!comparison || !dv_comparison_save(comparison, error))
        return false;
    g_auto(DvVerdict) verdict = dv_verdict_reach(comparison);
    g_autoptr(cJSON) json = dv_comparison_to_json(comparison);
    if (call->json)
        dv_print_json(call, json);
    else
        print(comparison, &verdict, folder);
    return verdict.conclusion == DV_CONCLUDES_PASS;
}

const DvCommand dv_compare_command = {
    .name = "compare",
    .arguments = N_("REFERENCE CANDIDATE --seeds PATH --out FOLDER | --resume FOLDER"),
    .summary = N_("Judge whether a compressed or converted model behaves like its original."),
    .most_arguments = 4,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SETTINGS | DV_TAKES_RUNTIME,
    .run = run,
};
