/* Where on the input each position of each node lies. A transformer keeps its tokens in a row, or in windows,
 * and this puts them back on the picture. */
#pragma once

#include "graph/graph.h"

/* A node's positions as a picture. It has no cells if they make none, as in a dense layer. */
typedef struct {
    int rows, columns;
    int *positions; /* The one in each cell, row by row. A class token has no cell */
} DvGrid;

/* As shares of the input's sides. Both are NAN for a position that lies nowhere, such as a class token. */
typedef struct {
    float x, y;
} DvSpot;

typedef struct DvPlaces DvPlaces;

DvPlaces *dv_places_new(const DvGraph *graph);
void dv_places_free(DvPlaces *places);

/* The middle of a position. A row of a product of two activations lies where that row of its left side does.
 */
DvSpot dv_places_get_spot(const DvPlaces *places, int node, int position);
const DvGrid *dv_places_get_grid(const DvPlaces *places, int node);

static inline int dv_grid_count(const DvGrid *grid)
{
    return grid->rows * grid->columns;
}

/* Copies one channel of a node's values into `map`, which has a float for each cell. */
void dv_grid_take_map(const DvGrid *grid, const float *values, int channels, int channel, float *map);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvPlaces, dv_places_free)
