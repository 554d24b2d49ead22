#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/recording.h"
#include "cli/summary.h"
#include "suite/words.h"

static DvRecorder *start(const DvInvocation *call, const char *folder, DvRunContext context, GError **error)
{
    if (!call->arguments)
        return dv_refuse_null(error, _("Usage: diverge-cli %s %s. Add --help for more."), "run",
                              _(dv_run_command.arguments));
    if (!folder)
        return dv_refuse_null(error, _("Say where the findings should go, with --out FOLDER."));
    DvSettings settings;
    g_autoptr(DvSuite) suite = dv_open_suite(call->arguments[0], context.cancellable, error);
    if (!suite || !dv_settings_resolve(suite, &call->choices, &settings, error))
        return NULL;
    g_autoptr(DvSeeds) seeds = dv_open_seeds(suite, &call->seeds, error);
    if (seeds && dv_suite_mark_seeds(suite, seeds))
        g_printerr(_("These seeds are %s. Give --seeds for real ones.\n"),
                   dv_suite_translate(suite->seeds_are));
    context.may_widen_rounds = !dv_choices_have(&call->choices, "round-size");
    return seeds && dv_outside_attach(suite, context.runtime, context.cancellable, error)
               ? dv_recorder_start(folder, suite, seeds, &settings, context, error)
               : NULL;
}

static bool run(DvInvocation *call, GError **error)
{
    char *folder = NULL;
    char *resumed = NULL;
    char *suite = NULL;
    g_auto(DvProgress) profiling = dv_progress_start();
    DvRunContext context = {
        .cancellable = dv_interrupt_catch(), .tell = dv_progress_tell, .data = &profiling};
    DvGate gate;
    const DvFlag flags[] = {
        {"out", N_("The folder to write the findings to."), N_("FOLDER"), .path = &folder},
        {"resume", N_("Go on with the run in this folder."), N_("FOLDER"), .path = &resumed},
        {"suite", N_("Where a resumed run's suite is, if it has moved."), N_("SUITE"), .path = &suite},
        {"batch",
         N_("How many seeds a thread steps at once; by default, what suits the device. Findings do not "
            "depend on it."),
         .whole = &context.batch, .low = 1, .high = DV_MAX_BATCH},
        DV_NO_MORE_FLAGS,
    };
    dv_flags_add_list(call->flags, flags);
    dv_gate_add_flags(&gate, call->flags);
    if (!dv_invocation_parse(call, NULL, error) ||
        (resumed && !dv_recording_check_unchanged(call, resumed, folder, error)))
        return false;
    if (suite && call->arguments && !g_str_equal(suite, call->arguments[0]))
        dv_flags_warn_if_given(call->flags, "suite", "SUITE", call->arguments[0]);

    context.device = call->device;
    context.threads = call->threads;
    context.runtime = &call->runtime;
    g_autoptr(DvRecorder) recorder =
        resumed ? dv_recorder_resume(resumed, call->arguments ? call->arguments[0] : suite, &call->seeds,
                                     context, error)
                : start(call, folder, context, error);
    dv_progress_clear(&profiling);
    if (!recorder)
        return false;
    dv_invocation_audit(call, recorder->suite, &recorder->campaign->settings, recorder->seeds, DV_WORK_ALL);
    bool is_saved = false;
    if (dv_recording_carry_out(call, recorder, &is_saved, error))
        return dv_summary_print(call, dv_run_get_summary(recorder->run), &gate, recorder->folder, error);
    if (is_saved)
        dv_summary_print(call, dv_run_get_summary(recorder->run), NULL, recorder->folder, NULL);
    return false;
}

const DvCommand dv_run_command = {
    .name = "run",
    .arguments = N_("SUITE --out FOLDER | --resume FOLDER"),
    .summary = N_("Search from each seed for an input on which the models disagree."),
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SEEDS | DV_TAKES_SETTINGS | DV_TAKES_RUNTIME,
    .run = run,
};
