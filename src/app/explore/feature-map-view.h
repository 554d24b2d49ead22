/* The chosen neuron's feature map beside its change since the seed, each with its key. A click on an element,
 * or the arrow keys and Enter, maximises it. */
#pragma once

#include "app/model/inspector-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvFeatureMapView, dv_feature_map_view, DV, FEATURE_MAP_VIEW, GtkDrawingArea)

void dv_feature_map_view_bind(DvFeatureMapView *self, DvInspectorModel *model, DvTimelineModel *timeline);
/* Where an element of the map is drawn. There must be a map. */
DvBox dv_feature_map_view_place(DvFeatureMapView *self, int element);
