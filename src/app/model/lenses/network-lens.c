#include "app/model/lenses/network-lens.h"

struct _DvNetworkLens {
    DvViewModel parent;
    DvTimelineModel *timeline;
    DvNetworkState shown;
    bool has_asked_places;
    GCancellable *asking; /* NULL unless maps are being read */
    DvFrame *start;       /* The frame of `seed_maps` */
    DvLayerMaps *seed_maps;
};

typedef struct {
    DvNetworkLens *lens;
    DvBlockId leaf;
    DvFrame *start, *frame;
    DvLayerMaps *seed_maps; /* They are read first, unless they are known */
    DvLayerMaps *maps, *change;
} Job;

static bool read_maps(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    if (!job->seed_maps)
        job->seed_maps = dv_layer_maps_read(explorer, job->start, job->leaf, NULL, error);
    if (job->seed_maps)
        job->maps = job->frame == job->start
                        ? dv_layer_maps_ref(job->seed_maps)
                        : dv_layer_maps_read(explorer, job->frame, job->leaf, job->seed_maps, error);
    if (job->maps)
        job->change = dv_layer_maps_subtract(job->maps, job->seed_maps);
    return job->maps != NULL;
}

static void forget_maps(DvNetworkLens *self)
{
    dv_cancellable_clear(&self->asking);
    g_clear_pointer(&self->start, dv_frame_unref);
    g_clear_pointer(&self->seed_maps, dv_layer_maps_unref);
    g_clear_pointer(&self->shown.frame, dv_frame_unref);
    g_clear_pointer(&self->shown.maps, dv_layer_maps_unref);
    g_clear_pointer(&self->shown.change, dv_layer_maps_unref);
    g_clear_pointer(&self->shown.failure, g_free);
}

static void turn(DvLayerMaps **gazes, int query)
{
    g_autoptr(DvLayerMaps) before = *gazes;
    *gazes = dv_layer_maps_look_from(before, query);
}

static void look_from(DvNetworkLens *self, int query)
{
    const DvLayerMaps *maps = self->shown.maps;
    if (!maps || maps->kind != DV_MAPS_GAZES || maps->query == query || query >= maps->rows * maps->columns)
        return;
    turn(&self->shown.maps, query);
    turn(&self->seed_maps, query);
    dv_layer_maps_unref(self->shown.change);
    self->shown.change = dv_layer_maps_subtract(self->shown.maps, self->seed_maps);
}

static void take_maps(gpointer data, const GError *error)
{
    Job *job = data;
    DvNetworkLens *self = job->lens;
    const int query = self->shown.maps ? self->shown.maps->query : DV_USUAL_QUERY;
    g_clear_object(&self->asking);
    forget_maps(self);
    self->start = g_steal_pointer(&job->start);
    self->shown.frame = g_steal_pointer(&job->frame);
    self->seed_maps = g_steal_pointer(&job->seed_maps);
    self->shown.maps = g_steal_pointer(&job->maps);
    self->shown.change = g_steal_pointer(&job->change);
    self->shown.failure = error ? g_strdup(error->message) : NULL;
    look_from(self, query);
    dv_view_model_queue_update(&self->parent);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->start, dv_frame_unref);
    g_clear_pointer(&job->frame, dv_frame_unref);
    g_clear_pointer(&job->seed_maps, dv_layer_maps_unref);
    g_clear_pointer(&job->maps, dv_layer_maps_unref);
    g_clear_pointer(&job->change, dv_layer_maps_unref);
}

/* Following a transformer's tokens takes too long for a drawing to wait. */
static bool find_places(gpointer data, const DvRunContext *context, GError **error)
{
    const DvSuite *suite = DV_NETWORK_LENS(data)->shown.folds->suite;
    for (int k = 0; k < suite->n_models; k++)
        dv_suite_get_places(suite, k);
    return true;
}

static void take_places(gpointer data, const GError *error)
{
    DV_NETWORK_LENS(data)->shown.can_be_drawn = true;
    dv_view_model_queue_update(data);
}

static bool has_folds(DvNetworkLens *self)
{
    const DvSuite *suite = self->shown.timeline->setup->suite;
    if (suite && !self->shown.folds)
        self->shown.folds = dv_folds_new(suite);
    return suite != NULL;
}

