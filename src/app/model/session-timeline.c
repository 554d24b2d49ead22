/* The timeline. Commands only move a goal; dv_session_advance() then shows the steps that exist, and asks the
 * worker for one more at a time, so each step is taken under the step parameters of its moment. */
#include "app/model/session-private.h"

/* A demonstration may run all day, so it keeps no more outcomes than this. */
#define MOST_DEMONSTRATED 200

/* One job for the explorer. Each kind uses the fields that it needs. */
typedef struct {
    DvSession *session;
    DvExplorer *explorer;
    guint run;
    DvStepParams params;
    int seed;
    DvCoverage *coverage;
    DvFrame *from, *made;
    DvFrame *start; /* Step 0, if its map is wanted too */
    DvNeuronId neuron;
    float *map, *seed_map;
    double seconds;
    const DvJobKind *kind;
    DvPlace place;
    GCancellable *profiling;
} Job;

static bool work(void *data, GError **error)
{
    Job *job = data;
    const bool done =
        dv_session_prepare(job->session, job->explorer, &job->params.settings, job->profiling, error) &&
        job->kind->work(job, error);
    job->place = dv_explorer_get_place(job->explorer);
    return done;
}

static void finish(void *data, const GError *error)
{
    Job *job = data;
    if (job->explorer == job->session->explorer)
        dv_session_take_place(job->session, job->place);
    if (job->seconds > 0 && job->run == job->session->run)
        job->session->step_seconds = MIN(job->session->step_seconds, job->seconds);
    job->kind->finish(job, error);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->made, dv_frame_unref);
    dv_coverage_unref(job->coverage);
    dv_frame_unref(job->from);
    g_clear_pointer(&job->start, dv_frame_unref);
    g_object_unref(job->profiling);
    g_free(job->map);
    g_free(job->seed_map);
    g_free(job);
}

static void push(DvSession *self, const DvJobKind *kind)
{
    static const DvJobKind any_kind = {work, finish, job_free};
    const DvState *state = &self->state;
    Job *job = g_new(Job, 1);
    *job = (Job){self,
                 self->explorer,
                 self->run,
                 state->params,
                 state->seed,
                 dv_coverage_ref(self->coverage),
                 dv_frame_ref(dv_state_get_shown(state)),
                 .neuron = state->chosen,
                 .kind = kind,
                 .profiling = g_object_ref(self->profiling)};
    if (!self->mapped || self->mapped->ascent->seed_index != job->from->ascent->seed_index)
        job->start = dv_frame_ref(dv_state_get_frame(state, 0));
    dv_worker_push(self->worker, &any_kind, job);
}

static bool begin_work(void *data, GError **error)
{
    Job *job = data;
    job->made = dv_explorer_begin(job->explorer, job->seed, 0, &job->params, job->coverage, error);
    return job->made != NULL;
}

static bool step_work(void *data, GError **error)
{
    Job *job = data;
    const gint64 start = g_get_monotonic_time();
    job->made = dv_explorer_step(job->explorer, job->from, &job->params, error);
    job->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return job->made != NULL;
}

static bool map_work(void *data, GError **error)
{
    Job *job = data;
    if (job->start)
        job->seed_map =
            dv_explorer_dup_map(job->explorer, job->start, job->neuron.model, job->neuron.neuron, error);
    if (job->seed_map || !job->start)
        job->map =
            dv_explorer_dup_map(job->explorer, job->from, job->neuron.model, job->neuron.neuron, error);
    return job->map != NULL;
}

static void stop(DvSession *self)
{
    self->state.playing = false;
    g_clear_handle_id(&self->timer, g_source_remove);
}

/* Takes `frame`, and puts it in place of everything from its step on. */
static DvChanges put_frame(DvSession *self, DvFrame *frame)
{
    DvState *state = &self->state;
    self->replaying = false;
    g_ptr_array_set_size(state->frames, frame->ascent->step);
    g_ptr_array_add(state->frames, frame);
    state->position = MIN(state->position, frame->ascent->step);
    g_clear_pointer(&self->preview, dv_frame_unref);
    return dv_session_count_frame(self, frame);
}

DvChanges dv_session_count_frame(DvSession *self, DvFrame *frame)
{
    const DvState *state = &self->state;
    const DvSettings *settings = &state->params.settings;
    const bool had_reached = dv_settings_goal_is_reached(settings, state->outcomes->coverage);
    const bool has_enough = state->demonstrating && state->outcomes->frames->len >= MOST_DEMONSTRATED;
    if (!dv_ascent_has_ended(frame->ascent) || has_enough || !dv_outcomes_add(state->outcomes, frame))
        return DV_CHANGED_TIMELINE;
    self->edits += frame->ascent->state == DV_ASCENT_FOUND;
    dv_session_publish(self);
    if (!had_reached && dv_settings_goal_is_reached(settings, state->outcomes->coverage))
        dv_session_notify(self, _("Every model has reached the coverage goal"));
    return DV_CHANGED_TIMELINE | DV_CHANGED_OUTCOMES;
}

