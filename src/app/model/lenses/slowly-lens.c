#include "app/model/lenses/slowly-lens.h"

#include "draw/narration-phases.h"

struct _DvSlowlyLens {
    DvViewModel parent;
    DvTimelineModel *timeline;
    DvSlowStep step;
    bool looks_back;
    DvFrame *from; /* With the step parameters, the step that was last asked for */
    DvStepParams params;
};

typedef struct {
    DvSlowlyLens *lens;
    DvFrame *from, *to;
    DvStepParams params;
    DvAnatomy *anatomy;
} Job;

static bool work(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    job->anatomy = dv_anatomy_new(explorer, job->from, job->to, &job->params, error);
    return job->anatomy != NULL;
}

/* One that fails is simply not shown; a step would report the cause. */
static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvSlowlyLens *self = job->lens;
    if (job->from == self->from) {
        g_clear_pointer(&self->step.anatomy, dv_anatomy_free);
        self->step.anatomy = g_steal_pointer(&job->anatomy);
    }
    dv_view_model_queue_update(&self->parent);
    dv_view_model_set_busy(&self->parent, false);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->anatomy, dv_anatomy_free);
    g_clear_pointer(&job->to, dv_frame_unref);
    dv_frame_unref(job->from);
}

static void let_go(DvSlowlyLens *self)
{
    g_clear_pointer(&self->step.anatomy, dv_anatomy_free);
    g_clear_pointer(&self->from, dv_frame_unref);
    self->looks_back = false;
}

static void ask(DvSlowlyLens *self, int step, bool looks_back)
{
    const DvTimeline *timeline = self->step.timeline;
    DvFrame *from = dv_timeline_get_frame(timeline, step);
    const bool is_taken =
        looks_back || (step < dv_timeline_get_last(timeline) && !dv_timeline_will_branch(timeline));
    DvFrame *to = is_taken ? dv_timeline_get_frame(timeline, step + 1) : NULL;
    const DvStepParams *params = to ? &to->params : &timeline->setup->params;

    /* An ascent that has just ended shows how, and the next one begins at the beginning. */
    if (looks_back != self->looks_back)
        self->step.phase = looks_back ? DV_PHASE_VERDICT : DV_PHASE_FORWARD;
    self->looks_back = looks_back;
    if ((from == self->from && dv_step_params_equal(params, &self->params)) ||
        !dv_frame_can_step(from, params))
        return;

    g_clear_pointer(&self->from, dv_frame_unref);
    self->from = dv_frame_ref(from);
    self->params = *params;
    const Job job = {self, dv_frame_ref(from), to ? dv_frame_ref(to) : NULL, .params = *params};
    dv_explorer_queue_push(timeline->queue, NULL, NULL, work, finish, DV_COPY(job), job_free);
    dv_view_model_set_busy(&self->parent, true);
}

static void update(DvSlowlyLens *self)
{
    const bool is_ready = dv_timeline_model_is_ready(self->timeline) && !dv_view_model_is_busy(&self->parent);
    const bool looks_back = !dv_timeline_can_step(self->step.timeline);
    const int step = self->step.timeline->position - looks_back;
    if (!dv_view_model_is_active(&self->parent) || (is_ready && step < 0))
        let_go(self);
    else if (is_ready)
        ask(self, step, looks_back);
}

const DvSlowStep *dv_slowly_lens_get(DvSlowlyLens *self)
{
    return &self->step;
}

void dv_slowly_lens_set_phase(DvSlowlyLens *self, DvPhase phase)
{
    dv_view_model_flush(&self->parent);
    const bool ends = self->step.anatomy && !dv_view_model_is_busy(&self->parent) && !self->looks_back &&
                      !dv_view_model_is_busy(DV_VIEW_MODEL(self->timeline)) &&
                      dv_ascent_has_ended(self->step.anatomy->to->ascent);
    self->step.phase = phase;
    if (phase == DV_PHASE_VERDICT && ends)
        dv_timeline_model_step(self->timeline, 1); /* A verdict that has been seen counts */
    dv_view_model_changed(&self->parent);
}

void dv_slowly_lens_step(DvSlowlyLens *self, int direction)
{
    dv_timeline_model_pause(self->timeline);
    dv_view_model_flush(&self->parent);
    const int phase = (int)self->step.phase + direction;
    const int before = self->step.timeline->position - self->looks_back - 1;
    if (phase >= 0 && phase < DV_N_PHASES) {
        dv_slowly_lens_set_phase(self, phase);
    } else if (direction > 0 && dv_timeline_can_step(self->step.timeline)) {
        self->step.phase = DV_PHASE_FORWARD;
        dv_timeline_model_step(self->timeline, 1);
    } else if (direction < 0 && before >= 0) {
        self->looks_back = false;
        self->step.phase = DV_PHASE_VERDICT;
        dv_timeline_model_seek(self->timeline, before);
    }
}

static DvViewModel *make(DvTimelineModel *timeline)
{
    DvSlowlyLens *self = g_object_new(dv_slowly_lens_get_type(), NULL);
    self->timeline = timeline;
    self->step.timeline = dv_timeline_model_get(timeline);
    return &self->parent;
}

static DvNarration narrate(DvViewModel *lens)
{
    const DvSlowStep *step = &DV_SLOWLY_LENS(lens)->step;
    return step->anatomy ? dv_narrate_phase(step->anatomy, step->phase) : (DvNarration){0};
}

const DvLensKind dv_slowly_lens_kind = {"slowly", make, .narrate = narrate};

DV_DEFINE_VIEW_MODEL(DvSlowlyLens, dv_slowly_lens, update, NULL, let_go)