/* One frame's maps are asked for at a time, so only the latest wish counts. */
static void update(DvNetworkLens *self)
{
    const DvTimeline *timeline = self->shown.timeline;
    if (!dv_view_model_is_active(&self->parent) || !has_folds(self)) {
        forget_maps(self);
        return;
    }
    if (!self->has_asked_places)
        dv_view_model_run(&self->parent, NULL, find_places, take_places, g_object_ref(self), g_object_unref);
    self->has_asked_places = true;
    if (self->shown.opened.model < 0 || self->asking || !dv_timeline_model_is_ready(self->timeline) ||
        self->shown.frame == dv_timeline_get_shown(timeline))
        return;

    Job job = {self, self->shown.opened, dv_frame_ref(dv_timeline_get_frame(timeline, 0)),
               .frame = dv_frame_ref(dv_timeline_get_shown(timeline))};
    if (self->seed_maps && self->start == job.start)
        job.seed_maps = dv_layer_maps_ref(self->seed_maps);
    dv_explorer_queue_push(timeline->queue, dv_cancellable_renew(&self->asking), NULL, read_maps, take_maps,
                           DV_COPY(job), job_free);
}

const DvNetworkState *dv_network_lens_get(DvNetworkLens *self)
{
    return &self->shown;
}

void dv_network_lens_go_to(DvNetworkLens *self, DvBlockId id)
{
    if (!has_folds(self) || id.model < 0)
        return;
    dv_folds_reveal(self->shown.folds, id);
    self->shown.cursor = id;
    self->shown.moves++;
    dv_view_model_queue_update(&self->parent);
}

void dv_network_lens_open(DvNetworkLens *self, DvBlockId leaf)
{
    if (!dv_block_ids_equal(leaf, self->shown.opened))
        forget_maps(self);
    self->shown.opened = leaf;
    dv_network_lens_go_to(self, leaf);
    dv_view_model_queue_update(&self->parent);
}

void dv_network_lens_close(DvNetworkLens *self)
{
    dv_network_lens_open(self, DV_NO_BLOCK_ID);
}

void dv_network_lens_toggle(DvNetworkLens *self, DvBlockId id)
{
    if (!has_folds(self) || id.model < 0)
        return;
    DvFolds *folds = self->shown.folds;
    if (dv_suite_has_leaf(folds->suite, id))
        dv_network_lens_open(self, dv_block_ids_equal(id, self->shown.opened) ? DV_NO_BLOCK_ID : id);
    else
        dv_folds_set(folds, id, !folds->unfolded[id.model][id.block]);
    dv_network_lens_go_to(self, id);
}

void dv_network_lens_unfold_all(DvNetworkLens *self, bool all)
{
    if (!has_folds(self))
        return;
    (all ? dv_folds_unfold_all : dv_folds_reset)(self->shown.folds);
    if (self->shown.cursor.model >= 0)
        self->shown.cursor = dv_folds_get_shown(self->shown.folds, self->shown.cursor);
    dv_view_model_queue_update(&self->parent);
}

void dv_network_lens_search(DvNetworkLens *self, const char *text)
{
    if (has_folds(self))
        dv_folds_search(self->shown.folds, text);
    dv_view_model_queue_update(&self->parent);
}

void dv_network_lens_go_to_found(DvNetworkLens *self, int direction)
{
    if (!has_folds(self))
        return;
    const DvFolds *folds = self->shown.folds;
    const bool has_begun = dv_folds_rank_found(folds, self->shown.cursor) > 0;
    dv_network_lens_go_to(
        self, dv_folds_find_next(folds, has_begun ? self->shown.cursor : DV_NO_BLOCK_ID, direction));
}

void dv_network_lens_look_from(DvNetworkLens *self, int query)
{
    look_from(self, query);
    dv_view_model_queue_update(&self->parent);
}

static void clear(DvNetworkLens *self)
{
    forget_maps(self);
    g_clear_pointer(&self->shown.folds, dv_folds_free);
}

static DvViewModel *make(DvTimelineModel *timeline)
{
    DvNetworkLens *self = g_object_new(dv_network_lens_get_type(), NULL);
    self->timeline = timeline;
    self->shown =
        (DvNetworkState){dv_timeline_model_get(timeline), .cursor = DV_NO_BLOCK_ID, .opened = DV_NO_BLOCK_ID};
    return &self->parent;
}

const DvLensKind dv_network_lens_kind = {"network", .make = make};

DV_DEFINE_VIEW_MODEL(DvNetworkLens, dv_network_lens, update, NULL, clear)
