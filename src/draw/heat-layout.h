/* Where a heatmap's panels, bands and cells lie in a box of one size. A band is a layer, or a block of layers
 * where a model has too many to label. */
#pragma once

#include "draw/heat-strip.h"
#include "suite/suite.h"

/* A neuron of a suite. `model` is -1 for none. */
typedef struct {
    int model, neuron;
} DvNeuronId;

#define DV_NO_NEURON_ID ((DvNeuronId){-1, -1})

typedef struct {
    DvBox title, labels, cells;
    GArray *bands;       /* DvBand */
    DvHeatStrip *strips; /* Of each band */
} DvHeatPanel;

typedef struct {
    const DvSuite *suite;
    DvHeatPanel panels[DV_MAX_MODELS];
} DvHeatLayout;

/* The suite must outlive the layout. `em` is the canvas's. */
DvHeatLayout *dv_heat_layout_new(const DvSuite *suite, DvBox box, double em);
void dv_heat_layout_free(DvHeatLayout *layout);
DvNeuronId dv_heat_layout_find(const DvHeatLayout *layout, double x, double y);
/* A neuron's cell, or its slice of one that it shares. */
DvBox dv_heat_layout_get_cell(const DvHeatLayout *layout, DvNeuronId id);
const DvHeatStrip *dv_heat_layout_get_strip(const DvHeatLayout *layout, DvNeuronId id);

/* The neuron in the row above (-1) or below (+1), or `id` if there is none. */
DvNeuronId dv_heat_layout_step_row(const DvHeatLayout *layout, DvNeuronId id, int direction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvHeatLayout, dv_heat_layout_free)
