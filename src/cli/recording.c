#include "cli/recording.h"

#include "base/file.h"
#include "cli/progress.h"
#include "search/strategy/plan.h"

static void show_headway(const DvHeadway *headway, void *progress)
{
    g_autofree char *text = dv_headway_describe(headway);
    dv_progress_update(progress, headway->done, "%s", text);
}

bool dv_recording_check_unchanged(const DvInvocation *call, const char *folder, const char *out,
                                  GError **error)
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

bool dv_recording_carry_out(const DvInvocation *call, DvRecorder *recorder, bool *is_saved, GError **error)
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
    *is_saved = dv_recorder_run(recorder, show_headway, &progress, &trouble);
    const DvEnding ending = dv_campaign_get_ending(recorder->campaign);
    dv_progress_clear(&progress);
    if (*is_saved && ending > DV_ENDED_SEEDS && !call->json)
        g_print("%s\n", dv_ending_describe(ending));
    if (*is_saved && ending != DV_ENDED_NOT)
        return true;

    g_autofree char *quoted = dv_path_quote(recorder->folder);
    g_autofree char *flags = dv_runtime_choice_to_flags(&call->runtime);
    g_autofree char *command =
        g_strdup_printf("diverge-cli %s --resume %s%s", call->command->name, quoted, flags);
    g_set_error(error, DV_ERROR, trouble ? trouble->code : DV_ERROR_FAILED,
                _("%s\nNothing is lost. To go on: %s"),
                trouble ? trouble->message : dv_ending_describe(ending), command);
    return false;
}
