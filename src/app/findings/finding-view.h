/* The review's current finding in detail, with its star, its verdict and its note. */
#pragma once

#include "app/model/survival-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvFindingView, dv_finding_view, DV, FINDING_VIEW, GtkBox)

void dv_finding_view_bind(DvFindingView *self, DvReviewModel *model, DvSurvivalModel *survival);
GtkEntry *dv_finding_view_get_note(DvFindingView *self);
void dv_finding_view_list_verdicts(DvFindingView *self);

/* Whether each of a run's classes has a digit's key. */
static inline bool dv_finding_view_takes_digits(const DvDescription *run)
{
    return run->n_classes <= 10;
}
