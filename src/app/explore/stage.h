/* The middle of the Explore page: the headline, pictures, verdicts, heatmaps, charts and inspector. It shares
 * out its room itself, since the pictures are as wide as the height allows and the inspector comes and goes.
 */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvStage, dv_stage, DV, STAGE, GtkWidget)

void dv_stage_bind(DvStage *self, DvExploreModel *model);
