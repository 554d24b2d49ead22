#include "app/model/lenses/hand-lens.h"

struct _DvHandLens {
    DvViewModel parent;
    DvTimelineModel *timeline;
    DvHand hand;
    DvFrame *base; /* With the step parameters, what the handles were taken from */
    DvStepParams params;
    bool is_stale;
};

typedef struct {
    DvHandLens *lens;
    DvFrame *base, *made;
    DvStepParams params;
    DvHandles handles;
} Job;

static bool work(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    job->made = dv_explorer_pose(explorer, job->base, &job->params, &job->handles, error);
    return job->made != NULL;
}

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvHandLens *self = job->lens;
    if (dv_view_model_check(&self->parent, error) && job->base == self->base &&
        self->hand.handles.count > 0) {
        g_ptr_array_set_size(self->hand.frames, 1);
        g_ptr_array_add(self->hand.frames, g_steal_pointer(&job->made));
    }
    dv_view_model_queue_update(&self->parent);
    dv_view_model_set_busy(&self->parent, false);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->made, dv_frame_unref);
    dv_frame_unref(job->base);
}

static void let_go(DvHandLens *self)
{
    g_clear_pointer(&self->base, dv_frame_unref);
    g_ptr_array_set_size(self->hand.frames, 0);
    self->hand.handles.count = 0;
}

/* A step of another constraint has no such parameters, so then it starts from the seed. */
static void take_handles(DvHandLens *self)
{
    const DvTimeline *timeline = self->hand.timeline;
    const DvStepParams *params = &timeline->setup->params;
    const DvConstraintPiece *constraint = dv_constraint_get(timeline->setup->suite, &params->settings);
    const bool goes_on = constraint == dv_constraint_get(timeline->setup->suite,
                                                         &dv_timeline_get_shown(timeline)->params.settings);
    DvFrame *base = dv_timeline_get_frame(timeline, goes_on ? timeline->position : 0);
    if (base == self->base && dv_step_params_equal(params, &self->params))
        return;

    const DvHandles before = self->hand.handles;
    const bool keeps_values =
        base == self->base && params->settings.constraint == self->params.settings.constraint;
    let_go(self);
    self->base = dv_frame_ref(base);
    self->params = *params;
    self->is_stale = true;
    g_ptr_array_add(self->hand.frames, dv_frame_ref(dv_timeline_get_frame(timeline, 0)));
    if (constraint->get_handles)
        self->hand.handles = constraint->get_handles(base->ascent, &params->settings);
    for (int i = 0; keeps_values && before.count == self->hand.handles.count && i < before.count; i++) {
        DvHandle *handle = &self->hand.handles.all[i];
        handle->value = CLAMP(before.all[i].value, handle->low, handle->high);
    }
}

static void update(DvHandLens *self)
{
    if (!dv_view_model_is_active(&self->parent))
        let_go(self);
    if (!dv_view_model_is_active(&self->parent) || !dv_timeline_model_is_ready(self->timeline))
        return;
    take_handles(self);
    if (!self->is_stale || self->hand.handles.count == 0 || dv_view_model_is_busy(&self->parent))
        return;
    const Job job = {self, dv_frame_ref(self->base), .params = self->params, .handles = self->hand.handles};
    self->is_stale = false;
    dv_explorer_queue_push(self->hand.timeline->queue, NULL, NULL, work, finish, DV_COPY(job), job_free);
    dv_view_model_set_busy(&self->parent, true);
}

const DvHand *dv_hand_lens_get(DvHandLens *self)
{
    return &self->hand;
}

void dv_hand_lens_set(DvHandLens *self, int handle, double value)
{
    dv_view_model_flush(&self->parent);
    if (handle < 0 || handle >= self->hand.handles.count || isnan(value)) {
        dv_view_model_notify(&self->parent, _("This constraint has no such parameter."));
        return;
    }
    DvHandle *own = &self->hand.handles.all[handle];
    own->value = CLAMP(value, own->low, own->high);
    self->is_stale = true;
    dv_view_model_queue_update(&self->parent);
}

void dv_hand_lens_reset(DvHandLens *self)
{
    dv_view_model_flush(&self->parent);
    for (int i = 0; i < self->hand.handles.count; i++)
        dv_hand_lens_set(self, i, 0);
}

static DvViewModel *make(DvTimelineModel *timeline)
{
    DvHandLens *self = g_object_new(dv_hand_lens_get_type(), NULL);
    self->timeline = timeline;
    self->hand = (DvHand){dv_timeline_model_get(timeline), .frames = dv_frames_new()};
    return &self->parent;
}

static const DvFrame *get_frame(DvViewModel *lens)
{
    const GPtrArray *frames = DV_HAND_LENS(lens)->hand.frames;
    return frames->len > 0 ? dv_frames_get_last(frames) : NULL;
}

static DvNarration narrate(DvViewModel *lens)
{
    const DvFrame *frame = get_frame(lens);
    if (!frame)
        return (DvNarration){0};
    return (DvNarration){
        dv_narrate_answers(frame->ascent),
        g_strdup(DV_HAND_LENS(lens)->hand.handles.count > 0
                     ? _("Move a slider, and the models follow. Nothing here counts as a finding.")
                     : _("Choose the light, the camera or a kind of weather, to set it by hand."))};
}

static void clear(DvHandLens *self)
{
    let_go(self);
    g_ptr_array_unref(self->hand.frames);
}

const DvLensKind dv_hand_lens_kind = {
    "hand", make, narrate, get_frame, .leaves_timeline = true, .needs_images = true};

DV_DEFINE_VIEW_MODEL(DvHandLens, dv_hand_lens, update, NULL, clear)
