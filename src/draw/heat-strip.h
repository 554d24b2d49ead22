/* A run of a model's neurons as a grid of cells. Where there is no room for a cell each, several share one.
 */
#pragma once

#include "draw/canvas.h"

/* Smaller cells have no room for signs, and are drawn as one image, which is many times faster. */
#define DV_SMALLEST_SIGNED_CELL 7

typedef struct {
    int first, count; /* Neurons */
    double x, y, cell_width, cell_height;
    int columns, rows;
    int per_cell;
    bool by_column; /* The neurons run down each column, so that each of several layers has a stretch */
    bool has_signs;
} DvHeatStrip;

/* The strip that makes the most of `room`, with no cell smaller than `least_cell`. */
DvHeatStrip dv_heat_strip_fit(DvBox room, int first, int count, bool by_column, double least_cell);

/* The cell that shows a neuron. */
DvBox dv_heat_strip_get_cell(const DvHeatStrip *strip, int neuron);
/* The slice of that cell in which dv_heat_strip_find() gives this neuron. */
DvBox dv_heat_strip_get_slice(const DvHeatStrip *strip, int neuron);
/* The neuron at a point, or -1. */
int dv_heat_strip_find(const DvHeatStrip *strip, double x, double y);

static inline bool dv_heat_strip_holds(const DvHeatStrip *strip, int neuron)
{
    return neuron >= strip->first && neuron - strip->first < strip->count;
}

static inline DvBox dv_heat_strip_get_box(const DvHeatStrip *strip)
{
    return (DvBox){strip->x, strip->y, strip->columns * strip->cell_width, strip->rows * strip->cell_height};
}
