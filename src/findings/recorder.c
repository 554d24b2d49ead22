#include "findings/recorder.h"

#include "findings/restore.h"

/* How often run.json takes up the totals. Only the time spent depends on it after a kill. */
#define SAVE_INTERVAL (2 * G_USEC_PER_SEC)

static DvRecorder *prepare(const char *folder, DvSuite *suite, DvSeeds *seeds, const DvSettings *settings,
                           DvRunContext context, GError **error)
{
    g_autoptr(DvRecorder) recorder = g_new(DvRecorder, 1);
    *recorder = (DvRecorder){dv_suite_ref(suite), dv_seeds_ref(seeds), .folder = g_strdup(folder)};
    recorder->campaign = dv_campaign_new(suite, seeds, settings, error);
    if (!recorder->campaign || !dv_campaign_check_seeds(recorder->campaign, error))
        return NULL;
    const DvLoad load = dv_campaign_get_load(recorder->campaign, context.threads);
    recorder->runner = dv_runner_new(suite, context.device, load, 1, error);
    if (recorder->runner && dv_settings_prepare(settings, recorder->runner, &context, error))
        recorder->pool = dv_campaign_pool_new(recorder->runner, context, load.batch, error);
    return recorder->pool ? g_steal_pointer(&recorder) : NULL;
}

DvRecorder *dv_recorder_start(const char *folder, DvSuite *suite, DvSeeds *seeds, const DvSettings *settings,
                              DvRunContext context, GError **error)
{
    g_autoptr(DvRecorder) recorder = prepare(folder, suite, seeds, settings, context, error);
    if (!recorder)
        return NULL;
    recorder->run = dv_run_create(folder, recorder->runner, seeds, settings, "campaign", error);
    return recorder->run ? g_steal_pointer(&recorder) : NULL;
}

static DvSeeds *reopen_seeds(const DvDescription *description, const DvSuite *suite, const DvSource *moved,
                             GError **error)
{
    const char *path = moved->path ? moved->path : description->seeds.path;
    const char *labels = description->seeds.path ? description->seeds.labels : suite->seeds.labels;
    if (path && !moved->path && !g_file_test(path, G_FILE_TEST_EXISTS))
        return dv_refuse_null(
            error, _("%s: The seeds are no longer at %s. Say where they are with --seeds and --labels."),
            description->path, path);
    g_autoptr(DvSeeds) seeds =
        dv_suite_open_seeds(suite, path, moved->labels ? moved->labels : labels, error);
    const double count = dv_json_peek_number(description->json, "seed_count", 0);
    if (seeds && dv_seeds_count(seeds) != count)
        return dv_refuse_null(
            error,
            _("%s: It holds %d seeds, and the run began with %.0f. Put back the ones that it began with."),
            dv_seeds_get_source(seeds)->path, dv_seeds_count(seeds), count);
    return g_steal_pointer(&seeds);
}

DvRecorder *dv_recorder_resume(const char *folder, const char *moved_suite, const DvSource *moved_seeds,
                               DvRunContext context, GError **error)
{
    g_autoptr(DvDescription) description = dv_description_open_run(folder, error);
    if (!description)
        return NULL;
    if (!description->is_campaign)
        return dv_refuse_null(
            error,
            _("%s: This run was exported or merged, so there is no campaign to resume. Start a new one."),
            folder);

    DvSettings settings;
    g_autoptr(DvSuite) suite = dv_description_load_suite(description, moved_suite, error);
    if (!suite || !dv_description_check_models(description, suite, error) ||
        !dv_description_check_rules(description, suite, error) ||
        !dv_settings_resolve(suite, &description->choices, &settings, error))
        return NULL;
    g_autoptr(DvSeeds) seeds = reopen_seeds(description, suite, moved_seeds, error);
    g_autoptr(DvFolder) opened = seeds ? dv_folder_reopen(folder, error) : NULL;
    context.device = dv_description_choose_device(description, context.device);
    g_autoptr(DvRecorder) recorder = opened ? prepare(folder, suite, seeds, &settings, context, error) : NULL;
    if (!recorder ||
        !dv_restore(recorder->campaign, recorder->runner, description, opened, context.cancellable, error))
        return NULL;

    recorder->campaign->seconds = CLAMP(dv_json_peek_number(description->summary, "seconds", 0), 0, 1e9);
    recorder->other_kernels = !g_str_equal(dv_json_peek_string(description->json, "kernels", ""),
                                           dv_runner_get_place(recorder->runner).backend->kernels);
    recorder->run = dv_run_continue(g_steal_pointer(&opened), recorder->runner, seeds, &settings,
                                    description->json, recorder->campaign->totals);

    /* A run that had lost lines must not go on calling itself complete. */
    const DvEnding ending = dv_campaign_get_ending(recorder->campaign);
    return dv_run_save(recorder->run, recorder->campaign->coverage, recorder->campaign->seconds, ending,
                       error)
               ? g_steal_pointer(&recorder)
               : NULL;
}

