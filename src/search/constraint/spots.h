/* The spots that make up a change under `dirt`, and the fewest that make up a shortfall. */
#pragma once

#include "search/constraint/pixels.h"

typedef struct {
    int count;
    DvRect all[];
} DvSpots;

/* NULL while there are none. */
const DvSpots *dv_spots_peek(const DvAscent *ascent);
void dv_spots_add(DvAscent *ascent, DvRect spot);
void dv_spots_clear(DvAscent *ascent);

/* A spot's size, with no place yet. */
DvRect dv_spot_make(const DvSettings *settings, DvShape shape);

/* The constraint's `project`. */
double dv_spots_project(const DvStepArgs *step, DvProjection projection);
