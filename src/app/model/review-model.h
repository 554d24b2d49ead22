/* The Findings page's model: the findings that a person is sorting through, which are a run's or Explore's.
 * It is busy while a folder is being opened. What is shown stays until the new is ready, and if that fails.
 */
#pragma once

#include "app/model/outcomes-model.h"
#include "findings/query.h"

typedef struct {
    char *folder;        /* NULL for Explore's findings */
    char *damage;        /* What the folder lacks, or NULL */
    char *marks_failure; /* Why marks.json cannot be read. It is then left alone */
    DvQuery query;
    DvSelection *selection; /* NULL while there is nothing to show */
    DvMarks *marks;         /* Newer than the selection's, for a moment after each change */
    guint source, edition;  /* They rise when the selection is of another folder, and of another query too */
    int place;              /* Of the finding whose details are shown, or -1 */
    GByteArray *picked;     /* A flag for each finding, by its index */
} DvReview;

G_DECLARE_FINAL_TYPE(DvReviewModel, dv_review_model, DV, REVIEW_MODEL, DvViewModel)

DvReviewModel *dv_review_model_new(DvOutcomesModel *outcomes);
const DvReview *dv_review_model_get(DvReviewModel *self);

/* NULL stands for Explore's findings. */
void dv_review_model_open(DvReviewModel *self, const char *folder);
/* If `folder` is the one under review, takes in what has been added to it, or reads it all `afresh`. */
void dv_review_model_refresh(DvReviewModel *self, const char *folder, bool afresh);
void dv_review_model_set_query(DvReviewModel *self, const DvQuery *query);

/* Follow a run of these with dv_review_model_end_picking(), which shows `place` if it is picked. */
void dv_review_model_pick(DvReviewModel *self, guint place, bool picked);
void dv_review_model_end_picking(DvReviewModel *self, int place);
/* Picks this one alone. */
void dv_review_model_go_to(DvReviewModel *self, guint place);

/* Stars and verdicts go to all that are picked. */
void dv_review_model_set_star(DvReviewModel *self, bool star);
/* A class, DV_NO_VERDICT or DV_NOT_FAIR, or one of these, which mean each finding's own class. */
#define DV_OTHERS_ARE_RIGHT (-3)
#define DV_DISSENTER_IS_RIGHT (-4)
bool dv_review_model_set_verdict(DvReviewModel *self, int verdict);
void dv_review_model_set_note(DvReviewModel *self, const char *note);

bool dv_review_is_picked(const DvReview *review, guint place);
guint dv_review_count_picked(const DvReview *review);
DvSelection *dv_review_dup_picked(const DvReview *review);
/* Whether it shows a campaign that has not ended, or has lost lines. */
bool dv_review_can_resume(const DvReview *review);

static inline const DvDescription *dv_review_get_run(const DvReview *review)
{
    return review->selection ? review->selection->catalog->run : NULL;
}

static inline guint dv_review_count(const DvReview *review)
{
    return review->selection ? review->selection->hits->len : 0;
}

/* NULL if there is none. */
static inline const DvFinding *dv_review_get_current(const DvReview *review)
{
    return review->place >= 0 ? dv_selection_get(review->selection, review->place) : NULL;
}
