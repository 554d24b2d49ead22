#include "app/model/inspector-model.h"

struct _DvInspectorModel {
    DvViewModel parent;
    DvTimelineModel *timeline;
    DvInspection inspection;
    DvFrame *mapped; /* The frame that was last asked for */
    bool asking;
    bool is_beside; /* The view in the sidebar is on screen */
};

typedef struct {
    DvInspectorModel *model;
    DvNeuronId neuron;
    DvFrame *frame, *start; /* The second is NULL if the map of step 0 is known */
    float *map, *seed_map;
    DvMapGrid *grid; /* It comes with the map of step 0, since a model's places take a while to work out */
} Job;

static bool work(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    const DvSuite *suite = job->frame->suite;
    const DvLayer *layer = dv_layers_locate(suite->models[job->neuron.model].layers, job->neuron.neuron);
    if (job->start)
        job->grid = dv_map_grid_new(dv_suite_get_grid(suite, job->neuron.model, layer), layer->shape);
    if (job->start)
        job->seed_map =
            dv_explorer_dup_map(explorer, job->start, job->neuron.model, job->neuron.neuron, error);
    if (job->seed_map || !job->start)
        job->map = dv_explorer_dup_map(explorer, job->frame, job->neuron.model, job->neuron.neuron, error);
    return job->map != NULL;
}

static void forget_maps(DvInspectorModel *self)
{
    g_clear_pointer(&self->inspection.map, g_free);
    g_clear_pointer(&self->inspection.seed_map, g_free);
    g_clear_pointer(&self->inspection.grid, g_free);
}

/* A map that fails is simply not shown; a step would report the cause. */
static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvInspectorModel *self = job->model;
    self->asking = false;
    if (error || job->start)
        forget_maps(self);
    if (!error && self->mapped) {
        g_free(self->inspection.map);
        self->inspection.map = g_steal_pointer(&job->map);
        self->inspection.seed_map = job->start ? g_steal_pointer(&job->seed_map) : self->inspection.seed_map;
        self->inspection.grid = job->start ? g_steal_pointer(&job->grid) : self->inspection.grid;
    }
    dv_view_model_queue_update(&self->parent);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->start, dv_frame_unref);
    dv_frame_unref(job->frame);
    g_free(job->grid);
    g_free(job->map);
    g_free(job->seed_map);
}

static void clear(DvInspectorModel *self)
{
    forget_maps(self);
    g_clear_pointer(&self->mapped, dv_frame_unref);
}

static void turn_to(DvInspectorModel *self, DvNeuronId neuron)
{
    DvInspection *inspection = &self->inspection;
    clear(self);
    inspection->suite = inspection->timeline->setup->suite;
    inspection->neuron = neuron;
    inspection->layer = dv_layers_locate(inspection->suite->models[neuron.model].layers, neuron.neuron);
}

/* One map is asked for at a time, so only the latest wish counts. */
static void update(DvInspectorModel *self)
{
    const DvTimeline *timeline = self->inspection.timeline;
    const DvNeuronId chosen = timeline->setup->chosen;
    if (chosen.model != self->inspection.neuron.model || chosen.neuron != self->inspection.neuron.neuron)
        turn_to(self, chosen);
    if (self->asking || !dv_view_model_is_active(DV_VIEW_MODEL(self->inspection.portrait)) ||
        chosen.model < 0 || !dv_timeline_model_is_ready(self->timeline) ||
        self->mapped == dv_timeline_get_shown(timeline))
        return;

    Job job = {self, chosen, .frame = dv_frame_ref(dv_timeline_get_shown(timeline))};
    if (!self->inspection.seed_map || self->mapped->ascent->seed_index != timeline->seed)
        job.start = dv_frame_ref(dv_timeline_get_frame(timeline, 0));
    g_clear_pointer(&self->mapped, dv_frame_unref);
    self->mapped = dv_frame_ref(job.frame);
    self->asking = true;
    dv_explorer_queue_push(timeline->queue, NULL, NULL, work, finish, DV_COPY(job), job_free);
}

DvInspectorModel *dv_inspector_model_new(DvTimelineModel *timeline)
{
    DvInspectorModel *self = g_object_new(dv_inspector_model_get_type(), NULL);
    self->timeline = timeline;
    self->inspection = (DvInspection){dv_timeline_model_get(timeline), .neuron = DV_NO_NEURON_ID};
    self->inspection.portrait = dv_view_model_add_part(&self->parent, dv_portrait_model_new(timeline));
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(timeline));
    return self;
}

const DvInspection *dv_inspector_model_get(DvInspectorModel *self)
{
    return &self->inspection;
}

void dv_inspector_model_set_open(DvInspectorModel *self, bool open)
{
    self->inspection.is_open = open && !self->inspection.is_docked;
    dv_view_model_queue_update(&self->parent);
}

void dv_inspector_model_set_mapped(DvInspectorModel *self, bool docked, bool mapped)
{
    *(docked ? &self->inspection.is_docked : &self->is_beside) = mapped;
    dv_view_model_set_active(DV_VIEW_MODEL(self->inspection.portrait),
                             self->inspection.is_docked || self->is_beside);
    dv_view_model_queue_update(&self->parent);
}

DV_DEFINE_VIEW_MODEL(DvInspectorModel, dv_inspector_model, update, NULL, clear)
