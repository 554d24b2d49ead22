/* The choice of what neurons are coloured by, and the key to those colours. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvHeatBar, dv_heat_bar, DV, HEAT_BAR, GtkBox)

void dv_heat_bar_bind(DvHeatBar *self, DvExploreModel *model);
