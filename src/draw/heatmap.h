/* A suite's neurons: a panel for each model, a band for each layer, a cell for each neuron. */
#pragma once

#include "coverage/coverage.h"
#include "draw/canvas.h"

typedef enum {
    DV_HEAT_ACTIVATION, /* The fill is a neuron's value */
    DV_HEAT_CHANGE,     /* Its value minus that on the seed */
    DV_HEAT_COVERAGE,   /* Its highest value so far, or the share of its cells */
    DV_HEAT_UNCOVERED,  /* It stands out if nothing has covered it */
    DV_HEAT_SHARED,     /* Which of two inputs excite it: `neurons` and `seed_neurons` */
} DvHeatMode;

/* A neuron of a suite. `model` is -1 for none. */
typedef struct {
    int model, neuron;
} DvNeuronId;

#define DV_NO_NEURON_ID ((DvNeuronId){-1, -1})

typedef struct {
    const DvCoverage *coverage; /* Before this input */
    const float *neurons, *seed_neurons;
    DvCoverageRule rule;
    DvHeatMode mode;
    int pushed[DV_MAX_MODELS]; /* One neuron of each model, or -1 */
    DvNeuronId chosen, hovered;
    const DvTally *hits; /* Of this input, or NULL */
} DvHeatmap;

/* Where everything lies in a box of one size. */
typedef struct DvHeatLayout DvHeatLayout;

/* The suite must outlive the layout. `em` is the canvas's. */
DvHeatLayout *dv_heat_layout_new(const DvSuite *suite, DvBox box, double em);
void dv_heat_layout_free(DvHeatLayout *layout);
DvNeuronId dv_heat_layout_find(const DvHeatLayout *layout, double x, double y);
DvBox dv_heat_layout_get_cell(const DvHeatLayout *layout, DvNeuronId id);

/* The neuron in the row above (-1) or below (+1), or `id` if there is none. */
DvNeuronId dv_heat_layout_step_row(const DvHeatLayout *layout, DvNeuronId id, int direction);

void dv_heatmap_draw(const DvHeatmap *heatmap, const DvHeatLayout *layout, const DvCanvas *canvas);

/* The ramp and the signs, against the right edge of `box`. */
void dv_heatmap_draw_legend(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvHeatLayout, dv_heat_layout_free)
