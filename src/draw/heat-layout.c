#include "draw/heat-layout.h"

/* In ems. */
#define TITLE_HEIGHT 1.9
#define LABEL_WIDTH 4.4
#define PANEL_GAP 1.6
#define LARGEST_CELL 2.6

#define SMALLEST_CELL 0.01
#define SMALL_LAYER 16 /* channels */

static double gap_for(double cell)
{
    return floor(cell / 4);
}

static double measure_height(const DvLayers *layers, int columns, double cell)
{
    int rows = 0;
    for (int i = 0; i < layers->n_layers; i++)
        rows += dv_heat_count_rows(&layers->layers[i], columns);
    return rows * cell + (layers->n_layers - 1) * gap_for(cell);
}

/* The fewest columns with which a model fits a height, or G_MAXINT if none do. */
static int count_columns(const DvLayers *layers, double cell, double height)
{
    int low = 1;
    int high = MAX(layers->n_neurons, 1);
    if (measure_height(layers, high, cell) > height)
        return G_MAXINT;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (measure_height(layers, middle, cell) > height)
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

/* Whole pixels while there are any. */
static double shrink(double cell)
{
    return cell > 1 ? cell - 1 : cell * 0.8;
}

/* Sets the width that each model needs at the largest cell that they can all share, and returns that cell. */
static double share_width(const DvSuite *suite, double width, double height, double em, double *needs)
{
    for (double cell = floor(LARGEST_CELL * em);;) {
        double total = 0;
        for (int k = 0; k < suite->n_models; k++) {
            const DvLayers *layers = suite->models[k].layers;
            needs[k] = cell * MAX(count_columns(layers, cell, height), count_least_columns(layers));
            total += needs[k];
        }
        if (total <= width || cell < SMALLEST_CELL) {
            for (int k = 0; k < suite->n_models; k++)
                needs[k] *= width / total;
            return cell;
        }
        cell = shrink(cell);
    }
}

static void lay_out_bands(DvHeatPanel *panel, const DvLayers *layers, double largest_cell)
{
    const DvBox box = panel->cells;
    for (panel->cell = MIN(largest_cell, MAX(1, floor(box.width / count_least_columns(layers) + 1e-6)));;
         panel->cell = shrink(panel->cell)) {
        panel->columns = (int)CLAMP(box.width / panel->cell, 1, G_MAXINT / 2);
        if (measure_height(layers, panel->columns, panel->cell) <= box.height || panel->cell < SMALLEST_CELL)
            break;
    }

    /* Rows are made as even as they can be without needing more of them. */
    const double height = measure_height(layers, panel->columns, panel->cell);
    panel->columns = MIN(panel->columns, count_columns(layers, panel->cell, height));
    const double spare = (box.height - height) / MAX(layers->n_layers - 1, 1);
    const double gap = gap_for(panel->cell) + CLAMP(spare, 0, panel->cell);
    panel->tops = g_new(double, layers->n_layers + 1);
    double top = box.y;
    for (int i = 0; i < layers->n_layers; i++) {
        panel->tops[i] = panel->cell >= 1 ? floor(top) : top;
        top += dv_heat_count_rows(&layers->layers[i], panel->columns) * panel->cell + gap;
    }
}

DvHeatLayout *dv_heat_layout_new(const DvSuite *suite, DvBox box, double em)
{
    DvHeatLayout *layout = g_new0(DvHeatLayout, 1);
    layout->suite = suite;

    const int n = suite->n_models;
    const double gap = MIN(PANEL_GAP * em, box.width / n / 8);
    const double label = box.width / n >= 2.5 * LABEL_WIDTH * em ? floor(LABEL_WIDTH * em) : 0;
    const double title = floor(TITLE_HEIGHT * em);
    const double height = MAX(box.height - title, 1);
    double widths[DV_MAX_MODELS];
    const double cell = share_width(suite, MAX(box.width - n * label - (n - 1) * gap, 1), height, em, widths);

    double x = box.x;
    for (int k = 0; k < n; k++) {
        DvHeatPanel *panel = &layout->panels[k];
        panel->title = (DvBox){floor(x), box.y, label + widths[k], title - 0.4 * em};
        panel->labels = (DvBox){floor(x), box.y + title, label, height};
        panel->cells = (DvBox){floor(x) + label, box.y + title, widths[k], height};
        lay_out_bands(panel, suite->models[k].layers, MAX(cell, floor(MIN(1.5 * cell, LARGEST_CELL * em))));
        x += label + widths[k] + gap;
    }
    return layout;
}

void dv_heat_layout_free(DvHeatLayout *layout)
{
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_free(layout->panels[k].tops);
    g_free(layout);
}

DvNeuronId dv_heat_layout_find(const DvHeatLayout *layout, double x, double y)
{
    for (int k = 0; k < layout->suite->n_models; k++) {
        const DvHeatPanel *panel = &layout->panels[k];
        const DvLayers *layers = layout->suite->models[k].layers;
        const double column = floor((x - panel->cells.x) / panel->cell);
        for (int i = 0; column >= 0 && column < panel->columns && i < layers->n_layers; i++) {
            const double channel = floor((y - panel->tops[i]) / panel->cell) * panel->columns + column;
            if (channel >= 0 && channel < layers->layers[i].shape.channels)
                return (DvNeuronId){k, layers->layers[i].first_neuron + (int)channel};
        }
    }
    return DV_NO_NEURON_ID;
}

DvBox dv_heat_layout_get_cell(const DvHeatLayout *layout, DvNeuronId id)
{
    const DvHeatPanel *panel = &layout->panels[id.model];
    const DvLayers *layers = layout->suite->models[id.model].layers;
    const DvLayer *layer = dv_layers_locate(layers, id.neuron);
    const div_t place = div(id.neuron - layer->first_neuron, panel->columns);
    return (DvBox){panel->cells.x + place.rem * panel->cell,
                   panel->tops[layer - layers->layers] + place.quot * panel->cell, panel->cell, panel->cell};
}

DvNeuronId dv_heat_layout_step_row(const DvHeatLayout *layout, DvNeuronId id, int direction)
{
    const int columns = layout->panels[id.model].columns;
    const DvLayers *layers = layout->suite->models[id.model].layers;
    const DvLayer *layer = dv_layers_locate(layers, id.neuron);
    const div_t place = div(id.neuron - layer->first_neuron, columns);
    int row = place.quot + direction;
    if (row < 0 || row >= dv_heat_count_rows(layer, columns)) {
        const int next = (int)(layer - layers->layers) + direction;
        if (next < 0 || next >= layers->n_layers)
            return id;
        layer = &layers->layers[next];
        row = direction > 0 ? 0 : dv_heat_count_rows(layer, columns) - 1;
    }
    return (DvNeuronId){id.model,
                        layer->first_neuron + MIN(row * columns + place.rem, layer->shape.channels - 1)};
}
