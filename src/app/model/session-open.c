/* Opening a suite, an exploration or a run's finding. Each ends in a timeline for Explore. */
#include "app/model/improver.h"
#include "app/model/review.h"
#include "app/model/session-private.h"
#include "app/model/surveyor.h"
#include "app/model/tuner.h"
#include "findings/replay.h"
#include "suite/recent.h"
#include "teach/drawings.h"

static bool release_work(void *job, GError **error)
{
    dv_explorer_free(job);
    return true;
}

static void release_free(void *job)
{
}

/* Jobs borrow the explorer, so it goes only after those before it. */
static void release_explorer(DvSession *self)
{
    static const DvJobKind kind = {.work = release_work, .free = release_free};
    if (self->explorer) {
        g_cancellable_cancel(self->running);
        dv_worker_push(self->worker, &kind, g_steal_pointer(&self->explorer));
    }
}

static void stop_opening(DvSession *self)
{
    g_cancellable_cancel(self->opening);
    g_clear_object(&self->opening);
    g_clear_pointer(&self->state.loading, g_free);
}

void dv_session_close(DvSession *self)
{
    stop_opening(self);
    release_explorer(self);
}

void dv_session_cancel_open(DvSession *self)
{
    stop_opening(self);
    dv_session_emit(self, DV_CHANGED_SUITE);
}

typedef struct {
    /* What to open: a suite, else an exploration, else a run's suite, at a finding if there is one. */
    char *suite, *seeds, *labels, *exploration;
    DvCatalog *catalog;
    const DvFinding *finding;

    DvSession *session;
    GCancellable *cancellable;
    DvDevice device;
    DvExplorer *borrowed; /* The session's, if it fits the run */
    DvSuite *open_suite;  /* Stands in for an exploration's suite that has moved */
    DvCoverage *coverage; /* To show a replay against */

    DvExplorer *explorer;
    DvPlace place;
    bool moves; /* The borrowed explorer, to the device of the run */
    DvExploration made;
    cJSON *recent;
} Job;

/* The suite's choice among its own seeds, or the latest of a person's drawings. */
static int choose_first(const DvSuite *suite, const DvSeeds *seeds)
{
    const char *path = dv_seeds_get_source(seeds)->path;
    g_autofree char *drawings = dv_drawings_dup_folder(suite->input);
    if (g_strcmp0(path, drawings) == 0)
        return dv_seeds_count(seeds) - 1;
    return g_strcmp0(path, suite->seeds.path) == 0 && suite->first_seed < dv_seeds_count(seeds)
               ? suite->first_seed
               : 0;
}

static bool begin(Job *job, GError **error)
{
    const DvSuite *suite = dv_explorer_get_suite(job->explorer);
    const int seed = choose_first(suite, dv_explorer_get_seeds(job->explorer));
    dv_step_params_unpin(&job->made.params);
    if (!dv_settings_resolve(suite, NULL, &job->made.params.settings, error))
        return false;
    DvFrame *first =
        dv_explorer_begin(job->explorer, seed, 0, &job->made.params, job->made.outcomes->coverage, error);
    job->made.frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
    if (first)
        g_ptr_array_add(job->made.frames, first);
    return first != NULL;
}

static bool replay(Job *job, DvExplorer *explorer, DvCoverage *coverage, GError **error)
{
    bool exact = false;
    job->made.frames = dv_replay_finding(explorer, job->catalog->run, job->finding, coverage, &exact, error);
    if (!job->made.frames)
        return false;
    job->made.position = (int)job->made.frames->len - 1;
    job->made.params = ((const DvFrame *)job->made.frames->pdata[job->made.position])->params;
    job->made.strays = !exact;
    return true;
}

static bool load_exploration(Job *job, GError **error)
{
    g_autoptr(DvDescription) file = dv_description_open(job->exploration, DV_EXPLORATION_FORMAT, error);
    if (!file)
        return false;
    const bool fits = job->open_suite && dv_description_check_models(file, job->open_suite, NULL);
    const bool seeds_moved = fits && file->seeds.path && !g_file_test(file->seeds.path, G_FILE_TEST_EXISTS);
    job->explorer = dv_replay_open(file, fits ? dv_suite_get_address(job->open_suite) : NULL,
                                   seeds_moved ? job->seeds : NULL, job->device, job->cancellable, error);
    return job->explorer && dv_exploration_load(&job->made, job->explorer, file, error);
}

