/* A suite's neurons: a panel for each model, with a band of cells for each layer or block. */
#pragma once

#include "draw/heat-cells.h"

void dv_heatmap_draw(const DvHeatmap *heatmap, const DvHeatLayout *layout, const DvCanvas *canvas);

/* The neuron that the cell at a point shows. */
DvNeuronId dv_heatmap_find(const DvHeatmap *heatmap, const DvHeatLayout *layout, double x, double y);

/* A model's sign and name, and how many of its neurons are covered. `more` follows if it fits, and may be
 * NULL. */
void dv_heatmap_draw_title(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box, int model,
                           const char *more);
