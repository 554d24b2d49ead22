#include "app/model/attempts-model.h"

/* For all attempts together, but the pinned one and the newest stay whatever their size. */
#define MOST_BYTES (256 << 20)

struct _DvAttemptsModel {
    DvViewModel parent;
    DvTimelineModel *model;
    const DvTimeline *timeline;
    DvViewModel *live;
    GArray *attempts; /* DvPastAscent */
    GPtrArray *seen;  /* The timeline's frames at the last update, or NULL if they were not to count */
    int last_number;
};

const DvPastAscent *dv_attempts_model_get(DvAttemptsModel *self, int index)
{
    return (guint)index < self->attempts->len ? &g_array_index(self->attempts, DvPastAscent, index) : NULL;
}

/* Drops the oldest that do not fit. */
static void trim(DvAttemptsModel *self)
{
    const bool is_hidden = dv_view_model_is_hidden(&self->parent);
    gsize bytes = 0;
    int room = DV_MOST_ATTEMPTS - (self->timeline->pinned != NULL);
    for (int i = (int)self->attempts->len - 1; i >= 0; i--) {
        const GPtrArray *frames = dv_attempts_model_get(self, i)->frames;
        const bool is_newest = bytes == 0;
        if (frames == self->timeline->pinned)
            continue;
        bytes += dv_frames_get_last(frames)->path_bytes;
        if (room-- <= 0 || (is_hidden ? bytes > DV_MOST_HIDDEN_BYTES : bytes > MOST_BYTES && !is_newest))
            g_array_remove_index(self->attempts, i);
    }
}

/* Returns the attempt's frames. An ascent that has been stepped on takes the place of its beginning. */
static GPtrArray *note(DvAttemptsModel *self, GPtrArray *frames)
{
    for (guint i = 0; i < self->attempts->len; i++)
        if (dv_frames_are_alike(frames, g_array_index(self->attempts, DvPastAscent, i).frames))
            return g_array_index(self->attempts, DvPastAscent, i).frames;
    for (guint i = 0; i < self->attempts->len; i++) {
        DvPastAscent *attempt = &g_array_index(self->attempts, DvPastAscent, i);
        if (attempt->frames != self->timeline->pinned && dv_frames_begin_with(frames, attempt->frames)) {
            g_ptr_array_unref(attempt->frames);
            attempt->frames = g_ptr_array_ref(frames);
            return frames;
        }
    }
    g_array_append_vals(self->attempts, &(DvPastAscent){++self->last_number, g_ptr_array_ref(frames)}, 1);
    return frames;
}

static void update(DvAttemptsModel *self)
{
    const DvTimeline *timeline = self->timeline;
    g_autoptr(GPtrArray) before = g_steal_pointer(&self->seen);
    if (before && !dv_frames_begin_with(timeline->frames, before))
        note(self, before);
    if (timeline->frames->len > 1 && !dv_view_model_is_busy(self->live) &&
        !dv_view_model_is_hidden(&self->parent))
        self->seen = dv_timeline_dup_frames(timeline);
    if (self->seen && dv_ascent_has_ended(dv_frames_get_last(self->seen)->ascent))
        note(self, self->seen);
    trim(self);
}

static void pin(DvAttemptsModel *self, GPtrArray *frames)
{
    dv_timeline_model_pin(self->model, frames);
    dv_view_model_flush(&self->parent);
}

void dv_attempts_model_pin_shown(DvAttemptsModel *self)
{
    dv_view_model_flush(&self->parent);
    g_autoptr(GPtrArray) frames = dv_timeline_dup_frames(self->timeline);
    if (frames->len > 1)
        pin(self, note(self, frames));
    else
        dv_view_model_notify(&self->parent, _("There is no ascent to pin yet. Press Play first."));
}

/* Returns a reference. */
static GPtrArray *find(DvAttemptsModel *self, int number)
{
    for (int i = 0; dv_attempts_model_get(self, i); i++)
        if (dv_attempts_model_get(self, i)->number == number)
            return g_ptr_array_ref(dv_attempts_model_get(self, i)->frames);
    dv_view_model_notify(&self->parent, _("Attempt %d is not among the recent ones."), number);
    return NULL;
}

void dv_attempts_model_pin(DvAttemptsModel *self, int number)
{
    g_autoptr(GPtrArray) frames = find(self, number);
    if (frames)
        pin(self, frames);
}

void dv_attempts_model_bring_back(DvAttemptsModel *self, int number)
{
    dv_view_model_flush(&self->parent);
    g_autoptr(GPtrArray) frames = find(self, number);
    if (!frames)
        return;
    dv_timeline_model_pause(self->model);
    dv_setup_model_take_params(self->timeline->setup_model, &dv_frames_get_last(frames)->params);
    dv_timeline_model_adopt(self->model, dv_frames_copy(frames), (int)frames->len - 1, false);
}

static void attempt_clear(gpointer attempt)
{
    g_ptr_array_unref(((DvPastAscent *)attempt)->frames);
}

DvAttemptsModel *dv_attempts_model_new(DvTimelineModel *timeline, DvLivePreview *live)
{
    DvAttemptsModel *self = g_object_new(dv_attempts_model_get_type(), NULL);
    self->model = timeline;
    self->timeline = dv_timeline_model_get(timeline);
    self->live = DV_VIEW_MODEL(live);
    self->attempts = g_array_new(false, false, sizeof(DvPastAscent));
    g_array_set_clear_func(self->attempts, attempt_clear);
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(timeline));
    dv_view_model_follow(&self->parent, self->live);
    return self;
}

static void clear(DvAttemptsModel *self)
{
    g_array_unref(self->attempts);
    g_clear_pointer(&self->seen, g_ptr_array_unref);
}

DV_DEFINE_VIEW_MODEL(DvAttemptsModel, dv_attempts_model, update, NULL, clear)
