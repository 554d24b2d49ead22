#include "base/file.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "findings/recorder.h"
#include "search/strategy/plan.h"
#include "suite/words.h"

static void show_headway(const DvHeadway *headway, void *progress)
{
    g_autofree char *text = dv_headway_describe(headway);
    dv_progress_update(progress, headway->done, "%s", text);
}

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
    return seeds ? dv_recorder_start(folder, suite, seeds, &settings, context, error) : NULL;
}

/* The command that began a run may be given again with --resume, but may not change it. */
static bool check_unchanged(const DvInvocation *call, const char *folder, const char *out, GError **error)
{
    if (out && !g_str_equal(out, folder))
        return dv_refuse(error, _("A run resumes in its own folder. Leave out --out."));
    g_autoptr(DvDescription) run = dv_description_open_run(folder, error);
    for (int i = 0; run && i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        if (call->choices.given[i] &&
            dv_setting_get(setting, &call->choices.values) != dv_setting_get(setting, &run->recorded.values))
            return dv_refuse(error, _("A run resumes with the settings that it began with. Leave out --%s."),
                             setting->name);
    }
    return run != NULL;
}

static bool carry_out(const DvInvocation *call, DvRecorder *recorder, const DvGate *gate, GError **error)
{
    if (recorder->other_kernels)
        dv_warn("%s", _("The run began on other kernels. Its findings will verify, but may differ from "
                        "an unbroken run's."));
    const DvSettings *settings = &recorder->campaign->settings;
    g_autofree char *budget = dv_strategy_get(settings).has_plan ? dv_plan_describe_budget(settings) : NULL;
    if (budget)
        g_printerr("%s\n", budget);
    g_auto(DvProgress) progress = dv_progress_start();
    g_autoptr(GError) trouble = NULL;
    const bool ran = dv_recorder_run(recorder, show_headway, &progress, &trouble);
    const DvEnding ending = dv_campaign_get_ending(recorder->campaign);
    dv_progress_clear(&progress);
    if (ran && ending > DV_ENDED_SEEDS && !call->json)
        g_print("%s\n", dv_ending_describe(ending));
    if (ran && ending != DV_ENDED_NOT)
        return dv_summary_print(call, dv_run_get_summary(recorder->run), gate, recorder->folder, error);

    if (ran)
        dv_summary_print(call, dv_run_get_summary(recorder->run), NULL, recorder->folder, NULL);
    g_autofree char *quoted = dv_path_quote(recorder->folder);
    g_set_error(error, DV_ERROR, ran ? DV_ERROR_FAILED : trouble->code,
                _("%s\nNothing is lost. To go on: diverge-cli run --resume %s"),
                ran ? dv_ending_describe(ending) : trouble->message, quoted);
    return false;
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
        (resumed && !check_unchanged(call, resumed, folder, error)))
        return false;
    if (suite && call->arguments && !g_str_equal(suite, call->arguments[0]))
        dv_flags_warn_if_given(call->flags, "suite", "SUITE", call->arguments[0]);

    context.device = call->device;
    context.threads = call->threads;
    g_autoptr(DvRecorder) recorder =
        resumed ? dv_recorder_resume(resumed, call->arguments ? call->arguments[0] : suite, &call->seeds,
                                     context, error)
                : start(call, folder, context, error);
    dv_progress_clear(&profiling);
    if (recorder)
        dv_invocation_audit(call, recorder->suite, &recorder->campaign->settings, recorder->seeds,
                            DV_WORK_ALL);
    return recorder && carry_out(call, recorder, &gate, error);
}

const DvCommand dv_run_command = {
    .name = "run",
    .arguments = N_("SUITE --out FOLDER | --resume FOLDER"),
    .summary = N_("Search from each seed for an input on which the models disagree."),
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SEEDS | DV_TAKES_SETTINGS,
    .run = run,
};
