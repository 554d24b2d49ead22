/* Where the positions of a feature map are drawn. A transformer's tokens are drawn where their patches lie in
 * the picture, under a row for those that stand for no patch. */
#pragma once

#include "graph/places.h"

/* One block, which g_free() frees. */
typedef struct {
    DvShape shape; /* In cells */
    int n_positions;
    int n_leading; /* Positions that lie nowhere, such as a class token */
    int indices[]; /* The cell of each position, and then the position in each cell or -1 */
} DvMapGrid;

/* A map whose `grid` has no cells keeps its own rows and columns, and a single column lies on its side. */
DvMapGrid *dv_map_grid_new(const DvGrid *grid, DvShape map);
DvRect dv_map_grid_get_cell(const DvMapGrid *grid, int position);
/* -1 for an empty cell, and outside the grid. */
int dv_map_grid_find(const DvMapGrid *grid, int column, int row);
/* A value for each cell, with 0 in the empty ones. Free the result. */
float *dv_map_grid_spread(const DvMapGrid *grid, const float *values);
