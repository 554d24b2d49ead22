#include "app/model/lenses/map-lens.h"

/* The work goes in short jobs, between which steps get their turn. */
#define JOB_SECONDS 0.04

/* A map of slow models stays as coarse as it is after this long. */
#define MOST_SECONDS 60

struct _DvMapLens {
    DvViewModel parent;
    DvTimelineModel *timeline;
    DvMapping shown;
    GCancellable *asking; /* NULL unless a job is under way */
    GPtrArray *path;      /* The timeline up to its `trunk`, and the steps that would follow */
    int trunk;
    bool has_ended;
    DvStepParams params;
    DvDecisionMap *map;
    double seconds;        /* Spent on that */
    GCancellable *placing; /* Of the ghost */
};

/* It adds steps to the one in `frames`, or asks the map from its `first` cell on. */
typedef struct {
    DvMapLens *lens;
    DvStepParams params;
    GPtrArray *frames;
    DvDecisionMap *map;
    int first;
    GArray *says;
    double seconds;
} Job;

static bool work(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    g_autoptr(GTimer) timer = g_timer_new();
    if (job->map) {
        job->says = dv_decision_map_ask(job->map, explorer, job->first, JOB_SECONDS, error);
        job->seconds = g_timer_elapsed(timer, NULL);
        return job->says != NULL;
    }
    while (dv_frame_can_step(dv_frames_get_last(job->frames), &job->params) &&
           g_timer_elapsed(timer, NULL) < JOB_SECONDS) {
        DvFrame *frame = dv_explorer_step(explorer, dv_frames_get_last(job->frames), &job->params, error);
        if (!frame)
            return false;
        g_ptr_array_add(job->frames, frame);
    }
    return true;
}

/* ---- The pinned ascent's ghost, which needs no model and so no turn on the explorer ---- */

typedef struct {
    DvMapLens *lens;
    DvDecisionMap *map;
    GPtrArray *frames;
    DvPlanePoint *points;
} GhostJob;

static bool place_ghost(gpointer data, const DvRunContext *context, GError **error)
{
    GhostJob *job = data;
    job->points = dv_plane_project(job->map->plane, job->frames);
    return true;
}

static void take_ghost(gpointer data, const GError *error)
{
    GhostJob *job = data;
    job->lens->shown.ghost = g_steal_pointer(&job->points);
    dv_view_model_changed(&job->lens->parent);
}

static void ghost_job_free(gpointer data)
{
    g_autofree GhostJob *job = data;
    dv_decision_map_unref(job->map);
    g_ptr_array_unref(job->frames);
    g_free(job->points);
}

static void forget_ghost(DvMapLens *self)
{
    dv_cancellable_clear(&self->placing);
    g_clear_pointer(&self->shown.pinned, g_ptr_array_unref);
    g_clear_pointer(&self->shown.ghost, g_free);
}

static void update_ghost(DvMapLens *self)
{
    GPtrArray *pinned = self->shown.timeline->pinned;
    if (pinned != self->shown.pinned)
        forget_ghost(self);
    if (!pinned || self->shown.pinned || !self->shown.map ||
        dv_frames_get_ascent(pinned, 0)->seed_index != self->shown.timeline->seed)
        return;
    self->shown.pinned = g_ptr_array_ref(pinned);
    const GhostJob job = {self, dv_decision_map_ref(self->shown.map), .frames = g_ptr_array_ref(pinned)};
    dv_view_model_run(&self->parent, dv_cancellable_renew(&self->placing), place_ghost, take_ghost,
                      DV_COPY(job), ghost_job_free);
}

/* ---- The map ---- */

static void show(DvMapLens *self, DvDecisionMap *map)
{
    if (map != self->shown.map)
        forget_ghost(self);
    g_clear_pointer(&self->shown.map, dv_decision_map_unref);
    self->shown.map = map ? dv_decision_map_ref(map) : NULL;
}

