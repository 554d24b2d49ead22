/* What a heatmap shows, and the colours and signs of its cells. */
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

/* The value at the end of the ramp. It depends on the seed alone, so it holds still during an ascent. */
double dv_heatmap_find_reach(const DvHeatmap *heatmap);

/* A cell that several neurons share shows the strongest if this holds, and else their mean. */
static inline bool dv_heatmap_shows_strongest(const DvHeatmap *heatmap)
{
    return heatmap->mode <= DV_HEAT_CHANGE;
}

void dv_heatmap_draw_strip(const DvHeatmap *heatmap, const DvCanvas *canvas, int model,
                           const DvHeatStrip *strip, double reach);
/* The cross-hair and the outlines of those of its neurons that are pushed, hovered or chosen. */
void dv_heatmap_mark_strip(const DvHeatmap *heatmap, const DvCanvas *canvas, int model,
                           const DvHeatStrip *strip);

/* The neuron that is shown by the cell which holds `id`. */
DvNeuronId dv_heatmap_pick(const DvHeatmap *heatmap, const DvHeatStrip *strip, DvNeuronId id);

/* How many neurons, or cells of a criterion, this input is the first to cover in a model. */
double dv_heatmap_count_new(const DvHeatmap *heatmap, int model);

/* The ramp and the signs, against the right edge of `box`. */
void dv_heatmap_draw_legend(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box);
