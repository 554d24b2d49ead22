#include "search/run.h"
#include "cli/command.h"
#include "cli/progress.h"

typedef struct {
    DvRun *run;
    DvProgress *progress;
    int n_seeds;
} Recorder;

static bool record(const DvAscent *ascent, void *data, GError **error)
{
    const Recorder *recorder = data;
    if (!dv_run_add(recorder->run, ascent, error))
        return false;

    const DvTotals *totals = dv_run_get_totals(recorder->run);
    dv_progress_update(recorder->progress, (double)totals->seeds / recorder->n_seeds,
                       _("seed %d of %d, %d found"), totals->seeds, recorder->n_seeds, totals->found);
    return true;
}

static void print_summary(const DvTotals *totals, const DvSettings *settings, const DvCoverage *coverage,
                          double seconds, const char *folder)
{
    g_print(_("Seeds: %d. Found: %d. Not found: %d. Already disagreed: %d.\n"), totals->seeds, totals->found,
            totals->not_found, totals->already_disagreed);
    if (totals->lost_on_saving > 0)
        g_print(_("Of those not found, split the models only until saved: %d.\n"), totals->lost_on_saving);
    g_print(_("Steps: %.0f, in %.2f s.\n\n"), (double)totals->steps, seconds);

    dv_print_coverage(coverage, dv_settings_get_rule(settings));
    if (settings->coverage_goal > 0)
        g_print("%s\n", dv_settings_goal_is_reached(settings, coverage)
                            ? _("The coverage goal was reached.")
                            : _("The seeds ran out before the coverage goal."));
    g_autofree char *name = g_filename_display_name(folder);
    g_print(_("\nThe findings are in %s.\n"), name);
}

static bool run_campaign(const DvInvocation *call, DvCampaign *campaign, DvRun *run,
                         const DvSettings *settings, const char *folder, GError **error)
{
    g_auto(DvProgress) progress = dv_progress_start();
    if (!dv_campaign_run(campaign, record, &(Recorder){run, &progress, dv_campaign_count_seeds(campaign)},
                         error))
        return false;
    dv_progress_clear(&progress);

    const DvCoverage *coverage = dv_campaign_get_coverage(campaign);
    const double seconds = dv_progress_get_seconds(&progress);
    if (!dv_run_finish(run, coverage, seconds, error))
        return false;

    g_autoptr(cJSON) summary = dv_run_summarize(run, coverage, seconds);
    if (call->json)
        dv_print_json(summary);
    else
        print_summary(dv_run_get_totals(run), settings, coverage, seconds, folder);
    return true;
}

static bool run(DvInvocation *call, GError **error)
{
    g_autofree char *folder = NULL;
    g_autofree char *batch_text = NULL;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, N_("The folder to write the findings to."),
         N_("FOLDER")},
        {"batch", 0, 0, G_OPTION_ARG_STRING, &batch_text,
         N_("How many seeds a thread steps at once. Findings do not depend on it."), "N"},
        G_OPTION_ENTRY_NULL,
    };
    int batch = 1;
    if (!dv_invocation_parse(call, options, error) ||
        !dv_parse_count("--batch", batch_text, DV_MAX_BATCH, &batch, error))
        return false;
    if (!folder)
        return dv_refuse(error, _("Say where the findings should go, with --out FOLDER."));

    DvSettings settings;
    g_autoptr(DvSuite) suite = dv_suite_load(call->arguments[0], error);
    if (!suite || !dv_settings_resolve(suite, &call->choices, &settings, error))
        return false;

    /* The folder is made last, so that bad input leaves nothing behind. */
    g_autoptr(DvSeeds) seeds = dv_suite_open_seeds(suite, call->seeds, call->labels, error);
    g_autoptr(DvRunner) runner = seeds ? dv_runner_new(suite, call->backend, 1, error) : NULL;
    g_autoptr(DvCampaign) campaign =
        runner ? dv_campaign_new(runner, seeds, &settings, call->first, call->threads, batch, error) : NULL;
    g_autoptr(DvRun) output = campaign ? dv_run_create(folder, runner, seeds, &settings, error) : NULL;
    return output && run_campaign(call, campaign, output, &settings, folder, error);
}

const DvCommand dv_run_command = {
    .name = "run",
    .arguments = N_("SUITE --out FOLDER"),
    .summary = N_("Search from each seed for an input on which the models disagree."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SEEDS | DV_TAKES_SETTINGS,
    .run = run,
};
