/* The layer that is open in the Network lens. A click or Enter on one of its maps inspects that neuron. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvLayerView, dv_layer_view, DV, LAYER_VIEW, GtkBox)

/* It is visible while a layer is open. */
void dv_layer_view_bind(DvLayerView *self, DvExploreModel *model);

/* Makes the maps larger by steps (above 0) or smaller. 0 fits them again. */
void dv_layer_view_zoom(DvLayerView *self, int steps);
/* Where a tile lies among the maps, which must have been read. */
DvBox dv_layer_view_locate(DvLayerView *self, int place);
