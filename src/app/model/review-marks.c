/* Which findings are picked, and what a person says about them. */
#include "app/model/review.h"

bool dv_review_is_picked(const DvReview *self, guint place)
{
    return place < dv_review_count(self) &&
           self->picked->data[dv_selection_get(self->selection, place)->index];
}

void dv_review_pick(DvReview *self, guint place, bool picked)
{
    if (place < dv_review_count(self))
        self->picked->data[dv_selection_get(self->selection, place)->index] = picked;
}

void dv_review_end_picking(DvReview *self, int place)
{
    if (dv_review_is_picked(self, place))
        self->place = place;
    for (guint i = 0; !dv_review_is_picked(self, self->place) && i < dv_review_count(self); i++)
        self->place = dv_review_is_picked(self, i) ? (int)i : self->place;
    if (self->place >= 0)
        dv_review_pick(self, self->place, true);
    dv_session_emit(self->session, DV_CHANGED_PICKS);
}

void dv_review_go_to(DvReview *self, guint place)
{
    if (place >= dv_review_count(self))
        return;
    memset(self->picked->data, 0, self->picked->len);
    dv_review_pick(self, place, true);
    dv_review_end_picking(self, (int)place);
}

guint dv_review_count_picked(const DvReview *self)
{
    guint count = 0;
    for (guint i = 0; i < dv_review_count(self); i++)
        count += dv_review_is_picked(self, i);
    return count;
}

DvSelection *dv_review_dup_picked(const DvReview *self)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < dv_review_count(self); i++)
        if (dv_review_is_picked(self, i))
            g_array_append_val(places, i);
    return dv_selection_pick(self->selection, &g_array_index(places, guint, 0), places->len);
}

typedef struct {
    DvSession *session;
    DvMarks *marks;
    char *folder;
} SaveJob;

static bool save_work(void *data, GError **error)
{
    const SaveJob *job = data;
    return dv_marks_save(job->marks, job->folder, error);
}

static void save_finish(void *data, const GError *error)
{
    const SaveJob *job = data;
    if (error)
        dv_session_notify(job->session, _("%s Until then, an export keeps the marks."), error->message);
}

static void save_free(void *data)
{
    SaveJob *job = data;
    dv_marks_unref(job->marks);
    g_free(job->folder);
    g_free(job);
}

/* Marks to change, or NULL with a notice. */
static DvMarks *begin_marking(DvReview *self)
{
    if (self->place >= 0 && !self->marks_failure)
        return dv_marks_copy(self->marks);
    dv_session_notify(self->session, "%s",
                      self->marks_failure ? self->marks_failure : _("Choose a finding first."));
    dv_session_emit(self->session, DV_CHANGED_PICKS);
    return NULL;
}

static void end_marking(DvReview *self, DvMarks *marks)
{
    static const DvJobKind kind = {save_work, save_finish, save_free};
    dv_marks_unref(self->marks);
    self->marks = marks;
    if (self->folder) {
        SaveJob *job = g_new(SaveJob, 1);
        *job = (SaveJob){self->session, dv_marks_ref(marks), g_strdup(self->folder)};
        dv_worker_push(self->worker, &kind, job);
    } else {
        dv_session_set_marks(self->session, marks);
    }
    dv_review_follow_marks(self);
}

/* Either may be NULL, to stay as it is. */
static bool mark_picked(DvReview *self, const bool *star, const int *verdict)
{
    DvMarks *marks = begin_marking(self);
    for (guint i = 0; marks && i < dv_review_count(self); i++) {
        if (!dv_review_is_picked(self, i))
            continue;
        const DvFinding *finding = dv_selection_get(self->selection, i);
        DvMark mark = dv_marks_get(self->marks, finding->id);
        mark.star = star ? *star : mark.star;
        mark.verdict = !verdict                            ? mark.verdict
                       : *verdict == DV_OTHERS_ARE_RIGHT   ? finding->others_say
                       : *verdict == DV_DISSENTER_IS_RIGHT ? finding->dissenter_says
                                                           : *verdict;
        dv_marks_set(marks, finding->id, mark);
    }
    if (marks)
        end_marking(self, marks);
    return marks != NULL;
}

void dv_review_set_star(DvReview *self, bool star)
{
    mark_picked(self, &star, NULL);
}

bool dv_review_set_verdict(DvReview *self, int verdict)
{
    if (!self->selection ||
        (verdict >= DV_DISSENTER_IS_RIGHT && verdict < dv_review_get_run(self)->n_classes))
        return mark_picked(self, NULL, &verdict);
    dv_session_notify(self->session, _("There is no class %d."), verdict);
    return false;
}

void dv_review_set_note(DvReview *self, const char *note)
{
    DvMarks *marks = begin_marking(self);
    if (!marks)
        return;
    DvMark mark = dv_marks_get(self->marks, dv_review_get_current(self)->id);
    mark.note = note;
    dv_marks_set(marks, dv_review_get_current(self)->id, mark);
    end_marking(self, marks);
}
