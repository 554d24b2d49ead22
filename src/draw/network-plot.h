/* A suite's models as graphs, with their neurons' colours at one frame. */
#pragma once

#include "campaign/explorer.h"
#include "draw/heatmap.h"
#include "draw/network-layout.h"

typedef struct {
    const DvNetworkLayout *layout;
    const DvFrame *frame;
    DvHeatmap heatmap;
    double scale, x, y; /* Pixels to the em, and where the layout's corner lies */
    DvBlockId cursor, hovered, opened;
} DvNetworkPlot;

/* Draws what lies within `view`. */
void dv_network_plot_draw(const DvNetworkPlot *plot, const DvCanvas *canvas, DvBox view);

/* "56×56×256". Free the result. */
char *dv_block_name_shape(const DvSuite *suite, DvBlockId id);
/* "conv 3×3, relu", or "13 layers". Free the result. */
char *dv_block_name_kind(const DvSuite *suite, DvBlockId id);
/* Those two, and its neurons and weights. Free the result. */
char *dv_block_describe(const DvSuite *suite, DvBlockId id);
