/* Reading and querying. One query is under way at a time, and all that is asked for meanwhile becomes the
 * next. */
#include "app/model/review.h"

#include "base/file.h"

DvReview *dv_review_new(DvSession *session)
{
    DvReview *self = g_new(DvReview, 1);
    *self = (DvReview){.query = DV_QUERY_ALL,
                       .marks = dv_marks_new(),
                       .place = -1,
                       .session = session,
                       .worker = dv_worker_new(),
                       .picked = g_byte_array_new()};
    return self;
}

static void stop_opening(DvReview *self)
{
    g_cancellable_cancel(self->opening);
    g_clear_object(&self->opening);
}

/* Leaves nothing to show, with the order and the grouping as they were. */
static void forget(DvReview *self)
{
    g_clear_pointer(&self->selection, dv_selection_unref);
    g_clear_pointer(&self->folder, g_free);
    g_clear_pointer(&self->damage, g_free);
    g_clear_pointer(&self->marks_failure, g_free);
    g_byte_array_set_size(self->picked, 0);
    self->query = dv_query_unfiltered(&self->query);
    self->place = -1;
    self->source++;
    self->is_new_query = true;
}

void dv_review_free(DvReview *self)
{
    stop_opening(self);
    dv_worker_free(self->worker);
    forget(self);
    dv_marks_unref(self->marks);
    g_byte_array_unref(self->picked);
    g_free(self);
}

typedef struct {
    DvReview *review;
    GCancellable *cancellable; /* Only if it opens another source */
    guint source;
    char *path; /* To read afresh, or NULL to use the catalog */
    bool explored, reads_on, is_new_query;
    DvCatalog *catalog;
    DvMarks *marks; /* NULL to load them */
    DvQuery query;

    DvSelection *selection;
    char *damage, *marks_failure;
} Job;

static bool work(void *data, GError **error)
{
    Job *job = data;
    if (job->path)
        job->catalog = dv_catalog_open(job->path, job->cancellable, error);
    if (!job->catalog || (job->reads_on && !dv_catalog_read_on(job->catalog, NULL, error)))
        return false;
    g_autoptr(GError) trouble = NULL;
    if (!job->marks)
        job->marks = dv_marks_load(job->catalog->run, &trouble);
    if (!job->marks) {
        job->marks = dv_marks_new();
        job->marks_failure = g_utf8_make_valid(trouble->message, -1);
    }
    g_autofree char *damage = dv_catalog_describe_damage(job->catalog);
    job->damage = damage ? g_utf8_make_valid(damage, -1) : NULL;
    job->selection = dv_query_run(&job->query, job->catalog, job->marks);
    return true;
}

/* The same finding stays current. If it has gone, its place goes to the next. */
static void adopt_selection(DvReview *self, Job *job)
{
    const int index = self->place >= 0 ? dv_review_get_current(self)->index : -1;
    const int fallback = job->is_new_query ? 0 : MAX(self->place, 0);
    g_clear_pointer(&self->selection, dv_selection_unref);
    self->selection = g_steal_pointer(&job->selection);
    self->edition += job->is_new_query;
    const guint known = self->picked->len;
    g_byte_array_set_size(self->picked, MAX(known, (guint)self->selection->total));
    if (self->picked->len > known)
        memset(self->picked->data + known, 0, self->picked->len - known);

    self->place = -1;
    for (guint i = 0; !job->is_new_query && index >= 0 && self->place < 0 && i < dv_review_count(self); i++)
        self->place = dv_selection_get(self->selection, i)->index == index ? (int)i : -1;
    if (self->place < 0 && dv_review_count(self) > 0) {
        self->place = MIN(fallback, (int)dv_review_count(self) - 1);
        memset(self->picked->data, 0, self->picked->len);
        dv_review_pick(self, self->place, true);
    }
    g_free(self->damage);
    self->damage = g_steal_pointer(&job->damage);
}

static void adopt_source(DvReview *self, Job *job)
{
    /* Filters that were set while it was opening are meant for it. */
    const DvQuery query = self->query;
    const bool asked = self->wants_query && self->is_new_query;
    forget(self);
    self->query = asked ? query : self->query;
    self->is_new_query = asked;
    self->folder = job->explored ? NULL : g_strdup(job->path);
    self->marks_failure = g_steal_pointer(&job->marks_failure);
    dv_marks_unref(self->marks);
    self->marks = dv_marks_ref(job->marks);

    const DvState *state = dv_session_get_state(self->session);
    if (!state->suite && !state->loading)
        dv_session_open_finding(self->session, job->catalog, NULL);
}

