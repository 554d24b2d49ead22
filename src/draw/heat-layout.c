/* Small models share one size of square cell, and a band has as many rows as its layer needs. Large ones have
 * bands of one height, and a band has the cells that fit it. */
#include "draw/heat-layout.h"

/* In ems. */
#define TITLE_HEIGHT 1.9
#define TITLE_WIDTH 9.5
#define LABEL_HEIGHT 1.0
#define LABEL_WIDTH 4.4
#define LETTER_WIDTH 0.54
#define PANEL_GAP 1.6
#define LARGEST_CELL 2.6

/* In pixels. */
#define SMALLEST_SQUARE 3
#define SMALLEST_SHARED 4

#define SMALL_LAYER 16 /* channels */

/* What the panels of a layout have in common. */
typedef struct {
    double width, height; /* The first is of all their cells together */
    double line;          /* The least height of a band */
    double em;
} Room;

static int count_rows(const DvLayer *layer, int columns)
{
    return (layer->shape.channels + columns - 1) / columns;
}

/* With the gap below it. */
static double measure_band(const DvLayer *layer, int columns, double cell, const Room *room)
{
    return MAX(count_rows(layer, columns) * cell + floor(cell / 4), room->line);
}

static double measure_height(const DvLayers *layers, int columns, double cell, const Room *room)
{
    double height = 0;
    for (int i = 0; i < layers->n_layers; i++)
        height += measure_band(&layers->layers[i], columns, cell, room);
    return height - floor(cell / 4);
}