void dv_recorder_free(DvRecorder *recorder)
{
    g_clear_pointer(&recorder->run, dv_run_free);
    g_clear_pointer(&recorder->campaign, dv_campaign_free);
    g_clear_pointer(&recorder->pool, dv_campaign_pool_free);
    g_clear_pointer(&recorder->runner, dv_runner_free);
    dv_seeds_unref(recorder->seeds);
    dv_suite_unref(recorder->suite);
    g_free(recorder->folder);
    g_free(recorder);
}

/* One stretch of running. */
typedef struct {
    DvRecorder *recorder;
    DvHeadwayFunc func;
    void *data;
    double start_seconds, start_done;
    gint64 start_steps, saved_at;
} Sitting;

static void report(const Sitting *sitting)
{
    const DvCampaign *campaign = sitting->recorder->campaign;
    const double seconds = MAX(campaign->seconds - sitting->start_seconds, 1e-6);
    DvHeadway headway = {sitting->recorder->run->totals, dv_campaign_get_progress(campaign),
                         (double)(campaign->totals.steps - sitting->start_steps) / seconds, -1,
                         dv_runner_get_place(sitting->recorder->runner)};
    if (headway.done > sitting->start_done && sitting->start_done >= 0)
        headway.seconds_left = seconds * (1 - headway.done) / (headway.done - sitting->start_done);
    sitting->func(&headway, sitting->data);
}

static bool save(const DvRecorder *recorder, DvEnding ending, GError **error)
{
    const DvPlace place = dv_runner_get_place(recorder->runner);
    if (place.fell_back)
        dv_json_set(recorder->run->description, "fell_back", cJSON_CreateString(place.reason));
    return dv_run_save(recorder->run, recorder->campaign->coverage, recorder->campaign->seconds, ending,
                       error);
}

static bool record(const DvAscent *ascent, void *data, GError **error)
{
    Sitting *sitting = data;
    const DvRecorder *recorder = sitting->recorder;
    if (!dv_run_add(recorder->run, ascent, ascent->attempt, error))
        return false;
    if (recorder->run->totals.seeds < recorder->campaign->totals.seeds)
        return true;

    /* The folder has caught up with the campaign. */
    report(sitting);
    if (g_get_monotonic_time() - sitting->saved_at < SAVE_INTERVAL)
        return true;
    sitting->saved_at = g_get_monotonic_time();
    return save(recorder, DV_ENDED_NOT, error);
}

bool dv_recorder_run(DvRecorder *recorder, DvHeadwayFunc func, void *data, GError **error)
{
    DvCampaign *campaign = recorder->campaign;
    Sitting sitting = {recorder,
                       func,
                       data,
                       campaign->seconds,
                       dv_campaign_get_progress(campaign),
                       campaign->totals.steps,
                       g_get_monotonic_time()};
    report(&sitting);
    return dv_campaign_run(campaign, recorder->pool, G_MAXINT64, record, &sitting, error) &&
           save(recorder, dv_campaign_get_ending(campaign), error);
}

char *dv_headway_describe(const DvHeadway *headway)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("%.0f tried, %.0f found, %.0f steps/s"), (double)headway->totals.seeds,
                    (double)headway->totals.found, headway->steps_per_second);
    if (headway->place.gpu)
        g_string_append(text, _(" on the GPU"));
    if (headway->seconds_left >= 0) {
        const int left = (int)MIN(headway->seconds_left + 0.5, G_MAXINT);
        g_autofree char *time = left >= 3600
                                    ? g_strdup_printf("%d:%02d:%02d", left / 3600, left / 60 % 60, left % 60)
                                    : g_strdup_printf("%d:%02d", left / 60, left % 60);
        g_string_append_printf(text, _(", %s left"), time);
    }
    return g_string_free(text, FALSE);
}
