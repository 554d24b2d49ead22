/* The Network lens: the graphs with their search and buttons, and below them the layer that is open. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvNetworkView, dv_network_view, DV, NETWORK_VIEW, GtkBox)

void dv_network_view_bind(DvNetworkView *self, DvExploreModel *model);
