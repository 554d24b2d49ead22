#include "findings/recorder.h"

#include "findings/catalog.h"
#include "findings/lines.h"
#include "findings/run-seeds.h"
#include "runtime/label-check.h"
#include "runtime/outside.h"
#include "search/task/task.h"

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
    recorder->runner = dv_campaign_open_runner(recorder->campaign, &context, error);
    const DvLoad load = dv_campaign_get_load(recorder->campaign, context.threads);
    if (recorder->runner)
        dv_labels_check(recorder->runner, seeds, context.cancellable);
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
    recorder->run =
        dv_run_create(folder, recorder->runner, seeds, &recorder->campaign->settings, "campaign", error);
    if (!recorder->run)
        return NULL;
    recorder->run->chosen = recorder->campaign->chosen->len;
    return g_steal_pointer(&recorder);
}

/* ---- Resuming ----
 * There is no checkpoint that could go stale: the attempts have a fixed order, and the models see each saved
 * finding again to give its coverage. */

/* One list, with its next line read ahead. */
typedef struct {
    DvLines *lines;
    cJSON *next; /* NULL at the end, or at damage */
    goffset kept;
} Cursor;

static void cursor_clear(Cursor *cursor)
{
    g_clear_pointer(&cursor->lines, dv_lines_free);
    cJSON_Delete(cursor->next);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_clear)

static void advance(Cursor *cursor)
{
    cursor->kept = cursor->lines->offset;
    cJSON_Delete(cursor->next);
    if (dv_lines_next(cursor->lines, &cursor->next) != DV_LINE_GOOD)
        g_clear_pointer(&cursor->next, cJSON_Delete);
}

static bool is_for(const cJSON *line, const DvAscent *ascent)
{
    return dv_json_peek_number(line, "seed", -1) == ascent->seed_index &&
           dv_json_peek_number(line, "attempt", -1) == ascent->attempt;
}

/* False if the record is damaged. */
static bool read_attempt(const DvDescription *run, bool found, const cJSON *line, DvAscent *ascent)
{
    if (!dv_record_read_effort(line, ascent, NULL))
        return false;
    if (!found) {
        ascent->state = dv_ascent_state_from_name(dv_json_peek_string(line, "outcome", ""));
        return ascent->state > DV_ASCENT_FOUND;
    }
    ascent->state = DV_ASCENT_FOUND;
    g_auto(DvInput) seed = dv_input_make(ascent->suite->input, ascent->suite->features);
    g_auto(DvInput) input = dv_input_make(seed.shape, seed.features);
    DvMistake mistake;
    if (!dv_finding_read_mistake(line, run, &mistake) ||
        !dv_finding_load_input(dv_json_peek_string(line, "seed_file", ""), run, &seed, NULL) ||
        !dv_finding_load_input(dv_json_peek_string(line, "file", ""), run, &input, NULL))
        return false;
    dv_ascent_put(ascent, seed, input);
    ascent->dissenter = mistake.model;
    ascent->seed_class = mistake.from;
    ascent->dissenter_says = mistake.to;
    return true;
}

/* Whether the rest of an attempt's findings follow its first, which the cursor is at. A kill can part them.
 */
static bool has_all_parts(const DvDescription *run, const Cursor *cursor, const DvAscent *first)
{
    if (first->part.count <= 1)
        return true;
    g_auto(Cursor) ahead = {.lines =
                                dv_lines_open(run->folder, DV_LIST_FINDINGS, cursor->lines->offset, NULL)};
    g_autoptr(DvAscent) part = dv_ascent_new(first->suite);
    bool whole = ahead.lines != NULL;
    for (int index = 1; whole && index < first->part.count; index++) {
        advance(&ahead);
        whole = is_for(ahead.next, first) && read_attempt(run, true, ahead.next, part) &&
                part->part.index == index && part->part.count == first->part.count;
    }
    return whole;
}

static bool check_answers(DvActivationReader *reader, const cJSON *line, const DvSettings *settings,
                          GError **error)
{
    const DvSuite *suite = reader->runner->suite;
    DvClaim claim = {line, settings, .suite = suite, .reader = reader};
    dv_runner_get_answers(reader->runner, reader->item, claim.answers);
    int model = DV_UNSET;
    return dv_task_get_piece(suite)->compare(&claim, &model, error) &&
           (model == DV_UNSET ||
            dv_refuse(error,
                      _("%s no longer answers finding %s as recorded. Put back its file, or the "
                        "“mean” and “std” in %s."),
                      suite->models[model].name, dv_json_peek_string(line, "id", ""), suite->path));
}

/* Sets the ascent's neurons, and checks on the way that the seeds and the models are still the run's. */
static bool evaluate_again(const DvCampaign *campaign, DvRunner *runner, const cJSON *line, DvAscent *ascent,
                           GError **error)
{
    const bool found = ascent->state == DV_ASCENT_FOUND;
    g_auto(DvInput) seed = dv_input_make(runner->suite->input, runner->suite->features);
    if (!dv_seeds_read_input(campaign->seeds, ascent->seed_index, &seed, error))
        return false;
    if (found && !dv_inputs_equal(seed, ascent->seed))
        return dv_refuse(
            error, _("%s: Seed %d has changed since the run began. Put back the ones that it began with."),
            dv_seeds_get_file(campaign->seeds, ascent->seed_index), ascent->seed_index);

    dv_input_expand(found ? ascent->input : seed, dv_runner_get_input(runner, 0));
    if (!dv_runner_forward(runner, 1, NULL, error))
        return false;
    dv_neurons_measure(runner, 0, ascent->neurons);
    g_auto(DvActivationReader) reader = {.runner = runner};
    return dv_ascent_count_hits(ascent, dv_settings_get_coverage_rule(&campaign->settings), &reader, error) &&
           (!found || check_answers(&reader, line, &campaign->settings, error));
}

