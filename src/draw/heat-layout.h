/* The inside of a heatmap's layout, which heat-layout.c works out and heatmap.c draws. */
#pragma once

#include "draw/heatmap.h"

typedef struct {
    DvBox title, labels, cells;
    double cell; /* A cell's side, its gap included. Below 1 for a model with more neurons than pixels */
    int columns;
    double *tops; /* Of each layer's band */
} DvHeatPanel;

struct DvHeatLayout {
    const DvSuite *suite;
    DvHeatPanel panels[DV_MAX_MODELS];
};

static inline int dv_heat_count_rows(const DvLayer *layer, int columns)
{
    return (layer->shape.channels + columns - 1) / columns;
}
