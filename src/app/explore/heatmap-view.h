/* The heatmaps, with their modes and legend. A click or the arrow keys choose a neuron. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvHeatmapView, dv_heatmap_view, DV, HEATMAP_VIEW, GtkBox)

/* The chosen neuron is marked while `inspector` is on screen. It must outlive the view's use. */
void dv_heatmap_view_bind(DvHeatmapView *self, DvExploreModel *model, GtkWidget *inspector);
