#include "draw/map-grid.h"

#include <math.h>

/* A class token and four registers. */
#define MOST_LEADING 5

DvMapGrid dv_map_grid_make(DvShape map, DvShape input)
{
    const int positions = dv_shape_positions(map);
    const int side = (int)sqrt(positions);
    const int leading = positions - side * side;
    const bool holds_patches = MIN(map.width, map.height) == 1 && input.width == input.height && side > 1 &&
                               input.width % side == 0 && leading <= MIN(side, MOST_LEADING) &&
                               positions != input.width;
    if (!holds_patches)
        return (DvMapGrid){.shape = map, .positions = positions};
    return (DvMapGrid){
        {.height = side + (leading > 0), .width = side, .channels = map.channels}, positions, leading};
}

static int count_empty(DvMapGrid grid)
{
    return dv_shape_positions(grid.shape) - grid.positions;
}

DvRect dv_map_grid_get_cell(DvMapGrid grid, int position)
{
    const int cell = position < grid.n_leading ? position : position + count_empty(grid);
    return (DvRect){cell % grid.shape.width, cell / grid.shape.width, 1, 1};
}

int dv_map_grid_find(DvMapGrid grid, int column, int row)
{
    if (column < 0 || column >= grid.shape.width || row < 0 || row >= grid.shape.height)
        return -1;
    const int cell = row * grid.shape.width + column;
    const int position = cell - count_empty(grid);
    return cell < grid.n_leading ? cell : position < grid.n_leading ? -1 : position;
}

float *dv_map_grid_spread(DvMapGrid grid, const float *values)
{
    float *cells = g_new0(float, dv_shape_positions(grid.shape));
    for (int p = 0; p < grid.positions; p++) {
        const DvRect cell = dv_map_grid_get_cell(grid, p);
        cells[cell.y * grid.shape.width + cell.x] = values[p];
    }
    return cells;
}
