#include "graph/heads.h"

#include <math.h>

/* The node that has a position for each key of each row: the keys themselves, or the values. Or 0. */
static int find_keys(const DvGraph *graph, DvAttentionNodes nodes)
{
    const DvNode *scores = &graph->nodes[nodes.scores];
    const DvNode *mixed = &graph->nodes[nodes.mixed];
    const int keys = scores->reversed ? scores->inputs[1] : mixed->reversed ? 0 : mixed->inputs[1];
    const DvShape shape = graph->nodes[keys].shape;
    return shape.height == scores->shape.height && shape.width == scores->shape.channels ? keys : 0;
}

/* Which of `count` cells, `stride` apart, lies nearest to a spot along the way that they run. */
static int find_nearest(const DvPlaces *places, int node, int count, int stride, DvSpot spot, bool across)
{
    int nearest = 0;
    float least = INFINITY;
    for (int i = 0; i < count; i++) {
        const DvSpot own =
            dv_places_get_spot(places, node, dv_places_get_grid(places, node)->positions[i * stride]);
        const float distance = across ? fabsf(own.x - spot.x) : fabsf(own.y - spot.y);
        nearest = distance < least ? i : nearest;
        least = MIN(distance, least);
    }
    return nearest;
}

/* The cell of each of a node's positions in the grid of the node `gridded`. */
static int *dup_cells(const DvGraph *graph, const DvPlaces *places, int node, int gridded)
{
    const DvGrid *grid = dv_places_get_grid(places, gridded);
    const int count = dv_shape_positions(graph->nodes[node].shape);
    int *cells = g_new0(int, count);
    for (int p = 0; p < count; p++) {
        const DvSpot spot = dv_places_get_spot(places, node, p);
        cells[p] = isnan(spot.x) ? -1
                                 : find_nearest(places, gridded, grid->rows, grid->columns, spot, false) *
                                           grid->columns +
                                       find_nearest(places, gridded, grid->columns, 1, spot, true);
    }
    return cells;
}

/* The rows of one window have the same keys, and are its heads in turn. False if a row's lie nowhere. */
static bool number_heads(DvHeads *heads)
{
    g_autofree int *seen = g_new0(int, (gsize)heads->rows * heads->columns);
    for (int row = 0; row < heads->shape.height; row++) {
        int cell = -1;
        for (int key = 0; key < heads->shape.channels; key++)
            cell = MAX(cell, heads->key_cells[row * heads->shape.channels + key]);
        if (cell < 0)
            return false;
        heads->heads[row] = seen[cell]++;
        heads->n_heads = MAX(heads->n_heads, seen[cell]);
    }
    return true;
}

DvHeads *dv_heads_new(const DvGraph *graph, const DvPlaces *places, DvAttentionNodes nodes)
{
    const int keys = find_keys(graph, nodes);
    int gridded = keys;
    while (gridded > 0 && dv_grid_count(dv_places_get_grid(places, gridded)) == 0)
        gridded = graph->nodes[gridded].inputs[0];
    const DvShape shape = graph->nodes[nodes.scores].shape;
    if (gridded == 0 || graph->nodes[nodes.weights].shape.channels != shape.channels)
        return NULL;

    const DvGrid *grid = dv_places_get_grid(places, gridded);
    g_autoptr(DvHeads) heads = g_new(DvHeads, 1);
    *heads = (DvHeads){shape,
                       0,
                       grid->rows,
                       grid->columns,
                       -1,
                       g_new0(int, shape.height),
                       dup_cells(graph, places, nodes.scores, gridded),
                       dup_cells(graph, places, keys, gridded)};
    if (!number_heads(heads))
        return NULL;

    /* In a window, a query that lies nowhere is only padding. */
    for (int query = shape.width - 1; heads->n_heads == shape.height && query >= 0; query--)
        heads->class_token = heads->query_cells[query] < 0 ? query : heads->class_token;
    return g_steal_pointer(&heads);
}

void dv_heads_free(DvHeads *heads)
{
    g_free(heads->heads);
    g_free(heads->query_cells);
    g_free(heads->key_cells);
    g_free(heads);
}

static bool is_asked(const DvHeads *heads, int position, int query)
{
    if (query != DV_USUAL_QUERY)
        return heads->query_cells[position] == query;
    return heads->class_token >= 0 ? position % heads->shape.width == heads->class_token
                                   : heads->query_cells[position] >= 0;
}

float *dv_heads_dup_gazes(const DvHeads *heads, const float *weights, int query)
{
    const DvShape shape = heads->shape;
    const gsize cells = (gsize)heads->rows * heads->columns;
    float *gazes = g_new0(float, heads->n_heads *cells);
    g_autofree int *asked = g_new0(int, heads->n_heads);
    for (int position = 0; position < dv_shape_positions(shape); position++) {
        if (!is_asked(heads, position, query))
            continue;
        const int row = position / shape.width;
        const int *key_cells = heads->key_cells + (gsize)row * shape.channels;
        float *gaze = gazes + heads->heads[row] * cells;
        asked[heads->heads[row]]++;
        for (int key = 0; key < shape.channels; key++)
            if (key_cells[key] >= 0)
                gaze[key_cells[key]] += weights[(gsize)position * shape.channels + key];
    }
    for (gsize i = 0; i < heads->n_heads * cells; i++)
        gazes[i] /= (float)MAX(asked[i / cells], 1);
    return gazes;
}
