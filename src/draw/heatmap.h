/* A suite's neurons: a panel for each model, a band for each layer, a cell for each neuron. */
#pragma once

#include "coverage/coverage.h"
#include "draw/heat-layout.h"

typedef enum {
    DV_HEAT_ACTIVATION, /* The fill is a neuron's value */
    DV_HEAT_CHANGE,     /* Its value minus that on the seed */
    DV_HEAT_COVERAGE,   /* Its highest value so far, or the share of its cells */
    DV_HEAT_UNCOVERED,  /* It stands out if nothing has covered it */
    DV_HEAT_SHARED,     /* Which of two inputs excite it: `neurons` and `seed_neurons` */
} DvHeatMode;

typedef struct {
    const DvCoverage *coverage; /* Before this input */
    const float *neurons, *seed_neurons;
    DvCoverageRule rule;
    DvHeatMode mode;
    int pushed[DV_MAX_MODELS]; /* One neuron of each model, or -1 */
    DvNeuronId chosen, hovered;
    const DvTally *hits; /* Of this input, or NULL */
} DvHeatmap;

void dv_heatmap_draw(const DvHeatmap *heatmap, const DvHeatLayout *layout, const DvCanvas *canvas);

/* The ramp and the signs, against the right edge of `box`. */
void dv_heatmap_draw_legend(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box);
