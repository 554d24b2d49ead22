/* The matrix of class pairs, and the review's other filters. */
#pragma once

#include "app/model/review-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvFilterView, dv_filter_view, DV, FILTER_VIEW, GtkBox)

void dv_filter_view_bind(DvFilterView *self, DvReviewModel *model);