static void give_up(DvSession *self, const GError *error)
{
    stop(self);
    self->goal = self->state.position;
    dv_session_demonstrate(self, false);
    if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        dv_session_notify(self, "%s", error->message);
}

static void begin_finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    if (job->run != self->run)
        return;
    self->beginning = false;
    if (error)
        give_up(self, error);
    dv_session_advance(self, error ? DV_CHANGED_TIMELINE : put_frame(self, g_steal_pointer(&job->made)));
}

static void step_finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    DvChanges changes = 0;
    self->stepping = false;
    if (job->run == self->run && error) {
        give_up(self, error);
    } else if (job->run == self->run) {
        self->seconds += job->seconds;
        changes = put_frame(self, g_steal_pointer(&job->made));
    }
    dv_session_advance(self, changes | DV_CHANGED_TIMELINE);
}

/* A preview or a map that fails is simply not shown; a step would report the cause. */
static void preview_finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    self->peeking = false;
    if (job->run == self->run && error)
        return;
    if (job->run == self->run) {
        g_clear_pointer(&self->preview, dv_frame_unref);
        self->preview = g_steal_pointer(&job->made);
    }
    dv_session_advance(self, DV_CHANGED_TIMELINE);
}

static void map_finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    DvState *state = &self->state;
    self->peeking = false;
    if (job->run == self->run && error)
        return;
    if (job->run == self->run && job->neuron.model == state->chosen.model &&
        job->neuron.neuron == state->chosen.neuron && (job->start || self->mapped)) {
        if (job->start) {
            g_free(state->seed_map);
            state->seed_map = g_steal_pointer(&job->seed_map);
        }
        g_free(state->map);
        g_clear_pointer(&self->mapped, dv_frame_unref);
        state->map = g_steal_pointer(&job->map);
        self->mapped = dv_frame_ref(job->from);
    }
    dv_session_advance(self, DV_CHANGED_CHOSEN);
}

static const DvJobKind begin_kind = {begin_work, begin_finish, job_free};
static const DvJobKind step_kind = {step_work, step_finish, job_free};
static const DvJobKind preview_kind = {step_work, preview_finish, job_free};
static const DvJobKind map_kind = {map_work, map_finish, job_free};

bool dv_session_will_branch(DvSession *self)
{
    const DvState *state = &self->state;
    return state->suite && !dv_step_params_equal(
                               &state->params, &dv_state_get_frame(state, dv_state_get_last(state))->params);
}

bool dv_session_can_step(DvSession *self)
{
    const DvState *state = &self->state;
    return state->suite && (dv_frame_can_step(dv_state_get_shown(state), &state->params) ||
                            (state->position < dv_state_get_last(state) && !dv_session_will_branch(self)));
}

const DvFrame *dv_session_get_targeted_frame(DvSession *self)
{
    const DvState *state = &self->state;
    if (state->position == 0 && dv_state_get_last(state) > 0 && !dv_session_will_branch(self))
        return dv_state_get_frame(state, 1);
    return state->position == 0 && self->preview ? self->preview : dv_state_get_shown(state);
}

/* Asks for what the views would like but can do without. Only the latest wish counts. */
static void peek(DvSession *self)
{
    const DvState *state = &self->state;
    const DvFrame *shown = dv_state_get_shown(state);
    const bool wants_preview =
        state->position == 0 && !self->stepping && dv_frame_can_step(shown, &state->params) &&
        (!self->preview || !dv_step_params_equal(&self->preview->params, &state->params));
    if (self->peeking || !(wants_preview || (state->chosen.model >= 0 && self->mapped != shown)))
        return;
    self->peeking = true;
    push(self, wants_preview ? &preview_kind : &map_kind);
}

void dv_session_advance(DvSession *self, DvChanges changes)
{
    DvState *state = &self->state;
    if (!state->suite || self->beginning) {
        dv_session_emit(self, changes);
        return;
    }
    const bool waits = dv_session_recount(self);

    const int known = dv_session_will_branch(self) ? state->position : dv_state_get_last(state);
    const bool races = state->playing && state->speed == 0;
    const int position = races ? known : MIN(self->goal, known);
    changes |= position != state->position ? DV_CHANGED_TIMELINE : 0;
    state->position = position;
    if (races)
        self->goal = position + 1;

    if (!dv_session_can_step(self)) {
        changes |= state->playing ? DV_CHANGED_TIMELINE : 0;
        self->goal = position;
        stop(self);
    } else if (self->goal > position && !self->stepping && !waits) {
        self->stepping = true;
        push(self, &step_kind);
    }
    if (!waits)
        peek(self);
    dv_session_emit(self, changes);
}

static gboolean tick(gpointer data)
{
    DvSession *self = data;
    if (self->state.suite && !self->beginning && !self->stepping) {
        self->goal = MAX(self->goal, self->state.position + 1);
        dv_session_advance(self, 0);
    }
    return G_SOURCE_CONTINUE;
}