/* Brings a new campaign up to the first attempt whose line or images are missing or damaged, and cuts the
 * lists there. It refuses, and cuts nothing, if a whole record does not fit the seeds or the models. */
static bool restore(DvCampaign *campaign, DvRunner *runner, const DvDescription *run, DvFolder *folder,
                    GCancellable *cancellable, GError **error)
{
    g_auto(Cursor) findings = {.lines = dv_lines_open(run->folder, DV_LIST_FINDINGS, 0, error)};
    g_auto(Cursor) others = {.lines = findings.lines ? dv_lines_open(run->folder, DV_LIST_OTHERS, 0, error)
                                                     : NULL};
    if (!others.lines)
        return false;
    g_autoptr(DvAscent) ascent = dv_ascent_new(runner->suite);
    advance(&findings);
    advance(&others);

    for (int part = 0; part > 0 || dv_campaign_get_ending(campaign) == DV_ENDED_NOT;
         part = part + 1 < ascent->part.count ? part + 1 : 0) {
        dv_campaign_assign(campaign, campaign->totals.seeds - (part > 0), ascent);
        Cursor *cursor = is_for(findings.next, ascent) ? &findings : &others;
        if (!is_for(cursor->next, ascent) || !read_attempt(run, cursor == &findings, cursor->next, ascent) ||
            ascent->part.index != part || (part == 0 && !has_all_parts(run, cursor, ascent)))
            break;
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            (dv_ascent_covers(ascent, &campaign->settings) &&
             !evaluate_again(campaign, runner, cursor->next, ascent, error)))
            return false;
        dv_campaign_settle(campaign, ascent);
        advance(cursor);
    }
    return dv_folder_cut(folder, DV_LIST_FINDINGS, findings.kept, error) &&
           dv_folder_cut(folder, DV_LIST_OTHERS, others.kept, error);
}

/* The first release recorded no checksum of the labels, so its lines are all that there is to go by. Under
 * --from-class, other labels would choose other seeds. */
static bool check_lines_labels(const DvDescription *run, const DvSeeds *seeds, GError **error)
{
    const int count = dv_run_seeds_count_relabelled(run, seeds);
    if (count == 0)
        return true;
    if (!dv_run_seeds_may_be_paired_otherwise(run, seeds) || run->choices.values.from_class != DV_UNSET)
        return dv_refuse(error,
                         _("%s: On %d of its lines, the label is not the one that the seed has now. Put back "
                           "the labels that the run began with, or start a new run."),
                         run->folder, count);
    dv_warn(_("%s: An earlier version began this run, and on %d of its lines the label is not the one that "
              "the seed has now. Those lines stay as they are, and new ones get today's labels."),
            run->folder, count);
    return true;
}

static DvSeeds *reopen_seeds(const DvDescription *run, const DvSuite *suite, const DvSource *moved,
                             GError **error)
{
    if (run->seeds.path && !moved->path && !g_file_test(run->seeds.path, G_FILE_TEST_EXISTS))
        return dv_refuse_null(
            error, _("%s: The seeds are no longer at %s. Say where they are with --seeds and --labels."),
            run->path, run->seeds.path);
    g_auto(DvSource) source = dv_run_seeds_locate(run, suite, moved);
    g_autoptr(DvSeeds) seeds = dv_suite_open_seeds(suite, &source, error);
    const bool ok = seeds && dv_run_seeds_check_inputs(run, suite, seeds, error) &&
                    dv_run_seeds_check_labels(run, seeds, error) && check_lines_labels(run, seeds, error);
    return ok ? g_steal_pointer(&seeds) : NULL;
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
        !dv_outside_attach(suite, context.runtime, context.cancellable, error) ||
        !dv_description_check_runtime(description, suite, error) ||
        !dv_settings_resolve(suite, &description->choices, &settings, error))
        return NULL;
    g_autoptr(DvSeeds) seeds = reopen_seeds(description, suite, moved_seeds, error);
    g_autoptr(DvFolder) opened = seeds ? dv_folder_reopen(folder, error) : NULL;
    context.device = dv_description_choose_device(description, context.device);
    g_autoptr(DvRecorder) recorder = opened ? prepare(folder, suite, seeds, &settings, context, error) : NULL;
    if (!recorder ||
        !restore(recorder->campaign, recorder->runner, description, opened, context.cancellable, error))
        return NULL;

    recorder->campaign->seconds = CLAMP(dv_json_peek_number(description->summary, "seconds", 0), 0, 1e9);
    recorder->other_kernels = !g_str_equal(dv_json_peek_string(description->json, "kernels", ""),
                                           dv_runner_get_place(recorder->runner).backend->kernels);
    recorder->run = dv_run_continue(g_steal_pointer(&opened), recorder->runner, seeds, &settings, description,
                                    recorder->campaign->totals);
    recorder->run->chosen = recorder->campaign->chosen->len;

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

/* ---- Running ---- */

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
    if (!dv_run_add(recorder->run, recorder->seeds, ascent, ascent->attempt, error))
        return false;
    if (recorder->run->totals.seeds < recorder->campaign->totals.seeds ||
        recorder->run->totals.found < recorder->campaign->totals.found)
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
