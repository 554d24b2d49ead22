/* What MaXplore's objectives add to Explore. Free each result. */
#pragma once

#include "campaign/explorer.h"
#include "draw/chart.h"

/* The sum of the pushed elements against its training range, by step. */
DvChart *dv_plot_maxplore(const GPtrArray *frames, int position);

/* Layer-SNACov in the model that is pushed: of the frame's input, and of all findings so far. */
DvChart *dv_plot_layer_snac(const DvFrame *frame, const DvCoverage *so_far, DvCoverageRule rule);
