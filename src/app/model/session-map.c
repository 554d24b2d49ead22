/* The decision map. The ascent is followed to its end ahead of the timeline, so that the map holds still
 * while the steps walk over it. The work goes in short jobs, between which steps get their turn. */
#include "app/model/session-private.h"

#define JOB_SECONDS 0.04

/* A map of slow models stays as coarse as it is after this long. */
#define MOST_SECONDS 60

typedef struct {
    DvSession *session;
    DvExplorer *explorer;
    guint edition;

    /* It adds steps to the one in `frames`, or asks the map from its `first` cell on. */
    GPtrArray *frames;
    DvStepParams params;
    DvDecisionMap *map;
    int first;
    GArray *says;
    double seconds;
} Job;

static DvFrame *get_last(const GPtrArray *frames)
{
    return frames->pdata[frames->len - 1];
}

static bool work(void *data, GError **error)
{
    Job *job = data;
    g_autoptr(GTimer) timer = g_timer_new();
    if (job->map) {
        job->says = dv_decision_map_ask(job->map, job->explorer, job->first, JOB_SECONDS, error);
        job->seconds = g_timer_elapsed(timer, NULL);
        return job->says != NULL;
    }
    while (dv_frame_can_step(get_last(job->frames), &job->params) &&
           g_timer_elapsed(timer, NULL) < JOB_SECONDS) {
        DvFrame *frame = dv_explorer_step(job->explorer, get_last(job->frames), &job->params, error);
        if (!frame)
            return false;
        g_ptr_array_add(job->frames, frame);
    }
    return true;
}

static void show(DvState *state, DvDecisionMap *map)
{
    g_clear_pointer(&state->decision, dv_decision_map_unref);
    state->decision = map ? dv_decision_map_ref(map) : NULL;
}

/* An ascent that fails is mapped as far as it got; a step would report the cause. */
static void take(DvSession *self, const Job *job, const GError *error)
{
    if (job->map) {
        self->mapping.seconds += error ? MOST_SECONDS : job->seconds;
        if (!error)
            dv_decision_map_put(job->map, job->says);
        if (dv_decision_map_can_be_shown(job->map))
            show(&self->state, job->map);
        else if (!error)
            self->mapping.seconds = 0;
        return;
    }
    for (guint i = 1; i < job->frames->len; i++)
        g_ptr_array_add(self->mapping.path, dv_frame_ref(job->frames->pdata[i]));
    if (!error && dv_frame_can_step(get_last(job->frames), &job->params))
        return;
    self->mapping.has_ended = true;
    self->mapping.map = dv_decision_map_new(self->mapping.path);
    self->state.has_no_plane = !self->mapping.map;
    if (!self->mapping.map)
        show(&self->state, NULL);
}

static void finish(void *data, const GError *error)
{
    const Job *job = data;
    DvSession *self = job->session;
    self->mapping.busy = false;
    if (job->edition == self->mapping.edition)
        take(self, job, error);
    dv_session_emit(self, DV_CHANGED_LENS);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->frames, g_ptr_array_unref);
    g_clear_pointer(&job->map, dv_decision_map_unref);
    g_clear_pointer(&job->says, g_array_unref);
    g_free(job);
}

static void let_go(DvSession *self)
{
    g_clear_pointer(&self->mapping.path, g_ptr_array_unref);
    g_clear_pointer(&self->mapping.map, dv_decision_map_unref);
    self->mapping.edition++;
    self->mapping.has_ended = false;
    self->mapping.seconds = 0;
    self->state.has_no_plane = false;
}

/* Whether the path is still the one that Play would take from the timeline's `trunk`. */
static bool path_holds(DvSession *self, int trunk)
{
    const GPtrArray *path = self->mapping.path;
    const DvFrame *frame = dv_state_get_frame(&self->state, trunk);
    if (!path || (int)path->len <= trunk || (trunk != self->mapping.trunk && dv_session_will_branch(self)))
        return false;
    const DvAscent *own = ((const DvFrame *)path->pdata[trunk])->ascent;
    return own->seed_index == frame->ascent->seed_index &&
           dv_step_params_equal(&self->mapping.params, &self->state.params) &&
           dv_inputs_equal(dv_ascent_get_input(own), dv_ascent_get_input(frame->ascent));
}

static void push(DvSession *self)
{
    static const DvJobKind kind = {work, finish, job_free};
    DvDecisionMap *map = self->mapping.map;
    Job job = {self, self->explorer, self->mapping.edition, .params = self->mapping.params};
    if (map) {
        job.map = dv_decision_map_ref(map);
        job.first = map->n_known;
    } else {
        job.frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
        g_ptr_array_add(job.frames, dv_frame_ref(get_last(self->mapping.path)));
    }
    self->mapping.busy = true;
    dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
}

bool dv_session_follow_map(DvSession *self, bool wanted)
{
    DvState *state = &self->state;

    /* While a slider moves, the same seed's last map stays until the next can be shown. */
    const bool drops =
        state->decision &&
        (!wanted || dv_decision_map_get_end(state->decision)->ascent->seed_index != state->seed);
    if (drops)
        show(state, NULL);
    if (!wanted || drops)
        let_go(self);
    if (!wanted || self->mapping.busy || !dv_session_can_look(self))
        return drops;

    const int trunk = dv_session_will_branch(self) ? state->position : dv_state_get_last(state);
    if (!path_holds(self, trunk)) {
        let_go(self);
        self->mapping.path = dv_state_dup_frames(state);
        g_ptr_array_set_size(self->mapping.path, trunk + 1);
        self->mapping.trunk = trunk;
        self->mapping.params = state->params;
    }
    const DvDecisionMap *map = self->mapping.map;
    if (!self->mapping.has_ended ||
        (map && map->n_known < DV_MAP_CELLS && self->mapping.seconds < MOST_SECONDS))
        push(self);
    return drops;
}