/* The fewest columns with which a model fits a height, or G_MAXINT if none do. */
static int count_columns(const DvLayers *layers, double cell, double height, const Room *room)
{
    int low = 1;
    int high = MAX(layers->n_neurons, 1);
    if (measure_height(layers, high, cell, room) > height)
        return G_MAXINT;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (measure_height(layers, middle, cell, room) > height)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The columns that keep each of a model's small layers in one row. */
static int count_least_columns(const DvLayers *layers)
{
    int least = 1;
    for (int i = 0; i < layers->n_layers; i++)
        if (layers->layers[i].shape.channels <= SMALL_LAYER)
            least = MAX(least, layers->layers[i].shape.channels);
    return least;
}

/* Sets the width that each model needs at the largest square that they can all share, and returns its side,
 * or 0 if there is none. */
static int share_width(const DvSuite *suite, const Room *room, double *needs)
{
    const double least = MIN(TITLE_WIDTH * room->em, 0.75 * room->width / suite->n_models);
    for (int cell = (int)(LARGEST_CELL * room->em); cell >= SMALLEST_SQUARE; cell--) {
        double total = 0;
        for (int k = 0; k < suite->n_models; k++) {
            const DvLayers *layers = suite->models[k].layers;
            const double columns =
                MAX(count_columns(layers, cell, room->height, room), count_least_columns(layers));
            needs[k] = MAX(cell * columns, least);
            total += needs[k];
        }
        for (int k = 0; total <= room->width && k < suite->n_models; k++)
            needs[k] *= room->width / total;
        if (total <= room->width)
            return cell;
    }
    return 0;
}

/* `shared` is a side that is known to fit. */
static void lay_out_squares(DvHeatPanel *panel, const DvLayers *layers, int shared, const Room *room)
{
    const DvBox box = panel->cells;
    double cell =
        floor(MIN(MIN(1.5 * shared, LARGEST_CELL * room->em), box.width / count_least_columns(layers)));
    cell = MAX(cell, shared);
    while (cell > shared && measure_height(layers, (int)(box.width / cell), cell, room) > box.height)
        cell--;

    /* Rows are made as even as they can be without needing more of them. */
    const double height = measure_height(layers, (int)(box.width / cell), cell, room);
    const int columns = MIN(MAX(count_columns(layers, cell, height, room), count_least_columns(layers)),
                            (int)(box.width / cell));
    const double spare = CLAMP((box.height - height) / MAX(layers->n_layers - 1, 1), 0, cell);
    double top = box.y;
    for (int i = 0; i < layers->n_layers; i++) {
        const DvLayer *layer = &layers->layers[i];
        const int rows = count_rows(layer, columns);
        const double drop = MAX(0, (room->line - floor(cell / 4) - rows * cell) / 2);
        panel->strips[i] = (DvHeatStrip){layer->first_neuron,
                                         layer->shape.channels,
                                         box.x,
                                         floor(top + drop),
                                         cell,
                                         cell,
                                         columns,
                                         rows,
                                         1,
                                         .has_signs = cell >= DV_SMALLEST_SIGNED_CELL};
        top += measure_band(layer, columns, cell, room) + spare;
    }
}

static void lay_out_strips(DvHeatPanel *panel, const DvLayers *layers, const Room *room)
{
    const DvBox box = panel->cells;
    const double pitch = MIN(box.height / MAX(panel->bands->len, 1), 1.4 * LARGEST_CELL * room->em);
    const double height = MAX(floor(pitch - CLAMP(pitch / 6, 2, 5)), 1);
    for (guint i = 0; i < panel->bands->len; i++) {
        const DvBand *band = &g_array_index(panel->bands, DvBand, i);
        const int first = layers->layers[band->first_layer].first_neuron;
        const DvLayer *last = &layers->layers[band->first_layer + band->n_layers - 1];
        panel->strips[i] = dv_heat_strip_fit(
            (DvBox){box.x, floor(box.y + i * pitch), MAX(floor(box.width), 1), height}, first,
            last->first_neuron + last->shape.channels - first, band->n_layers > 1, SMALLEST_SHARED);
    }
}

/* The room for a panel's labels, if it is about that wide. */
static double measure_labels(const DvHeatPanel *panel, double width, double em)
{
    glong longest = 0;
    for (guint i = 0; i < panel->bands->len; i++)
        longest = MAX(longest, g_utf8_strlen(g_array_index(panel->bands, DvBand, i).name, -1));
    const double wanted = MAX(LABEL_WIDTH, LETTER_WIDTH * (double)longest + 0.6) * em;
    return width >= 2.5 * LABEL_WIDTH * em ? floor(MIN(wanted, 0.45 * width)) : 0;
}

DvHeatLayout *dv_heat_layout_new(const DvSuite *suite, DvBox box, double em)
{
    DvHeatLayout *layout = g_new0(DvHeatLayout, 1);
    layout->suite = suite;

    const int n = suite->n_models;
    const double gap = MIN(PANEL_GAP * em, box.width / n / 8);
    const double title = floor(TITLE_HEIGHT * em);
    Room room = {box.width - (n - 1) * gap, MAX(box.height - title, 1), MAX(round(LABEL_HEIGHT * em), 1), em};
    bool is_folded = false;
    for (int k = 0; k < n; k++) {
        DvHeatPanel *panel = &layout->panels[k];
        panel->bands =
            dv_block_tree_list_bands(dv_suite_get_blocks(suite, k), (int)(room.height / room.line));
        panel->strips = g_new0(DvHeatStrip, panel->bands->len + 1);
        panel->labels.width = measure_labels(panel, box.width / n, em);
        room.width -= panel->labels.width;
        is_folded |= (int)panel->bands->len < suite->models[k].layers->n_layers;
    }

    double widths[DV_MAX_MODELS];
    const int square = is_folded ? 0 : share_width(suite, &room, widths);
    double x = box.x;
    for (int k = 0; k < n; k++) {
        DvHeatPanel *panel = &layout->panels[k];
        const double label = panel->labels.width;
        const double width = square > 0 ? widths[k] : room.width / n;
        panel->title = (DvBox){floor(x), box.y, label + width, title - 0.4 * em};
        panel->labels = (DvBox){floor(x), box.y + title, label, room.height};
        panel->cells = (DvBox){floor(x) + label, box.y + title, width, room.height};
        if (square > 0)
            lay_out_squares(panel, suite->models[k].layers, square, &room);
        else
            lay_out_strips(panel, suite->models[k].layers, &room);
        x += label + width + gap;
    }
    return layout;
}

void dv_heat_layout_free(DvHeatLayout *layout)
{
    for (int k = 0; k < DV_MAX_MODELS; k++) {
        g_clear_pointer(&layout->panels[k].bands, g_array_unref);
        g_free(layout->panels[k].strips);
    }
    g_free(layout);
}

DvNeuronId dv_heat_layout_find(const DvHeatLayout *layout, double x, double y)
{
    for (int k = 0; k < layout->suite->n_models; k++) {
        for (guint i = 0; i < layout->panels[k].bands->len; i++) {
            const int neuron = dv_heat_strip_find(&layout->panels[k].strips[i], x, y);
            if (neuron >= 0)
                return (DvNeuronId){k, neuron};
        }
    }
    return DV_NO_NEURON_ID;
}

const DvHeatStrip *dv_heat_layout_get_strip(const DvHeatLayout *layout, DvNeuronId id)
{
    const DvHeatStrip *strip = layout->panels[id.model].strips;
    while (!dv_heat_strip_holds(strip, id.neuron))
        strip++;
    return strip;
}

DvBox dv_heat_layout_get_cell(const DvHeatLayout *layout, DvNeuronId id)
{
    return dv_heat_strip_get_slice(dv_heat_layout_get_strip(layout, id), id.neuron);
}

/* The neuron of a row that is nearest to `x`, or the strip's last if the row ends before that. */
static int find_in_row(const DvHeatStrip *strip, double x, int row)
{
    const double right = strip->x + strip->columns * strip->cell_width - 1e-6;
    const int found = dv_heat_strip_find(strip, MIN(x, right), strip->y + (row + 0.5) * strip->cell_height);
    return found >= 0 ? found : strip->first + strip->count - 1;
}

DvNeuronId dv_heat_layout_step_row(const DvHeatLayout *layout, DvNeuronId id, int direction)
{
    const DvHeatPanel *panel = &layout->panels[id.model];
    const DvHeatStrip *strip = dv_heat_layout_get_strip(layout, id);
    const DvBox from = dv_heat_strip_get_slice(strip, id.neuron);
    const double x = from.x + from.width / 2;
    const int row = (int)lround((from.y - strip->y) / strip->cell_height) + direction;
    if (row >= 0 && row < strip->rows && find_in_row(strip, x, row) != id.neuron)
        return (DvNeuronId){id.model, find_in_row(strip, x, row)};
    const int next = (int)(strip - panel->strips) + direction;
    if (next < 0 || next >= (int)panel->bands->len)
        return id;
    strip += direction;
    return (DvNeuronId){id.model, find_in_row(strip, x, direction > 0 ? 0 : strip->rows - 1)};
}
