#include "app/model/review-model.h"

#include "base/file.h"

struct _DvReviewModel {
    DvViewModel parent;
    DvOutcomesModel *outcomes;
    DvReview review;
    guint explored_edition; /* As of the last update */

    /* One query is under way at a time, and all that is asked for meanwhile becomes the next. */
    GCancellable *querying;
    bool wants_query, wants_more, wants_reload, is_new_query;

    GMutex saving;
    GAsyncQueue *unsaved; /* Saving, oldest first */
};

/* ---- Saving marks. Whichever job comes first writes all that wait, so they reach the disk in order. ---- */

typedef struct {
    DvReviewModel *model;
    DvMarks *marks;
    char *folder;
    GError *error;
} Saving;

static void write_marks(DvReviewModel *self)
{
    g_mutex_lock(&self->saving);
    for (Saving *next = g_async_queue_try_pop(self->unsaved); next;
         next = g_async_queue_try_pop(self->unsaved))
        dv_marks_save(next->marks, next->folder, &next->error);
    g_mutex_unlock(&self->saving);
}

static bool save(gpointer data, const DvRunContext *context, GError **error)
{
    write_marks(((const Saving *)data)->model);
    return true;
}

static void finish_saving(gpointer data, const GError *error)
{
    const Saving *job = data;
    if (job->error)
        dv_view_model_notify(&job->model->parent, _("%s Until then, an export keeps the marks."),
                             job->error->message);
}

static void saving_free(gpointer data)
{
    g_autofree Saving *job = data;
    dv_marks_unref(job->marks);
    g_clear_error(&job->error);
    g_free(job->folder);
}

/* ---- Reading and querying ---- */

typedef struct {
    DvReviewModel *model;
    char *path; /* To read afresh, or NULL to use the catalog */
    bool explored, reads_on, is_new_query;
    DvCatalog *catalog;
    DvMarks *marks; /* NULL to load them */
    DvQuery query;

    DvSelection *selection;
    char *damage, *marks_failure;
} Job;

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    if (job->path)
        job->catalog = dv_catalog_open(job->path, context->cancellable, error);
    if (!job->catalog || (job->reads_on && !dv_catalog_read_on(job->catalog, NULL, error)))
        return false;
    g_autoptr(GError) trouble = NULL;
    if (!job->marks) {
        write_marks(job->model);
        job->marks = dv_marks_load(job->catalog->run, &trouble);
    }
    if (!job->marks) {
        job->marks = dv_marks_new();
        job->marks_failure = g_utf8_make_valid(trouble->message, -1);
    }
    g_autofree char *damage = dv_catalog_describe_damage(job->catalog);
    job->damage = damage ? g_utf8_make_valid(damage, -1) : NULL;
    job->selection = dv_query_run(&job->query, job->catalog, job->marks);
    return true;
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->selection, dv_selection_unref);
    g_clear_pointer(&job->catalog, dv_catalog_unref);
    g_clear_pointer(&job->marks, dv_marks_unref);
    g_free(job->path);
    g_free(job->damage);
    g_free(job->marks_failure);
}

/* Leaves nothing to show, with the order and the grouping as they were. */
static void forget(DvReviewModel *self)
{
    DvReview *review = &self->review;
    dv_cancellable_clear(&self->querying);
    g_clear_pointer(&review->selection, dv_selection_unref);
    g_clear_pointer(&review->folder, g_free);
    g_clear_pointer(&review->damage, g_free);
    g_clear_pointer(&review->marks_failure, g_free);
    g_byte_array_set_size(review->picked, 0);
    review->query = dv_query_unfiltered(&review->query);
    review->place = -1;
    review->source++;
}

/* The same finding stays current. If it has gone, its place goes to the next. */
static void adopt_selection(DvReviewModel *self, Job *job)
{
    DvReview *review = &self->review;
    const int index = review->place >= 0 ? dv_review_get_current(review)->index : -1;
    const int fallback = job->is_new_query ? 0 : MAX(review->place, 0);
    g_clear_pointer(&review->selection, dv_selection_unref);
    review->selection = g_steal_pointer(&job->selection);
    review->edition += job->is_new_query;
    const guint known = review->picked->len;
    g_byte_array_set_size(review->picked, MAX(known, (guint)review->selection->total));
    if (review->picked->len > known)
        memset(review->picked->data + known, 0, review->picked->len - known);

    review->place = -1;
    for (guint i = 0; !job->is_new_query && index >= 0 && review->place < 0 && i < dv_review_count(review);
         i++)
        review->place = dv_selection_get(review->selection, i)->index == index ? (int)i : -1;
    if (review->place < 0 && dv_review_count(review) > 0) {
        review->place = MIN(fallback, (int)dv_review_count(review) - 1);
        memset(review->picked->data, 0, review->picked->len);
        dv_review_model_pick(self, review->place, true);
    }
    g_free(review->damage);
    review->damage = g_steal_pointer(&job->damage);
}