static void wind_timer(DvSession *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    if (self->state.playing && self->state.speed > 0)
        self->timer = g_timeout_add((guint)(1000 / self->state.speed), tick, self);
}

void dv_session_play(DvSession *self)
{
    DvState *state = &self->state;
    if (state->playing)
        return;
    if (state->suite && !self->beginning && !dv_session_can_step(self))
        self->goal = state->position = 0;
    state->playing = true;
    if (state->lens == DV_LENS_DRAW || state->lens == DV_LENS_TOY)
        dv_session_set_lens(self, DV_LENS_OVERVIEW);
    wind_timer(self);
    dv_session_advance(self, DV_CHANGED_TIMELINE);
}

void dv_session_pause(DvSession *self)
{
    dv_session_demonstrate(self, false);
    if (!self->state.playing)
        return;
    stop(self);
    self->goal = self->beginning ? 0 : self->state.position;
    dv_session_advance(self, DV_CHANGED_TIMELINE);
}

void dv_session_step(DvSession *self, int direction)
{
    dv_session_pause(self);
    self->goal = MAX(self->goal + direction, 0);
    dv_session_advance(self, 0);
}

void dv_session_seek(DvSession *self, int position)
{
    DvState *state = &self->state;
    dv_session_pause(self);
    if (state->suite && !self->beginning)
        self->goal = state->position = CLAMP(position, 0, dv_state_get_last(state));
    dv_session_advance(self, DV_CHANGED_TIMELINE);
}

void dv_session_begin(DvSession *self, int seed)
{
    DvState *state = &self->state;
    self->goal = 0;
    if (!state->suite)
        return;
    if (seed < 0 || seed >= dv_seeds_count(state->seeds)) {
        dv_session_notify(self, _("There is no seed %d. Choose one from 0 to %d."), seed,
                          dv_seeds_count(state->seeds) - 1);
        dv_session_emit(self, DV_CHANGED_TIMELINE);
        return;
    }

    if (seed != state->seed && self->visiting)
        dv_session_set_device(self, self->wished);
    if (seed != state->seed) {
        dv_coverage_unref(self->coverage);
        self->coverage = dv_coverage_ref(state->outcomes->coverage);
    }
    self->run++;
    self->beginning = true;
    state->seed = seed;
    state->position = 0;
    push(self, &begin_kind);
    dv_session_emit(self, DV_CHANGED_TIMELINE);
}

void dv_session_restart(DvSession *self)
{
    dv_session_pause(self);
    if (self->replaying && !self->beginning && !dv_session_will_branch(self))
        dv_session_seek(self, 0);
    else
        dv_session_begin(self, self->state.seed);
}

void dv_session_next_seed(DvSession *self, int direction)
{
    const DvState *state = &self->state;
    const gint64 count = state->suite ? dv_seeds_count(state->seeds) : 1;
    dv_session_begin(self, (int)((state->seed + direction + count) % count));
}

void dv_session_set_speed(DvSession *self, double speed)
{
    self->state.speed = speed;
    wind_timer(self);
    dv_session_advance(self, DV_CHANGED_TIMELINE);
}

static void forget_map(DvSession *self, DvNeuronId chosen)
{
    self->state.chosen = chosen;
    g_clear_pointer(&self->state.map, g_free);
    g_clear_pointer(&self->state.seed_map, g_free);
    g_clear_pointer(&self->mapped, dv_frame_unref);
}

void dv_session_choose(DvSession *self, DvNeuronId neuron)
{
    forget_map(self, neuron);
    dv_session_advance(self, DV_CHANGED_CHOSEN);
}

void dv_session_set_heat_mode(DvSession *self, DvHeatMode mode)
{
    self->state.heat_mode = mode;
    dv_session_emit(self, DV_CHANGED_CHOSEN);
}

GPtrArray *dv_state_dup_frames(const DvState *state)
{
    GPtrArray *frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
    for (int step = 0; step <= dv_state_get_last(state); step++)
        g_ptr_array_add(frames, dv_frame_ref(dv_state_get_frame(state, step)));
    return frames;
}

void dv_session_adopt_timeline(DvSession *self, GPtrArray *frames, int position, bool keep_goal)
{
    DvState *state = &self->state;
    DvFrame *first = frames->pdata[0];
    if (!keep_goal) {
        stop(self);
        self->goal = position;
    }
    self->run++;
    self->beginning = false;
    self->count.rule = (DvCoverageRule){0};
    g_clear_pointer(&self->coverage, dv_coverage_unref);
    self->coverage = dv_coverage_ref(first->coverage);
    state->seed = first->ascent->seed_index;
    forget_map(self, state->suite->models[0].layers->n_neurons > 0 ? (DvNeuronId){0, 0} : DV_NO_NEURON_ID);
    g_clear_pointer(&self->preview, dv_frame_unref);
    g_ptr_array_unref(state->frames);
    state->frames = frames;
    state->position = position;
    if (frames->len == 1 && dv_ascent_has_ended(first->ascent))
        dv_outcomes_add(state->outcomes, first);
}
