#include "app/model/lenses/sketch-lens.h"

#include "teach/drawings.h"

#define MOST_UNDONE 100

struct _DvSketchLens {
    DvViewModel parent;
    DvTimelineModel *timeline;
    DvSketch sketch;
    DvFrame *base;  /* Step 0 of the seed that it began from */
    GQueue earlier; /* The pixels before each stroke, the latest first */
    bool is_stale;
};

typedef struct {
    DvSketchLens *lens;
    DvInput input;
    DvFrame *base, *made;
    DvSavedFunc saved;
    gpointer data;
    DvSeeds *seeds; /* The explorer's, if they have grown by the drawing */
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->made, dv_frame_unref);
    g_clear_pointer(&job->seeds, dv_seeds_unref);
    dv_frame_unref(job->base);
    dv_input_clear(&job->input);
}

static void push(DvSketchLens *self, DvExplorerFunc work, DvDoneFunc done, DvSavedFunc saved, gpointer data)
{
    const Job job = {self, dv_input_copy(self->sketch.input), dv_frame_ref(self->base), .saved = saved,
                     .data = data};
    dv_explorer_queue_push(dv_timeline_model_get(self->timeline)->queue, NULL, NULL, work, done, DV_COPY(job),
                           job_free);
}

static bool evaluate(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    job->made = dv_explorer_evaluate(explorer, job->input, job->base, error);
    return job->made != NULL;
}

static void finish_evaluating(gpointer data, const GError *error)
{
    Job *job = data;
    DvSketchLens *self = job->lens;
    if (job->base == self->base && dv_view_model_is_active(&self->parent)) {
        g_clear_pointer(&self->sketch.frame, dv_frame_unref);
        self->sketch.frame = g_steal_pointer(&job->made);
    }
    dv_view_model_queue_update(&self->parent);
    dv_view_model_set_busy(&self->parent, false);
}

static void start_from(DvSketchLens *self, const DvFrame *base)
{
    dv_input_clear(&self->sketch.input);
    self->sketch.input = dv_input_copy(base->ascent->seed);
}

/* A drawing lasts for as long as its seed is the chosen one. */
static void update(DvSketchLens *self)
{
    if (!dv_view_model_is_active(&self->parent)) {
        g_clear_pointer(&self->sketch.frame, dv_frame_unref);
        self->is_stale = true;
    }
    if (!dv_view_model_is_active(&self->parent) || !dv_timeline_model_is_ready(self->timeline))
        return;

    DvFrame *base = dv_timeline_get_frame(dv_timeline_model_get(self->timeline), 0);
    if (!self->base || self->base->ascent->seed_index != base->ascent->seed_index) {
        start_from(self, base);
        g_queue_clear_full(&self->earlier, g_free);
    }
    self->is_stale |= base != self->base;
    g_clear_pointer(&self->base, dv_frame_unref);
    self->base = dv_frame_ref(base);
    if (self->is_stale && !dv_view_model_is_busy(&self->parent)) {
        self->is_stale = false;
        push(self, evaluate, finish_evaluating, NULL, NULL);
        dv_view_model_set_busy(&self->parent, true);
    }
}

const DvSketch *dv_sketch_lens_get(DvSketchLens *self)
{
    return &self->sketch;
}

/* Whether there is a drawing to change. If so, the models will look at it again. */
static bool begin_change(DvSketchLens *self)
{
    dv_view_model_flush(&self->parent);
    dv_view_model_queue_update(&self->parent);
    self->is_stale = true;
    return dv_view_model_is_active(&self->parent) && self->base;
}

void dv_sketch_lens_mark(DvSketchLens *self)
{
    if (!begin_change(self))
        return;
    const DvInput input = self->sketch.input;
    g_queue_push_head(&self->earlier, g_memdup2(input.pixels, sizeof(float) * dv_shape_size(input.shape)));
    if (self->earlier.length > MOST_UNDONE)
        g_free(g_queue_pop_tail(&self->earlier));
}

