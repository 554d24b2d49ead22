#include "draw/heat-strip.h"

/* More signs than these are a pattern and no longer signs. */
#define MOST_SIGNS 130
/* A cell is at most this many times as wide as it is high. */
#define WIDEST 2.2

static int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

DvHeatStrip dv_heat_strip_fit(DvBox room, int first, int count, bool by_column, double least_cell)
{
    const int most_rows = MAX((int)(room.height / least_cell), 1);
    const int most_columns = MAX((int)(room.width / least_cell), 1);
    DvHeatStrip strip = {first, count, room.x, room.y, .rows = 1};
    strip.per_cell = divide_up(count, most_rows * most_columns);
    const int cells = divide_up(count, strip.per_cell);
    double largest = 0;
    for (int rows = 1; rows <= MIN(most_rows, cells); rows++) {
        const double side = MIN(room.height / rows, room.width / divide_up(cells, rows));
        strip.rows = side > largest ? rows : strip.rows;
        largest = MAX(largest, side);
    }
    strip.columns = divide_up(cells, strip.rows);
    strip.rows = divide_up(cells, strip.columns);
    strip.cell_height = room.height / strip.rows;
    strip.cell_width = MIN(room.width / strip.columns, WIDEST * strip.cell_height);
    strip.by_column = by_column;
    strip.has_signs = strip.per_cell == 1 && largest >= DV_SMALLEST_SIGNED_CELL && count <= MOST_SIGNS;
    return strip;
}

DvBox dv_heat_strip_get_cell(const DvHeatStrip *strip, int neuron)
{
    const div_t place =
        div((neuron - strip->first) / strip->per_cell, strip->by_column ? strip->rows : strip->columns);
    return (DvBox){strip->x + (strip->by_column ? place.quot : place.rem) * strip->cell_width,
                   strip->y + (strip->by_column ? place.rem : place.quot) * strip->cell_height,
                   strip->cell_width, strip->cell_height};
}

DvBox dv_heat_strip_get_slice(const DvHeatStrip *strip, int neuron)
{
    DvBox slice = dv_heat_strip_get_cell(strip, neuron);
    slice.width /= strip->per_cell;
    slice.x += (neuron - strip->first) % strip->per_cell * slice.width;
    return slice;
}

int dv_heat_strip_find(const DvHeatStrip *strip, double x, double y)
{
    if (!dv_box_contains(dv_heat_strip_get_box(strip), x, y))
        return -1;
    const double across = (x - strip->x) / strip->cell_width;
    const int column = MIN((int)across, strip->columns - 1);
    const int row = MIN((int)((y - strip->y) / strip->cell_height), strip->rows - 1);
    const int first =
        strip->per_cell * (strip->by_column ? column * strip->rows + row : row * strip->columns + column);
    const int within = MIN((int)((across - column) * strip->per_cell), strip->per_cell - 1);
    return first < strip->count ? strip->first + MIN(first + within, strip->count - 1) : -1;
}
