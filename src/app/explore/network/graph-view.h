/* The models' graphs, which pan and zoom. A click or Enter opens a layer, or folds or unfolds a block. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"
#include "teach/folds.h"

G_DECLARE_FINAL_TYPE(DvGraphView, dv_graph_view, DV, GRAPH_VIEW, GtkDrawingArea)

/* The graphs are fitted to `room`, which holds the view, so that they hold still when a layer opens below. */
void dv_graph_view_bind(DvGraphView *self, DvExploreModel *model, GtkWidget *room);

/* By steps in (above 0) or out, about the middle. 0 shows everything. */
void dv_graph_view_zoom(DvGraphView *self, int steps);
/* Where a block lies in the view, which must have been drawn. */
DvBox dv_graph_view_locate(DvGraphView *self, DvBlockId id);