bool dv_sketch_lens_can_undo(DvSketchLens *self)
{
    return dv_view_model_is_active(&self->parent) && self->earlier.length > 0;
}

void dv_sketch_lens_undo(DvSketchLens *self)
{
    g_autofree float *pixels = begin_change(self) ? g_queue_pop_head(&self->earlier) : NULL;
    if (pixels)
        memcpy(self->sketch.input.pixels, pixels, sizeof(float) * dv_shape_size(self->sketch.input.shape));
}

void dv_sketch_lens_stroke(DvSketchLens *self, DvBrush brush, double from_x, double from_y, double to_x,
                           double to_y)
{
    if (begin_change(self))
        dv_brush_stroke(brush, self->sketch.input, from_x, from_y, to_x, to_y);
}

void dv_sketch_lens_reset(DvSketchLens *self, bool blank)
{
    if (!begin_change(self))
        return;
    dv_sketch_lens_mark(self);
    start_from(self, self->base);
    if (blank)
        memset(self->sketch.input.pixels, 0, sizeof(float) * dv_shape_size(self->sketch.input.shape));
}

/* Where the drawings are the seeds already, one more leaves the findings so far as they are. */
static bool keep(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    const DvSeeds *before = dv_explorer_get_seeds(explorer);
    g_autofree char *folder = dv_drawings_dup_folder(job->input.shape);
    if (!dv_drawings_add(job->input, error))
        return false;
    g_autoptr(DvSeeds) seeds = g_strcmp0(dv_seeds_get_source(before)->path, folder) == 0
                                   ? dv_suite_open_seeds(job->base->suite, &(DvSource){.path = folder}, NULL)
                                   : NULL;
    if (seeds && dv_seeds_count(seeds) == dv_seeds_count(before) + 1) {
        dv_explorer_set_seeds(explorer, seeds);
        job->seeds = g_steal_pointer(&seeds);
    }
    return true;
}

static void finish_keeping(gpointer data, const GError *error)
{
    const Job *job = data;
    DvSketchLens *self = job->lens;
    g_autofree char *folder = job->seeds ? NULL : dv_drawings_dup_folder(job->input.shape);
    if (job->seeds)
        dv_setup_model_set_seeds(dv_timeline_model_get(self->timeline)->setup_model, job->seeds);
    if (!dv_view_model_check(&self->parent, error) || dv_view_model_is_hidden(&self->parent))
        return;
    if (job->seeds)
        dv_timeline_model_begin(self->timeline, dv_seeds_count(job->seeds) - 1);
    job->saved(job->data, folder);
}

void dv_sketch_lens_keep(DvSketchLens *self, DvSavedFunc saved, gpointer data)
{
    if (begin_change(self))
        push(self, keep, finish_keeping, saved, data);
}

static DvViewModel *make(DvTimelineModel *timeline)
{
    DvSketchLens *self = g_object_new(dv_sketch_lens_get_type(), NULL);
    self->timeline = timeline;
    return &self->parent;
}

static DvNarration narrate(DvViewModel *lens)
{
    const DvFrame *frame = DV_SKETCH_LENS(lens)->sketch.frame;
    return frame ? dv_narrate_drawing(frame) : (DvNarration){0};
}

static void clear(DvSketchLens *self)
{
    g_clear_pointer(&self->sketch.frame, dv_frame_unref);
    g_clear_pointer(&self->base, dv_frame_unref);
    dv_input_clear(&self->sketch.input);
    g_queue_clear_full(&self->earlier, g_free);
}

static const DvFrame *get_frame(DvViewModel *lens)
{
    return DV_SKETCH_LENS(lens)->sketch.frame;
}

const DvLensKind dv_sketch_lens_kind = {
    "draw", make, narrate, get_frame, .leaves_timeline = true, .needs_images = true};

DV_DEFINE_VIEW_MODEL(DvSketchLens, dv_sketch_lens, update, NULL, clear)