static void finish_query(gpointer data, const GError *error)
{
    Job *job = data;
    g_clear_object(&job->model->querying);
    if (dv_view_model_check(&job->model->parent, error))
        adopt_selection(job->model, job);
    dv_view_model_queue_update(&job->model->parent);
    dv_view_model_changed(&job->model->parent);
}

static void finish_opening(gpointer data, const GError *error)
{
    Job *job = data;
    DvReviewModel *self = job->model;
    DvReview *review = &self->review;
    dv_view_model_queue_update(&self->parent);
    if (error && !review->selection) {
        g_free(review->damage);
        review->damage = g_utf8_make_valid(error->message, -1);
    }
    if (!dv_view_model_check(&self->parent, error))
        return;
    /* Filters that were set while it was opening are meant for it. */
    const DvQuery query = review->query;
    forget(self);
    review->query = self->is_new_query ? query : review->query;
    review->folder = job->explored ? NULL : g_strdup(job->path);
    review->marks_failure = g_steal_pointer(&job->marks_failure);
    dv_marks_unref(review->marks);
    review->marks = dv_marks_ref(job->explored ? dv_outcomes_model_get(self->outcomes)->marks : job->marks);
    adopt_selection(self, job);
}

void dv_review_model_open(DvReviewModel *self, const char *folder)
{
    const DvExplored *explored = dv_outcomes_model_get(self->outcomes);
    self->is_new_query = false;
    if (!folder && !explored->folder) {
        forget(self);
        dv_view_model_stop(&self->parent);
        return;
    }
    const Job job = {self,
                     dv_path_resolve(NULL, folder ? folder : explored->folder),
                     .explored = !folder,
                     .is_new_query = true,
                     .marks = folder ? NULL : dv_marks_ref(explored->marks),
                     .query = dv_query_unfiltered(&self->review.query)};
    dv_view_model_start(&self->parent, work, finish_opening, DV_COPY(job), job_free);
}

void dv_review_model_refresh(DvReviewModel *self, const char *folder, bool afresh)
{
    /* A folder that is still being opened may be this one, and may already have been read. */
    if (dv_view_model_is_busy(&self->parent) || g_strcmp0(folder, self->review.folder) == 0)
        *(afresh ? &self->wants_reload : &self->wants_more) = true;
    dv_view_model_queue_update(&self->parent);
}

static void ask_again(DvReviewModel *self)
{
    self->wants_query = true;
    dv_view_model_queue_update(&self->parent);
    dv_view_model_changed(&self->parent);
}

void dv_review_model_set_query(DvReviewModel *self, const DvQuery *query)
{
    self->is_new_query = true;
    self->review.query = *query;
    ask_again(self);
}

static void update(DvReviewModel *self)
{
    const DvReview *review = &self->review;
    const guint edition = dv_outcomes_model_get(self->outcomes)->edition;
    if (edition != self->explored_edition && !review->folder) {
        if (review->selection || dv_view_model_is_busy(&self->parent))
            self->wants_reload = true;
        else
            dv_review_model_open(self, NULL);
    }
    self->explored_edition = edition;
    if (self->querying || dv_view_model_is_busy(&self->parent) || !review->selection ||
        !(self->wants_query || self->wants_more || self->wants_reload))
        return;
    const Job job = {self,
                     self->wants_reload ? g_strdup(dv_review_get_run(review)->folder) : NULL,
                     .reads_on = self->wants_more,
                     .is_new_query = self->is_new_query,
                     .catalog = self->wants_reload ? NULL : dv_catalog_ref(review->selection->catalog),
                     .marks = dv_marks_ref(review->marks),
                     .query = review->query};
    self->wants_query = self->wants_more = self->wants_reload = self->is_new_query = false;
    dv_view_model_run(&self->parent, dv_cancellable_renew(&self->querying), work, finish_query, DV_COPY(job),
                      job_free);
}

bool dv_review_can_resume(const DvReview *review)
{
    const DvDescription *run = dv_review_get_run(review);
    return run && run->is_campaign && (!run->complete || review->damage);
}

/* ---- Picking ---- */

bool dv_review_is_picked(const DvReview *review, guint place)
{
    return place < dv_review_count(review) &&
           review->picked->data[dv_selection_get(review->selection, place)->index];
}

void dv_review_model_pick(DvReviewModel *self, guint place, bool picked)
{
    if (place < dv_review_count(&self->review))
        self->review.picked->data[dv_selection_get(self->review.selection, place)->index] = picked;
}

void dv_review_model_end_picking(DvReviewModel *self, int place)
{
    DvReview *review = &self->review;
    if (dv_review_is_picked(review, place))
        review->place = place;
    for (guint i = 0; !dv_review_is_picked(review, review->place) && i < dv_review_count(review); i++)
        review->place = dv_review_is_picked(review, i) ? (int)i : review->place;
    if (review->place >= 0)
        dv_review_model_pick(self, review->place, true);
    dv_view_model_changed(&self->parent);
}

