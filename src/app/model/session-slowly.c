/* One step, slowly: the anatomy of the step that follows the position, or at the end of the one that led
 * there. */
#include "app/model/session-private.h"

typedef struct {
    DvSession *session;
    DvExplorer *explorer;
    DvFrame *from, *to;
    DvStepParams params;
    DvAnatomy *anatomy;
} Job;

static bool work(void *data, GError **error)
{
    Job *job = data;
    job->anatomy = dv_anatomy_new(job->explorer, job->from, job->to, &job->params, error);
    return job->anatomy != NULL;
}

/* One that fails is simply not shown; a step would report the cause. */
static void finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    self->slowly.busy = false;
    if (job->from == self->slowly.from) {
        g_clear_pointer(&self->state.anatomy, dv_anatomy_free);
        self->state.anatomy = g_steal_pointer(&job->anatomy);
    }
    dv_session_emit(self, DV_CHANGED_LENS);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->anatomy, dv_anatomy_free);
    g_clear_pointer(&job->to, dv_frame_unref);
    dv_frame_unref(job->from);
    g_free(job);
}

static bool let_go(DvSession *self)
{
    const bool had_one = self->state.anatomy != NULL;
    g_clear_pointer(&self->state.anatomy, dv_anatomy_free);
    g_clear_pointer(&self->slowly.from, dv_frame_unref);
    self->slowly.looks_back = false;
    return had_one;
}

bool dv_session_follow_slowly(DvSession *self, bool wanted)
{
    static const DvJobKind kind = {work, finish, job_free};
    DvState *state = &self->state;
    if (!wanted)
        return let_go(self);
    if (self->slowly.busy || !dv_session_can_look(self))
        return false;

    const bool looks_back = !dv_session_can_step(self);
    const int step = state->position - looks_back;
    if (step < 0)
        return let_go(self);
    DvFrame *from = dv_state_get_frame(state, step);
    const bool is_taken = looks_back || (step < dv_state_get_last(state) && !dv_session_will_branch(self));
    DvFrame *to = is_taken ? dv_state_get_frame(state, step + 1) : NULL;
    const DvStepParams *params = to ? &to->params : &state->params;

    /* An ascent that has just ended shows how, and the next one begins at the beginning. */
    const bool turns = looks_back != self->slowly.looks_back;
    self->slowly.looks_back = looks_back;
    if (turns)
        state->phase = looks_back ? DV_PHASE_VERDICT : DV_PHASE_FORWARD;
    if ((from == self->slowly.from && dv_step_params_equal(params, &self->slowly.params)) ||
        !dv_frame_can_step(from, params))
        return turns;

    g_clear_pointer(&self->slowly.from, dv_frame_unref);
    self->slowly.from = dv_frame_ref(from);
    self->slowly.params = *params;
    self->slowly.busy = true;
    const Job job = {self, self->explorer, dv_frame_ref(from), to ? dv_frame_ref(to) : NULL,
                     .params = *params};
    dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
    return turns;
}

void dv_session_set_phase(DvSession *self, DvPhase phase)
{
    const DvState *state = &self->state;
    const bool ends = state->anatomy && !self->slowly.busy && !self->slowly.looks_back && !self->stepping &&
                      dv_ascent_has_ended(state->anatomy->to->ascent);
    self->state.phase = phase;
    if (phase == DV_PHASE_VERDICT && ends)
        dv_session_step(self, 1); /* A verdict that has been seen counts */
    dv_session_emit(self, DV_CHANGED_LENS);
}

void dv_session_step_phase(DvSession *self, int direction)
{
    DvState *state = &self->state;
    const int phase = (int)state->phase + direction;
    dv_session_pause(self);
    if (phase >= 0 && phase < DV_N_PHASES) {
        dv_session_set_phase(self, phase);
        return;
    }
    const int before = state->position - self->slowly.looks_back - 1;
    if (direction > 0 ? !dv_session_can_step(self) : before < 0)
        return;
    self->slowly.looks_back = false;
    state->phase = direction > 0 ? DV_PHASE_FORWARD : DV_PHASE_VERDICT;
    if (direction > 0)
        dv_session_step(self, 1);
    else
        dv_session_seek(self, before);
    dv_session_emit(self, DV_CHANGED_LENS);
}
