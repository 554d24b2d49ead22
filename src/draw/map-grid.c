#include "draw/map-grid.h"

DvMapGrid *dv_map_grid_new(const DvGrid *grid, DvShape map)
{
    const int count = dv_shape_positions(map);
    const int placed = dv_grid_count(grid);
    const int columns = placed > 0 ? grid->columns : map.width > 1 ? map.width : count;
    const int above = (count - placed + columns - 1) / columns;
    const DvShape shape = {above + grid->rows, columns, 1};
    DvMapGrid *self = g_malloc(sizeof *self + sizeof(int) * (count + dv_shape_positions(shape)));
    *self = (DvMapGrid){shape, count, placed > 0 ? count - placed : 0};
    memset(self->indices, -1, sizeof(int) * (count + dv_shape_positions(shape)));
    for (int cell = 0; cell < placed; cell++)
        self->indices[grid->positions[cell]] = above * columns + cell;
    for (int p = 0, next = 0; p < count; p++) {
        if (self->indices[p] < 0)
            self->indices[p] = next++;
        self->indices[count + self->indices[p]] = p;
    }
    return self;
}

DvRect dv_map_grid_get_cell(const DvMapGrid *grid, int position)
{
    const div_t cell = div(grid->indices[position], grid->shape.width);
    return (DvRect){cell.rem, cell.quot, 1, 1};
}

int dv_map_grid_find(const DvMapGrid *grid, int column, int row)
{
    return dv_rect_contains(dv_shape_area(grid->shape), column, row)
               ? grid->indices[grid->n_positions + row * grid->shape.width + column]
               : -1;
}

float *dv_map_grid_spread(const DvMapGrid *grid, const float *values)
{
    float *cells = g_new0(float, dv_shape_positions(grid->shape));
    for (int p = 0; p < grid->n_positions; p++)
        cells[grid->indices[p]] = values[p];
    return cells;
}
