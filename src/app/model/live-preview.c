#include "app/model/live-preview.h"

/* A suite must take this many steps in the time allowed. */
#define LEAST_STEPS 4

/* Only an ascent that has stood this long counts among the findings. */
#define REST_MILLISECONDS 500

struct _DvLivePreview {
    DvViewModel parent;
    DvTimelineModel *model;
    const DvTimeline *timeline;
    DvOutcomesModel *outcomes;
    bool asking;  /* One ascent is under way at a time, under the latest step parameters */
    guint serial; /* The timeline's, when it was last given an ascent */
    int last;     /* The step which that one got to */
    guint timer;
};

typedef struct {
    DvLivePreview *preview;
    guint serial;
    int seed;
    DvStepParams params;
    DvCoverage *coverage;
    double seconds;
    GPtrArray *frames;
} Job;

/* A longer ascent is shown as far as it got. */
static bool work(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    g_autoptr(GTimer) timer = g_timer_new();
    for (DvFrame *frame = dv_explorer_begin(explorer, job->seed, 0, &job->params, job->coverage, error);
         frame; frame = dv_explorer_step(explorer, frame, &job->params, error)) {
        g_ptr_array_add(job->frames, frame);
        if (dv_ascent_has_ended(frame->ascent) || g_timer_elapsed(timer, NULL) > job->seconds)
            return true;
    }
    return false;
}

static void come_to_rest(gpointer data)
{
    DvLivePreview *self = data;
    self->timer = 0;
    if (self->serial == self->timeline->serial)
        dv_outcomes_model_add_trial(self->outcomes, self->timeline->frames);
    dv_view_model_set_busy(&self->parent, false);
}

static void push(DvLivePreview *self);

/* One that fails is simply not shown; a step would report the cause. */
static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvLivePreview *self = job->preview;
    self->asking = false;
    if (error || job->serial != self->timeline->serial || self->timeline->playing) {
        dv_view_model_set_busy(&self->parent, false);
        return;
    }
    self->last = (int)job->frames->len - 1;
    dv_timeline_model_adopt(self->model, g_steal_pointer(&job->frames), self->last, false);
    self->serial = self->timeline->serial;
    if (dv_step_params_equal(&job->params, &self->timeline->setup->params))
        self->timer = g_timeout_add_once(REST_MILLISECONDS, come_to_rest, self);
    else
        push(self);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->frames, g_ptr_array_unref);
    dv_coverage_unref(job->coverage);
}

static void stop(DvLivePreview *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
}

static void push(DvLivePreview *self)
{
    const DvTimeline *timeline = self->timeline;
    const Job job = {self,
                     timeline->serial,
                     timeline->seed,
                     timeline->setup->params,
                     dv_coverage_ref(dv_timeline_get_frame(timeline, 0)->coverage),
                     timeline->playback->live_seconds,
                     dv_frames_new()};
    stop(self);
    self->asking = true;
    dv_explorer_queue_push(timeline->queue, NULL, &job.params.settings, work, finish, DV_COPY(job), job_free);
    dv_view_model_set_busy(&self->parent, true);
}

static bool can_preview(DvLivePreview *self)
{
    const DvTimeline *timeline = self->timeline;
    dv_view_model_flush(DV_VIEW_MODEL(self->model));
    return !timeline->playing && !self->asking &&
           dv_settings_are_prepared(&timeline->setup->params.settings, timeline->setup->suite) &&
           dv_timeline_get_shown(timeline)->ascent->seed_index == timeline->seed &&
           timeline->step_seconds * LEAST_STEPS < timeline->playback->live_seconds;
}

static bool is_on_screen(const DvLivePreview *self)
{
    return self->serial == self->timeline->serial && self->timeline->position == self->last;
}

void dv_live_preview_slide(DvLivePreview *self, const DvSetting *setting, double value)
{
    const DvTimeline *timeline = self->timeline;
    const DvStepParams before = timeline->setup->params;
    dv_setup_model_set(timeline->setup_model, setting, value);
    if (!can_preview(self) || dv_step_params_equal(&before, &timeline->setup->params))
        return;

    /* Someone who has stopped on the way means to go on from there. */
    if (timeline->position == 0 || dv_ascent_has_ended(dv_timeline_get_shown(timeline)->ascent) ||
        is_on_screen(self))
        push(self);
}

void dv_live_preview_follow(DvLivePreview *self)
{
    if (can_preview(self) && is_on_screen(self) && dv_timeline_will_branch(self->timeline))
        push(self);
}

DvLivePreview *dv_live_preview_new(DvTimelineModel *timeline, DvOutcomesModel *outcomes)
{
    DvLivePreview *self = g_object_new(dv_live_preview_get_type(), NULL);
    self->model = timeline;
    self->outcomes = outcomes;
    self->timeline = dv_timeline_model_get(timeline);
    dv_view_model_hold(DV_VIEW_MODEL(timeline), self);
    return self;
}

DV_DEFINE_VIEW_MODEL(DvLivePreview, dv_live_preview, NULL, stop, NULL)
