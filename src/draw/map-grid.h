/* Where the positions of a feature map are drawn. A transformer's tokens lie in one row, and are drawn where
 * their patches lie in the picture, under a row for the class tokens. */
#pragma once

#include "graph/shape.h"

typedef struct {
    DvShape shape; /* In cells */
    int positions;
    int n_leading; /* Tokens that stand for no patch */
} DvMapGrid;

DvMapGrid dv_map_grid_make(DvShape map, DvShape input);
DvRect dv_map_grid_get_cell(DvMapGrid grid, int position);
/* -1 for an empty cell, and outside the grid. */
int dv_map_grid_find(DvMapGrid grid, int column, int row);
/* A value for each cell, with 0 in the empty ones. Free the result. */
float *dv_map_grid_spread(DvMapGrid grid, const float *values);