static void advance(DvReview *self);

static void finish(void *data, const GError *error)
{
    Job *job = data;
    DvReview *self = job->review;
    const bool wanted = job->cancellable ? job->cancellable == self->opening : job->source == self->source;
    if (!job->cancellable)
        self->busy = false;
    else if (wanted)
        g_clear_object(&self->opening);

    if (wanted && error)
        dv_session_notify(self->session, "%s", error->message);
    if (wanted && error && job->cancellable && !self->selection) {
        g_free(self->damage);
        self->damage = g_utf8_make_valid(error->message, -1);
    }
    if (wanted && !error && job->cancellable)
        adopt_source(self, job);
    if (wanted && !error)
        adopt_selection(self, job);
    advance(self);
    dv_session_emit(self->session, DV_CHANGED_REVIEW | DV_CHANGED_PICKS);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_object(&job->cancellable);
    g_clear_pointer(&job->selection, dv_selection_unref);
    g_clear_pointer(&job->catalog, dv_catalog_unref);
    g_clear_pointer(&job->marks, dv_marks_unref);
    g_free(job->path);
    g_free(job->damage);
    g_free(job->marks_failure);
    g_free(job);
}

static void push(DvReview *self, Job job)
{
    static const DvJobKind kind = {work, finish, job_free};
    job.review = self;
    job.source = self->source;
    dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
}

static void advance(DvReview *self)
{
    if (self->busy || self->opening || !self->selection ||
        !(self->wants_query || self->wants_more || self->wants_reload))
        return;
    push(self, (Job){.path = self->wants_reload ? g_strdup(dv_review_get_run(self)->folder) : NULL,
                     .reads_on = self->wants_more,
                     .is_new_query = self->is_new_query,
                     .catalog = self->wants_reload ? NULL : dv_catalog_ref(self->selection->catalog),
                     .marks = dv_marks_ref(self->marks),
                     .query = self->query});
    self->busy = true;
    self->wants_query = self->wants_more = self->wants_reload = self->is_new_query = false;
}

void dv_review_open(DvReview *self, const char *folder)
{
    const DvState *state = dv_session_get_state(self->session);
    stop_opening(self);
    if (folder || state->scratch) {
        self->opening = g_cancellable_new();
        push(self, (Job){.cancellable = g_object_ref(self->opening),
                         .path = dv_path_resolve(NULL, folder ? folder : state->scratch),
                         .explored = !folder,
                         .is_new_query = true,
                         .marks = folder ? NULL : dv_marks_ref(state->marks),
                         .query = dv_query_unfiltered(&self->query)});
    } else {
        forget(self);
    }
    dv_session_emit(self->session, DV_CHANGED_REVIEW | DV_CHANGED_PICKS);
}

void dv_review_reload(DvReview *self, const char *folder)
{
    /* A folder that is still being opened may be this one, and may already have been read. */
    self->wants_reload |= self->opening || g_strcmp0(folder, self->folder) == 0;
    if (!folder && !self->selection && !self->opening)
        dv_review_open(self, NULL);
    advance(self);
}

void dv_review_read_on(DvReview *self)
{
    self->wants_more = true;
    advance(self);
}

void dv_review_forget_explored(DvReview *self)
{
    if (self->folder || !self->selection)
        return;
    forget(self);
    dv_session_emit(self->session, DV_CHANGED_REVIEW | DV_CHANGED_PICKS);
}

static void ask_again(DvReview *self, DvChanges changes)
{
    self->wants_query = true;
    advance(self);
    dv_session_emit(self->session, changes);
}

void dv_review_set_query(DvReview *self, const DvQuery *query)
{
    self->is_new_query = true;
    self->query = *query;
    ask_again(self, DV_CHANGED_REVIEW);
}

void dv_review_follow_marks(DvReview *self)
{
    ask_again(self, DV_CHANGED_REVIEW | DV_CHANGED_PICKS);
}

bool dv_review_can_resume(const DvReview *self)
{
    const DvDescription *run = dv_review_get_run(self);
    return run && run->is_campaign && (!run->complete || self->damage);
}