/* An ascent that fails is mapped as far as it got; a step would report the cause. */
static void finish(gpointer data, const GError *error)
{
    const Job *job = data;
    DvMapLens *self = job->lens;
    g_clear_object(&self->asking);
    dv_view_model_queue_update(&self->parent);
    if (job->map) {
        self->seconds += error ? MOST_SECONDS : job->seconds;
        if (!error)
            dv_decision_map_put(job->map, job->says);
        if (dv_decision_map_can_be_shown(job->map))
            show(self, job->map);
        else if (!error)
            self->seconds = 0;
        return;
    }
    for (guint i = 1; i < job->frames->len; i++)
        g_ptr_array_add(self->path, dv_frame_ref(job->frames->pdata[i]));
    if (!error && dv_frame_can_step(dv_frames_get_last(job->frames), &job->params))
        return;
    self->has_ended = true;
    self->map = dv_decision_map_new(self->path);
    self->shown.has_no_plane = !self->map;
    if (!self->map)
        show(self, NULL);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->frames, g_ptr_array_unref);
    g_clear_pointer(&job->map, dv_decision_map_unref);
    g_clear_pointer(&job->says, g_array_unref);
}

static void push(DvMapLens *self)
{
    Job job = {self, .params = self->params};
    if (self->map) {
        job.map = dv_decision_map_ref(self->map);
        job.first = self->map->n_known;
    } else {
        job.frames = dv_frames_new();
        g_ptr_array_add(job.frames, dv_frame_ref(dv_frames_get_last(self->path)));
    }
    dv_explorer_queue_push(self->shown.timeline->queue, dv_cancellable_renew(&self->asking), NULL, work,
                           finish, DV_COPY(job), job_free);
}

static void forget_path(DvMapLens *self)
{
    dv_cancellable_clear(&self->asking);
    g_clear_pointer(&self->path, g_ptr_array_unref);
    g_clear_pointer(&self->map, dv_decision_map_unref);
    self->has_ended = self->shown.has_no_plane = false;
    self->seconds = 0;
}

static void let_go(DvMapLens *self)
{
    forget_path(self);
    show(self, NULL);
}

/* Whether the path is still the one that Play would take from the timeline's `trunk`. */
static bool path_holds(const DvMapLens *self, int trunk)
{
    const DvTimeline *timeline = self->shown.timeline;
    if (!self->path || (int)self->path->len <= trunk ||
        (trunk != self->trunk && dv_timeline_will_branch(timeline)))
        return false;
    const DvAscent *own = ((const DvFrame *)self->path->pdata[trunk])->ascent;
    const DvAscent *theirs = dv_timeline_get_frame(timeline, trunk)->ascent;
    return own->seed_index == theirs->seed_index &&
           dv_step_params_equal(&self->params, &timeline->setup->params) &&
           dv_inputs_equal(own->input, theirs->input);
}

/* While a slider moves, the same seed's last map stays until the next can be shown. */
static void update(DvMapLens *self)
{
    const DvTimeline *timeline = self->shown.timeline;
    const bool is_active = dv_view_model_is_active(&self->parent);
    if (!is_active ||
        (self->shown.map && dv_decision_map_get_end(self->shown.map)->ascent->seed_index != timeline->seed))
        let_go(self);
    update_ghost(self);
    if (!is_active || self->asking || !dv_timeline_model_is_ready(self->timeline))
        return;

    const int trunk = dv_timeline_will_branch(timeline) ? timeline->position : dv_timeline_get_last(timeline);
    if (!path_holds(self, trunk)) {
        forget_path(self);
        self->path = dv_timeline_dup_frames(timeline);
        g_ptr_array_set_size(self->path, trunk + 1);
        self->trunk = trunk;
        self->params = timeline->setup->params;
    }
    if (!self->has_ended || (self->map && self->map->n_known < DV_MAP_CELLS && self->seconds < MOST_SECONDS))
        push(self);
}

const DvMapping *dv_map_lens_get(DvMapLens *self)
{
    return &self->shown;
}

static DvViewModel *make(DvTimelineModel *timeline)
{
    DvMapLens *self = g_object_new(dv_map_lens_get_type(), NULL);
    self->timeline = timeline;
    self->shown.timeline = dv_timeline_model_get(timeline);
    return &self->parent;
}

const DvLensKind dv_map_lens_kind = {"map", .make = make};

DV_DEFINE_VIEW_MODEL(DvMapLens, dv_map_lens, update, NULL, let_go)
