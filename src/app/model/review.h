/* The findings that a person is sorting through: a run's, or Explore's. A worker reads and queries them.
 * Views read the fields, and hear DV_CHANGED_REVIEW and DV_CHANGED_PICKS. */
#pragma once

#include "app/model/session.h"
#include "findings/query.h"

struct DvReview {
    char *folder; /* NULL for Explore's findings */
    char *damage; /* What the folder lacks, or NULL */
    DvQuery query;
    DvSelection *selection; /* NULL while there is nothing to show */
    DvMarks *marks;         /* Newer than the selection's, for a moment after each change */
    guint source, edition;  /* They rise when the selection is of another folder, and of another query too */
    int place;              /* Of the finding whose details are shown, or -1 */
    GCancellable *opening;  /* NULL unless a folder is being opened */

    DvSession *session;
    DvWorker *worker;
    GByteArray *picked;  /* A flag for each finding, by its index */
    char *marks_failure; /* Why marks.json cannot be read. It is then left alone */
    bool busy, wants_query, wants_more, wants_reload, is_new_query;
};

DvReview *dv_review_new(DvSession *session);
/* Marks that are being saved are finished. */
void dv_review_free(DvReview *self);

/* ---- The source. What is shown stays until the new is ready, and if that fails. ---- */

/* NULL stands for Explore's findings. */
void dv_review_open(DvReview *self, const char *folder);
/* Reads `folder` afresh if it is the one under review. */
void dv_review_reload(DvReview *self, const char *folder);
/* Takes in the findings that have been added. */
void dv_review_read_on(DvReview *self);
/* For when Explore has started afresh. */
void dv_review_forget_explored(DvReview *self);
void dv_review_set_query(DvReview *self, const DvQuery *query);
/* Answers the same query again, once the marks have changed. */
void dv_review_follow_marks(DvReview *self);
/* Whether it shows a campaign that has not ended, or has lost lines. */
bool dv_review_can_resume(const DvReview *self);

static inline const DvDescription *dv_review_get_run(const DvReview *self)
{
    return self->selection ? self->selection->catalog->run : NULL;
}

static inline guint dv_review_count(const DvReview *self)
{
    return self->selection ? self->selection->hits->len : 0;
}

/* NULL if there is none. */
static inline const DvFinding *dv_review_get_current(const DvReview *self)
{
    return self->place >= 0 ? dv_selection_get(self->selection, self->place) : NULL;
}

/* ---- Picking and marking: review-marks.c ---- */

bool dv_review_is_picked(const DvReview *self, guint place);
/* Follow a run of these with dv_review_end_picking(), which shows `place` if it is picked. */
void dv_review_pick(DvReview *self, guint place, bool picked);
void dv_review_end_picking(DvReview *self, int place);
/* Picks this one alone. */
void dv_review_go_to(DvReview *self, guint place);
guint dv_review_count_picked(const DvReview *self);
DvSelection *dv_review_dup_picked(const DvReview *self);

/* Stars and verdicts go to all that are picked. */
void dv_review_set_star(DvReview *self, bool star);
/* A class, DV_NO_VERDICT or DV_NOT_FAIR, or one of these, which mean each finding's own class. */
#define DV_OTHERS_ARE_RIGHT (-3)
#define DV_DISSENTER_IS_RIGHT (-4)
bool dv_review_set_verdict(DvReview *self, int verdict);
void dv_review_set_note(DvReview *self, const char *note);
