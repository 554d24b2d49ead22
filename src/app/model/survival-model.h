/* Tests whether the finding under review survives JPEG, noise and a shift. It works only while it is active,
 * and is busy meanwhile. */
#pragma once

#include "app/model/review-model.h"

G_DECLARE_FINAL_TYPE(DvSurvivalModel, dv_survival_model, DV, SURVIVAL_MODEL, DvViewModel)

DvSurvivalModel *dv_survival_model_new(DvSetupModel *setup, DvExplorerQueue *queue, DvReviewModel *review);

/* The result for the present finding, or why there is none. NULL while it is being tested, or cannot be. */
const char *dv_survival_model_get_text(DvSurvivalModel *self);
