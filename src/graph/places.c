/* A layer with a window lays its positions evenly over the input. From there each value's spot is followed
 * through the operators that move values, and a position lies at the mean of its channels' spots. */
#include "graph/places.h"

#include <math.h>

/* Spots nearer than this are in the same row or column. */
#define SAME 2e-5F

typedef struct {
    DvSpot *spots; /* Of each position, or NULL if none lies anywhere */
    DvGrid grid;
} Place;

struct DvPlaces {
    int count;
    Place of[];
};

/* The spots of a node's values, in runs that share one. */
typedef struct {
    DvSpot *spots; /* Counted with g_rc_box_acquire(), or NULL */
    int run;
} Trace;

static const DvSpot nowhere = {NAN, NAN};

static DvSpot get_spot(Trace trace, int value)
{
    return trace.spots ? trace.spots[value / trace.run] : nowhere;
}

static Trace trace_new(DvShape shape, int run)
{
    return (Trace){g_rc_box_alloc(sizeof(DvSpot) * (dv_shape_size(shape) / run)), run};
}

static Trace trace_ref(Trace trace)
{
    return (Trace){trace.spots ? g_rc_box_acquire(trace.spots) : NULL, trace.run};
}

static Trace spread_evenly(DvShape shape)
{
    const Trace trace = trace_new(shape, shape.channels);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            trace.spots[y * shape.width + x] =
                (DvSpot){((float)x + 0.5F) / (float)shape.width, ((float)y + 0.5F) / (float)shape.height};
    return trace;
}

static DvSpot find_middle(Trace trace, int first, int count)
{
    double x = 0;
    double y = 0;
    int placed = 0;
    for (int i = first / trace.run; i <= (first + count - 1) / trace.run; i++) {
        if (isnan(trace.spots[i].x))
            continue;
        x += trace.spots[i].x;
        y += trace.spots[i].y;
        placed++;
    }
    return placed > 0 ? (DvSpot){(float)(x / placed), (float)(y / placed)} : nowhere;
}

/* For an operator that mixes the channels of each position of `from`. */
static Trace mix(Trace from, int channels, DvShape shape)
{
    if (!from.spots)
        return from;
    const Trace trace = trace_new(shape, shape.channels);
    for (int p = 0; p < dv_shape_positions(shape); p++)
        trace.spots[p] = find_middle(from, p * channels, channels);
    return trace;
}

static DvSpot find_source(const DvNode *node, const Trace *inputs, int position, int value)
{
    const int channels = node->input_shape.channels;
    if (node->op == DV_OP_GATHER) {
        const int index = node->indices[value % node->n_indices];
        return index < 0 ? nowhere : get_spot(inputs[0], value / node->n_indices * channels + index);
    }
    const int channel = value - position * node->shape.channels;
    return channel < channels
               ? get_spot(inputs[0], position * channels + channel)
               : get_spot(inputs[1], position * node->other_shape.channels + channel - channels);
}

static Trace move(const DvNode *node, const Trace *inputs)
{
    const Trace trace = trace_new(node->shape, 1);
    for (int p = 0, value = 0; p < dv_shape_positions(node->shape); p++)
        for (int c = 0; c < node->shape.channels; c++, value++)
            trace.spots[value] = find_source(node, inputs, p, value);
    return trace;
}

static bool has_real_window(const DvNode *node)
{
    const DvWindow *window = &node->window;
    return dv_op_has_window(node->op) &&
           (window->y.size * window->x.size > 1 ||
            dv_shape_positions(node->shape) != dv_shape_positions(node->input_shape));
}

static Trace follow(const DvNode *node, const Trace *inputs)
{
    const bool has_spots = inputs[0].spots || inputs[1].spots;
    if (node->op == DV_OP_INPUT || has_real_window(node))
        return spread_evenly(node->shape);
    if (!has_spots || node->op == DV_OP_DENSE || node->op == DV_OP_GLOBAL_POOL || node->op == DV_OP_TO_PLANES)
        return (Trace){NULL, 1};
    if (node->op == DV_OP_GATHER || node->op == DV_OP_CONCAT)
        return move(node, inputs);
    if (node->op == DV_OP_CONV || node->op == DV_OP_MATMUL || node->op == DV_OP_REDUCE)
        return mix(inputs[0], node->input_shape.channels, node->shape);
    const DvShape shapes[] = {node->input_shape, node->other_shape};
    for (int k = 0; k < dv_op_count_inputs(node->op); k++)
        if (inputs[k].spots && dv_shape_size(shapes[k]) == dv_shape_size(node->shape))
            return trace_ref(inputs[k]);
    return (Trace){NULL, 1};
}