void dv_review_model_go_to(DvReviewModel *self, guint place)
{
    if (place >= dv_review_count(&self->review))
        return;
    memset(self->review.picked->data, 0, self->review.picked->len);
    dv_review_model_pick(self, place, true);
    dv_review_model_end_picking(self, (int)place);
}

guint dv_review_count_picked(const DvReview *review)
{
    guint count = 0;
    for (guint i = 0; i < dv_review_count(review); i++)
        count += dv_review_is_picked(review, i);
    return count;
}

DvSelection *dv_review_dup_picked(const DvReview *review)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < dv_review_count(review); i++)
        if (dv_review_is_picked(review, i))
            g_array_append_val(places, i);
    return dv_selection_pick(review->selection, &g_array_index(places, guint, 0), places->len);
}

/* ---- Marking ---- */

/* Marks to change, or NULL after a notice. */
static DvMarks *begin_marking(DvReviewModel *self)
{
    const DvReview *review = &self->review;
    if (review->place >= 0 && !review->marks_failure)
        return dv_marks_copy(review->marks);
    dv_view_model_notify(&self->parent, "%s",
                         review->marks_failure ? review->marks_failure : _("Choose a finding first."));
    dv_view_model_changed(&self->parent);
    return NULL;
}

static void end_marking(DvReviewModel *self, DvMarks *marks)
{
    dv_marks_unref(self->review.marks);
    self->review.marks = marks;
    if (self->review.folder) {
        Saving *job = DV_COPY((Saving){self, dv_marks_ref(marks), .folder = g_strdup(self->review.folder)});
        g_async_queue_push(self->unsaved, job);
        dv_view_model_run(&self->parent, NULL, save, finish_saving, job, saving_free);
    } else {
        dv_outcomes_model_set_marks(self->outcomes, marks);
    }
    ask_again(self);
}

/* Either may be NULL, to stay as it is. */
static bool mark_picked(DvReviewModel *self, const bool *star, const int *verdict)
{
    const DvReview *review = &self->review;
    DvMarks *marks = begin_marking(self);
    for (guint i = 0; marks && i < dv_review_count(review); i++) {
        if (!dv_review_is_picked(review, i))
            continue;
        const DvFinding *finding = dv_selection_get(review->selection, i);
        DvMark mark = dv_marks_get(review->marks, finding->id);
        mark.star = star ? *star : mark.star;
        mark.verdict = !verdict || !dv_finding_takes_verdict(finding, *verdict) ? mark.verdict
                       : *verdict == DV_OTHERS_ARE_RIGHT                        ? finding->others_say
                       : *verdict == DV_DISSENTER_IS_RIGHT                      ? finding->dissenter_says
                                                                                : *verdict;
        dv_marks_set(marks, finding->id, mark);
    }
    if (marks)
        end_marking(self, marks);
    return marks != NULL;
}

void dv_review_model_set_star(DvReviewModel *self, bool star)
{
    mark_picked(self, &star, NULL);
}

bool dv_review_model_set_verdict(DvReviewModel *self, int verdict)
{
    const DvDescription *run = dv_review_get_run(&self->review);
    const DvFinding *shown = dv_review_get_current(&self->review);
    if (shown && !dv_finding_takes_verdict(shown, verdict)) {
        dv_view_model_notify(&self->parent, _("A verdict is about the finding's own tag."));
        return false;
    }
    if (!run || (verdict >= DV_DISSENTER_IS_RIGHT && verdict < run->n_classes))
        return mark_picked(self, NULL, &verdict);
    dv_view_model_notify(&self->parent, _("There is no class %d."), verdict);
    return false;
}

void dv_review_model_set_note(DvReviewModel *self, const char *note)
{
    DvMarks *marks = begin_marking(self);
    if (!marks)
        return;
    const char *id = dv_review_get_current(&self->review)->id;
    DvMark mark = dv_marks_get(self->review.marks, id);
    mark.note = note;
    dv_marks_set(marks, id, mark);
    end_marking(self, marks);
}

/* ---- The object ---- */

DvReviewModel *dv_review_model_new(DvOutcomesModel *outcomes)
{
    DvReviewModel *self = g_object_new(dv_review_model_get_type(), NULL);
    self->outcomes = outcomes;
    self->review =
        (DvReview){.query = DV_QUERY_ALL, .marks = dv_marks_new(), .place = -1, .picked = g_byte_array_new()};
    self->unsaved = g_async_queue_new();
    g_mutex_init(&self->saving);
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(outcomes));
    return self;
}

const DvReview *dv_review_model_get(DvReviewModel *self)
{
    return &self->review;
}

static void clear(DvReviewModel *self)
{
    forget(self);
    dv_marks_unref(self->review.marks);
    g_byte_array_unref(self->review.picked);
    g_async_queue_unref(self->unsaved);
    g_mutex_clear(&self->saving);
}

DV_DEFINE_VIEW_MODEL(DvReviewModel, dv_review_model, update, NULL, clear)