static bool replay_in_open_suite(Job *job, GError **error)
{
    const DvDevice device = dv_description_choose_device(job->catalog->run, job->device);
    const DvPlace place = dv_explorer_get_place(job->borrowed);
    job->moves =
        job->device == DV_DEVICE_AUTO && !place.gpu_failed && (device == DV_DEVICE_CPU) != !place.gpu;
    return (!job->moves || dv_explorer_move(job->borrowed, device, error)) &&
           replay(job, job->borrowed, job->coverage, error);
}

static bool open_any(Job *job, GError **error)
{
    if (g_cancellable_set_error_if_cancelled(job->cancellable, error))
        return false;
    if (job->borrowed)
        return replay_in_open_suite(job, error);
    if (job->exploration)
        return load_exploration(job, error);

    job->explorer = job->suite
                        ? dv_explorer_open(job->suite, &(DvSource){job->seeds, job->labels}, job->device,
                                           job->cancellable, error)
                        : dv_replay_open(job->catalog->run, NULL, NULL, job->device, job->cancellable, error);
    if (!job->explorer)
        return false;
    job->made.outcomes = dv_outcomes_new(dv_explorer_get_suite(job->explorer));
    job->made.marks = dv_marks_new();
    return job->finding ? replay(job, job->explorer, job->made.outcomes->coverage, error) : begin(job, error);
}

static bool work(void *data, GError **error)
{
    Job *job = data;
    const bool opened = open_any(job, error);
    if (opened || job->borrowed)
        job->place = dv_explorer_get_place(job->borrowed ? job->borrowed : job->explorer);
    job->recent = dv_recent_update(opened && job->explorer ? dv_explorer_get_suite(job->explorer) : NULL);
    return opened;
}

static void adopt_suite(DvSession *self, Job *job)
{
    DvState *state = &self->state;
    /* Other seeds for the same suite are explored as the last were. */
    const bool keep_choices = !state->suite || (job->suite && job->seeds &&
                                                g_str_equal(job->suite, dv_suite_get_address(state->suite)));
    release_explorer(self);
    dv_session_drop_lenses(self);
    g_clear_pointer(&state->outcomes, dv_outcomes_free);
    g_clear_pointer(&state->seeds, dv_seeds_unref);
    g_clear_pointer(&state->suite, dv_suite_unref);
    g_clear_pointer(&state->failure, g_free);
    dv_marks_unref(state->marks);

    self->explorer = g_steal_pointer(&job->explorer);
    self->seconds = 0;
    self->step_seconds = G_MAXFLOAT;
    self->saved_edits = ++self->edits;
    g_set_object(&self->running, job->cancellable);
    state->suite = dv_suite_ref(dv_explorer_get_suite(self->explorer));
    state->seeds = dv_seeds_ref(dv_explorer_get_seeds(self->explorer));
    state->outcomes = g_steal_pointer(&job->made.outcomes);
    state->marks = g_steal_pointer(&job->made.marks);
    dv_session_adopt_params(self, keep_choices);
    dv_session_drop_scratch(self);
    dv_tuner_reset(state->tuner);
    dv_surveyor_reset(state->surveyor);
    dv_improver_reset(state->improver);
}

static void adopt(DvSession *self, Job *job)
{
    /* What was asked for before the first suite had opened still holds. */
    const bool replays = job->finding || job->exploration;
    const bool keep_goal = !self->state.suite && !replays;
    self->adopting = true;
    if (!job->borrowed)
        adopt_suite(self, job);
    if (replays)
        dv_session_follow_params(self, &job->made.params);
    dv_session_adopt_timeline(self, g_steal_pointer(&job->made.frames), job->made.position, keep_goal);
    self->replaying = replays;
    self->state.place = job->place;
    self->adopting = false;
    dv_session_advance(self, job->borrowed ? DV_CHANGED_ALL & ~DV_CHANGED_SUITE : DV_CHANGED_ALL);
    if (!job->borrowed) {
        dv_review_forget_explored(self->state.review);
        dv_session_publish(self);
    }
    self->visiting = job->borrowed ? self->visiting : job->device == DV_DEVICE_AUTO && !job->suite;
    if (job->device != self->wished)
        dv_session_set_device(self, self->wished);
    if (replays && self->state.lens >= DV_LENS_DRAW)
        dv_session_set_lens(self, DV_LENS_OVERVIEW);
    if (replays)
        g_signal_emit_by_name(self, "turn", "explore");

    g_autofree char *passed_over = job->suite ? dv_seeds_describe_strays(self->state.seeds) : NULL;
    if (passed_over)
        dv_session_notify(self, "%s", passed_over);
    else if (job->made.strays > 0)
        dv_session_notify(self,
                          _("The replay ends elsewhere than it did when it was saved. That can happen on "
                            "another device or kind of processor, or with other seeds."));
    else if (job->finding)
        dv_session_notify(self,
                          _("This is finding %s, exactly. Play it, or step through it with the arrow keys."),
                          job->finding->id);
}

