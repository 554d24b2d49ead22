/* Live preview: while a slider moves, the whole ascent is taken again. One is under way at a time, under the
 * latest step parameters. */
#include "app/model/session-private.h"

/* A suite must take this many steps in the time allowed. */
#define LEAST_STEPS 4

/* Only an ascent that has stood this long counts among the findings. */
#define REST_MILLISECONDS 500

typedef struct {
    DvSession *session;
    DvExplorer *explorer;
    guint run;
    int seed;
    DvStepParams params;
    DvCoverage *coverage;
    double seconds;
    GPtrArray *frames;
} Job;

/* A longer ascent is shown as far as it got. */
static bool work(void *data, GError **error)
{
    Job *job = data;
    const gint64 deadline = g_get_monotonic_time() + (gint64)(job->seconds * G_USEC_PER_SEC);
    for (DvFrame *frame = dv_explorer_begin(job->explorer, job->seed, 0, &job->params, job->coverage, error);
         frame; frame = dv_explorer_step(job->explorer, frame, &job->params, error)) {
        g_ptr_array_add(job->frames, frame);
        if (dv_ascent_has_ended(frame->ascent) || g_get_monotonic_time() > deadline)
            return true;
    }
    return false;
}

static gboolean come_to_rest(gpointer data)
{
    DvSession *self = data;
    self->live.timer = 0;
    if (self->live.run == self->run)
        dv_session_emit(self, dv_session_count_frame(
                                  self, dv_state_get_frame(&self->state, dv_state_get_last(&self->state))));
    return G_SOURCE_REMOVE;
}

static void push(DvSession *self);

/* One that fails is simply not shown; a step would report the cause. */
static void finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    DvState *state = &self->state;
    self->live.busy = false;
    if (error || job->run != self->run || state->playing)
        return;

    g_ptr_array_unref(state->frames);
    state->frames = g_steal_pointer(&job->frames);
    self->goal = state->position = dv_state_get_last(state);
    self->live.last = state->position;
    self->live.run = ++self->run;
    self->replaying = false;
    g_clear_pointer(&self->preview, dv_frame_unref);
    if (dv_step_params_equal(&job->params, &state->params))
        self->live.timer = g_timeout_add(REST_MILLISECONDS, come_to_rest, self);
    else
        push(self);
    dv_session_advance(self, DV_CHANGED_TIMELINE);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->frames, g_ptr_array_unref);
    dv_coverage_unref(job->coverage);
    g_free(job);
}

static void push(DvSession *self)
{
    static const DvJobKind kind = {work, finish, job_free};
    const DvState *state = &self->state;
    const Job job = {self,
                     self->explorer,
                     self->run,
                     state->seed,
                     state->params,
                     dv_coverage_ref(self->coverage),
                     state->live_seconds,
                     g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref)};
    self->live.busy = true;
    g_clear_handle_id(&self->live.timer, g_source_remove);
    dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
}

void dv_session_slide(DvSession *self, const DvSetting *setting, double value)
{
    const DvState *state = &self->state;
    const DvStepParams before = state->params;
    dv_session_set(self, setting, value);
    if (!state->suite || state->playing || self->live.busy ||
        !dv_settings_are_prepared(&state->params.settings, state->suite) ||
        dv_step_params_equal(&before, &state->params) ||
        self->step_seconds * LEAST_STEPS >= state->live_seconds)
        return;

    /* Someone who has stopped on the way means to go on from there. */
    const DvFrame *shown = dv_state_get_shown(state);
    if (state->position == 0 || dv_ascent_has_ended(shown->ascent) ||
        (self->live.run == self->run && state->position == self->live.last))
        push(self);
}

void dv_session_set_live(DvSession *self, double seconds)
{
    self->state.live_seconds = seconds;
}
