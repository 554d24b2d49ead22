/* The seeds that excite a neuron most, each over its raw value. A click, or the arrow keys and Enter, opens
 * one in Explore. */
#pragma once

#include "app/model/exciters-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvBestSeedsView, dv_best_seeds_view, DV, BEST_SEEDS_VIEW, GtkDrawingArea)

/* `best` belongs to the model. */
void dv_best_seeds_view_bind(DvBestSeedsView *self, DvViewModel *model, const DvBestSeeds *best);