static void finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    if (job->moves && job->borrowed == self->explorer) {
        self->visiting = true;
        dv_session_take_place(self, job->place);
    }
    if (job->cancellable != self->opening)
        return;
    g_clear_object(&self->opening);
    g_clear_pointer(&self->state.loading, g_free);
    cJSON_Delete(self->state.recent);
    self->state.recent = g_steal_pointer(&job->recent);
    if (!error) {
        adopt(self, job);
        return;
    }
    if (self->state.suite || job->finding) {
        dv_session_notify(self, "%s", error->message);
    } else {
        g_free(self->state.failure);
        self->state.failure = g_utf8_make_valid(error->message, -1);
        dv_session_pause(self);
    }
    dv_session_emit(self, DV_CHANGED_SUITE);
}

static void job_free(void *data)
{
    Job *job = data;
    dv_exploration_clear(&job->made);
    g_clear_pointer(&job->explorer, dv_explorer_free);
    g_clear_pointer(&job->coverage, dv_coverage_unref);
    g_clear_pointer(&job->open_suite, dv_suite_unref);
    g_clear_pointer(&job->catalog, dv_catalog_unref);
    g_object_unref(job->cancellable);
    cJSON_Delete(job->recent);
    g_free(job->suite);
    g_free(job->seeds);
    g_free(job->labels);
    g_free(job->exploration);
    g_free(job);
}

static void push(DvSession *self, const char *name, Job job)
{
    static const DvJobKind kind = {work, finish, job_free};
    stop_opening(self);
    dv_session_stop_profiling(self);
    self->opening = g_cancellable_new();
    self->state.loading = g_filename_display_basename(name);
    job.session = self;
    job.device = self->state.device;
    job.cancellable = g_object_ref(self->opening);
    job.open_suite = self->state.suite ? dv_suite_ref(self->state.suite) : NULL;
    dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
    dv_session_emit(self, DV_CHANGED_SUITE);
}

void dv_session_open(DvSession *self, const char *suite, const char *seeds)
{
    g_auto(DvSource) source = {.path = g_strdup(seeds)};
    dv_session_open_with(self, suite, &source);
}

void dv_session_open_with(DvSession *self, const char *suite, const DvSource *seeds)
{
    push(self, suite,
         (Job){.suite = g_strdup(suite), .seeds = g_strdup(seeds->path), .labels = g_strdup(seeds->labels)});
}

void dv_session_open_exploration(DvSession *self, const char *path)
{
    const char *seeds = self->state.seeds ? dv_seeds_get_source(self->state.seeds)->path : NULL;
    push(self, path, (Job){.seeds = g_strdup(seeds), .exploration = g_strdup(path)});
}

bool dv_session_fits(DvSession *self, const DvDescription *run)
{
    const DvState *state = &self->state;
    if (!state->suite || !dv_description_check_models(run, state->suite, NULL))
        return false;
    const char *seeds = run->seeds.path ? run->seeds.path : state->suite->seeds.path;
    return !seeds || g_str_equal(seeds, dv_seeds_get_source(state->seeds)->path) ||
           !g_file_test(seeds, G_FILE_TEST_EXISTS);
}

void dv_session_open_finding(DvSession *self, DvCatalog *catalog, const DvFinding *finding)
{
    const bool fits = finding && dv_session_fits(self, catalog->run);
    push(self, catalog->run->suite,
         (Job){.catalog = dv_catalog_ref(catalog),
               .finding = finding,
               .borrowed = fits ? self->explorer : NULL,
               .coverage = fits ? dv_coverage_ref(self->state.outcomes->coverage) : NULL});
}
