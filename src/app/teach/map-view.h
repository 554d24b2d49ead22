/* The lens that shows the decision map. The pointer or the arrow keys choose a point, whose input is shown.
 */
#pragma once

#include "app/model/lenses/map-lens.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvMapView, dv_map_view, DV, MAP_VIEW, GtkDrawingArea)

void dv_map_view_bind(DvMapView *self, DvMapLens *lens);