/* ---- Grids ---- */

/* The index of a coordinate among those that rise in `lines`, or where it belongs. */
static int find_line(const GArray *lines, float at)
{
    guint low = 0;
    for (guint high = lines->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (g_array_index(lines, float, middle) < at - SAME)
            low = middle + 1;
        else
            high = middle;
    }
    return (int)low;
}

static void add_line(GArray *lines, float at)
{
    const guint index = find_line(lines, at);
    if (index == lines->len || g_array_index(lines, float, index) > at + SAME)
        g_array_insert_val(lines, index, at);
}

/* Each cell must hold one position. Where a map has been enlarged several share a spot, and the node's own
 * rows and columns serve if they run along the input's. */
static DvGrid arrange(const DvSpot *spots, DvShape shape)
{
    const int count = dv_shape_positions(shape);
    g_autoptr(GArray) xs = g_array_new(false, false, sizeof(float));
    g_autoptr(GArray) ys = g_array_new(false, false, sizeof(float));
    int placed = 0;
    bool is_upright = true;
    for (int p = 0; p < count; p++) {
        is_upright &= fabsf(spots[p].x - spots[p % shape.width].x) <= SAME &&
                      fabsf(spots[p].y - spots[p - p % shape.width].y) <= SAME;
        if (isnan(spots[p].x))
            continue;
        add_line(xs, spots[p].x);
        add_line(ys, spots[p].y);
        placed++;
    }
    if (xs->len * ys->len <= 1 || (!is_upright && (gint64)xs->len * ys->len != placed))
        return (DvGrid){0};

    const bool is_own = (gint64)xs->len * ys->len != placed;
    const DvGrid grid = {is_own ? shape.height : (int)ys->len, is_own ? shape.width : (int)xs->len,
                         g_new0(int, placed)};
    for (int p = 0; p < count; p++)
        if (!isnan(spots[p].x))
            grid.positions[is_own ? p
                                  : find_line(ys, spots[p].y) * grid.columns + find_line(xs, spots[p].x)] = p;
    return grid;
}

static Place settle(Trace trace, DvShape shape)
{
    if (!trace.spots || dv_shape_positions(shape) == 1)
        return (Place){0};
    DvSpot *spots = g_new0(DvSpot, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++)
        spots[p] = find_middle(trace, p * shape.channels, shape.channels);
    return (Place){spots, arrange(spots, shape)};
}

DvPlaces *dv_places_new(const DvGraph *graph)
{
    DvPlaces *places = g_malloc0(sizeof(DvPlaces) + sizeof(Place) * graph->n_nodes);
    g_autofree Trace *traces = g_new0(Trace, graph->n_nodes);
    g_autofree int *readers = dv_graph_count_readers(graph);
    places->count = graph->n_nodes;
    for (int i = 0; i < graph->n_nodes; i++) {
        const DvNode *node = &graph->nodes[i];
        Trace inputs[DV_MAX_NODE_INPUTS] = {{NULL, 1}, {NULL, 1}};
        for (int k = 0; k < dv_op_count_inputs(node->op); k++)
            inputs[k] = traces[node->inputs[k]];
        traces[i] = follow(node, inputs);
        places->of[i] = settle(traces[i], node->shape);
        for (int k = 0; k < dv_op_count_inputs(node->op); k++)
            if (--readers[node->inputs[k]] == 0)
                g_clear_pointer(&traces[node->inputs[k]].spots, g_rc_box_release);
    }
    for (int i = 0; i < graph->n_nodes; i++)
        g_clear_pointer(&traces[i].spots, g_rc_box_release);
    return places;
}

void dv_places_free(DvPlaces *places)
{
    for (int i = 0; i < places->count; i++) {
        g_free(places->of[i].spots);
        g_free(places->of[i].grid.positions);
    }
    g_free(places);
}

DvSpot dv_places_get_spot(const DvPlaces *places, int node, int position)
{
    return places->of[node].spots ? places->of[node].spots[position] : nowhere;
}

const DvGrid *dv_places_get_grid(const DvPlaces *places, int node)
{
    return &places->of[node].grid;
}

void dv_grid_take_map(const DvGrid *grid, const float *values, int channels, int channel, float *map)
{
    for (int cell = 0; cell < dv_grid_count(grid); cell++)
        map[cell] = values[(gsize)grid->positions[cell] * channels + channel];
}
