/* Drawing on a seed. The models look at the latest state of the drawing, and the timeline is left as it is.
 */
#include "app/model/session-private.h"
#include "teach/drawings.h"

typedef struct {
    DvSession *session;
    DvExplorer *explorer;
    DvInput sketch;
    DvFrame *base, *made;
    DvSeeds *seeds; /* The explorer's, if they have grown by the drawing */
} Job;

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->made, dv_frame_unref);
    g_clear_pointer(&job->seeds, dv_seeds_unref);
    dv_frame_unref(job->base);
    dv_input_clear(&job->sketch);
    g_free(job);
}

static void push(DvSession *self, const DvJobKind *kind)
{
    const Job job = {self, self->explorer, dv_input_copy(self->state.sketch),
                     .base = dv_frame_ref(self->sketching.base)};
    dv_worker_push(self->worker, kind, g_memdup2(&job, sizeof job));
}

static bool look_work(void *data, GError **error)
{
    Job *job = data;
    job->made = dv_explorer_evaluate(job->explorer, job->sketch, job->base, error);
    return job->made != NULL;
}

static void look_finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    self->sketching.busy = false;
    if (job->base == self->sketching.base) {
        g_clear_pointer(&self->state.sketched, dv_frame_unref);
        self->state.sketched = g_steal_pointer(&job->made);
    }
    dv_session_emit(self, DV_CHANGED_LENS);
}

static void start_from(DvSession *self, const DvFrame *base)
{
    dv_input_clear(&self->state.sketch);
    self->state.sketch = dv_input_copy(dv_ascent_get_seed(base->ascent));
}

bool dv_session_follow_sketch(DvSession *self, bool wanted)
{
    static const DvJobKind kind = {look_work, look_finish, job_free};
    DvState *state = &self->state;
    const bool drops = !wanted && state->sketched;
    if (!wanted) {
        g_clear_pointer(&state->sketched, dv_frame_unref);
        self->sketching.is_stale = true;
    }
    if (!wanted || !dv_session_can_look(self))
        return drops;

    /* A drawing lasts for as long as its seed is the chosen one. */
    DvFrame *base = dv_state_get_frame(state, 0);
    const bool is_new =
        !self->sketching.base || self->sketching.base->ascent->seed_index != base->ascent->seed_index;
    if (is_new)
        start_from(self, base);
    if (base != self->sketching.base) {
        g_clear_pointer(&self->sketching.base, dv_frame_unref);
        self->sketching.base = dv_frame_ref(base);
        self->sketching.is_stale = true;
    }
    if (self->sketching.is_stale && !self->sketching.busy) {
        self->sketching.is_stale = false;
        self->sketching.busy = true;
        push(self, &kind);
    }
    return is_new;
}

static bool is_drawing(DvSession *self)
{
    if (self->state.lens != DV_LENS_DRAW)
        dv_session_set_lens(self, DV_LENS_DRAW);
    return self->state.lens == DV_LENS_DRAW && self->state.sketch.pixels;
}

void dv_session_stroke(DvSession *self, DvBrush brush, double from_x, double from_y, double to_x, double to_y)
{
    if (!is_drawing(self))
        return;
    dv_brush_stroke(brush, self->state.sketch, from_x, from_y, to_x, to_y);
    self->sketching.is_stale = true;
    dv_session_emit(self, DV_CHANGED_LENS);
}

void dv_session_reset_sketch(DvSession *self, bool blank)
{
    if (!is_drawing(self))
        return;
    start_from(self, self->sketching.base);
    if (blank)
        memset(self->state.sketch.pixels, 0, sizeof(float) * dv_shape_size(self->state.sketch.shape));
    self->sketching.is_stale = true;
    dv_session_emit(self, DV_CHANGED_LENS);
}

/* Where the drawings are the seeds already, one more leaves the findings so far as they are. */
static bool keep_work(void *data, GError **error)
{
    Job *job = data;
    const DvSeeds *before = dv_explorer_get_seeds(job->explorer);
    g_autofree char *folder = dv_drawings_dup_folder(job->sketch.shape);
    if (!dv_drawings_add(job->sketch, error))
        return false;
    g_autoptr(DvSeeds) seeds = g_strcmp0(dv_seeds_get_source(before)->path, folder) == 0
                                   ? dv_suite_open_seeds(job->base->suite, folder, NULL, NULL)
                                   : NULL;
    if (seeds && dv_seeds_count(seeds) == dv_seeds_count(before) + 1) {
        dv_explorer_set_seeds(job->explorer, seeds);
        job->seeds = g_steal_pointer(&seeds);
    }
    return true;
}

static void keep_finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    if (error)
        dv_session_notify(self, "%s", error->message);
    if (error || job->base->suite != self->state.suite)
        return;
    dv_session_set_lens(self, DV_LENS_OVERVIEW);
    if (!job->seeds) {
        g_autofree char *folder = dv_drawings_dup_folder(job->sketch.shape);
        g_signal_emit_by_name(self, "drawn", folder);
        return;
    }
    dv_seeds_unref(self->state.seeds);
    self->state.seeds = g_steal_pointer(&job->seeds);
    dv_session_begin(self, dv_seeds_count(self->state.seeds) - 1);
}

void dv_session_keep_sketch(DvSession *self)
{
    static const DvJobKind kind = {keep_work, keep_finish, job_free};
    if (is_drawing(self))
        push(self, &kind);
}
