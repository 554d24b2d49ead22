/* The seeds of the run under review on which the models disagree unchanged. A click opens one in Explore. */
#pragma once

#include "app/model/review-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSplitSeedsView, dv_split_seeds_view, DV, SPLIT_SEEDS_VIEW, GtkBox)

/* It is visible if there are any. They have pictures if the setup's seeds are the run's. */
void dv_split_seeds_view_bind(DvSplitSeedsView *self, DvReviewModel *model, DvSetupModel *setup);
