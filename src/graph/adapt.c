#include "graph/adapt.h"

#include <math.h>

#include "base/limits.h"

#define NAME "resize"

/* A weight below this is what rounding leaves of a filter's zero. */
#define LEAST_WEIGHT 1e-9

/* Value `i` of a scaled line is the sum over all taps of weights[i] times the value at places[i]. */
typedef struct {
    int *places;
    float *weights;
} Tap;

static void tap_clear(gpointer data)
{
    const Tap *tap = data;
    g_free(tap->places);
    g_free(tap->weights);
}

static GArray *list_taps(DvScaledAxis axis)
{
    GArray *taps = g_array_new(false, false, sizeof(Tap));
    g_autofree double *weights = g_new(double, axis.length);
    g_array_set_clear_func(taps, tap_clear);
    for (int i = 0; i < axis.count; i++) {
        int first = 0;
        guint used = 0;
        for (int k = 0, count = dv_scaled_axis_weigh(axis, i, &first, weights); k < count; k++) {
            if (fabs(weights[k]) < LEAST_WEIGHT)
                continue;
            if (used == taps->len)
                g_array_append_vals(taps, &(Tap){g_new0(int, axis.count), g_new0(float, axis.count)}, 1);
            const Tap *tap = &g_array_index(taps, Tap, used++);
            tap->places[i] = first + k;
            tap->weights[i] = (float)weights[k];
        }
    }
    return taps;
}

/* These give the new node, or −1 if they are handed that. */
static int add_node(DvGraph *graph, DvNode spec, int input, GError **error)
{
    spec.inputs[0] = input;
    return MIN(input, spec.inputs[1]) < 0 ? -1 : dv_graph_add(graph, NAME, &spec, error);
}

/* While it is scaled, a picture has the shape height × 1 × (width · channels), so that the kernels get long
 * rows. Both functions add one tap's term. */
typedef int (*AddTerm)(DvGraph *graph, int from, const Tap *tap, int count, int channels, GError **error);

static int add_across(DvGraph *graph, int from, const Tap *tap, int count, int channels, GError **error)
{
    const DvShape shape = {graph->nodes[from].shape.height, 1, count * channels};
    g_autofree int *indices = g_new(int, shape.channels);
    for (int i = 0; i < shape.channels; i++)
        indices[i] = tap->places[i / channels] * channels + i % channels;
    const DvNode gather = {DV_OP_GATHER, .shape = shape, .n_indices = shape.channels, .indices = indices};
    const int term =
        add_node(graph, (DvNode){.op = DV_OP_AFFINE}, add_node(graph, gather, from, error), error);
    for (int i = 0; term >= 0 && i < shape.channels; i++)
        graph->nodes[term].weights[i] = tap->weights[i / channels];
    return term;
}

static int add_down(DvGraph *graph, int from, const Tap *tap, int count, int channels, GError **error)
{
    const int row = graph->nodes[from].shape.channels;
    const DvShape shape = {count, 1, row};
    if (!dv_check_memory((double)sizeof(int) * count * row, error))
        return -1;
    g_autofree int *indices = g_new(int, (gsize)count *row);
    for (gsize i = 0; i < (gsize)count * row; i++)
        indices[i] = tap->places[i / row] * row + (int)(i % row);
    const DvNode gather = {DV_OP_GATHER, .shape = shape, .n_indices = dv_shape_size(shape),
                           .indices = indices};
    const int rows = add_node(graph, gather, from, error);
    const int factors =
        rows < 0 ? -1 : dv_graph_add(graph, NAME, &(DvNode){DV_OP_CONSTANT, .shape = {count, 1, 1}}, error);
    if (factors >= 0)
        memcpy(graph->nodes[factors].weights, tap->weights, sizeof(float) * count);
    return add_node(graph, (DvNode){DV_OP_COMBINE, .combine = DV_COMBINE_MULTIPLY, .inputs[1] = factors},
                    rows, error);
}

static int add_scaling(DvGraph *graph, int from, DvScaledAxis axis, AddTerm add_term, GError **error)
{
    if (from < 0 || (axis.count == axis.length && axis.extent == axis.length))
        return from;
    g_autoptr(GArray) taps = list_taps(axis);
    int sum = 0;
    for (guint t = 0; sum >= 0 && t < taps->len; t++) {
        const int term = add_term(graph, from, &g_array_index(taps, Tap, t), axis.count,
                                  graph->nodes[0].shape.channels, error);
        sum = t == 0 ? term
                     : add_node(graph, (DvNode){DV_OP_COMBINE, .combine = DV_COMBINE_ADD, .inputs[1] = term},
                                sum, error);
    }
    return sum;
}

static DvScaledAxis take_middle(int length, int count, double share, DvInterpolation interpolation)
{
    const double extent = MAX(round(share * length), 1);
    return (DvScaledAxis){length, count, (length - extent) / 2, extent, interpolation};
}

DvGraph *dv_graph_with_resize(DvGraph *taken, DvShape input, double share, DvInterpolation interpolation,
                              GError **error)
{
    g_autoptr(DvGraph) graph = taken;
    g_autoptr(DvGraph) whole = dv_graph_new(input, error);
    const DvShape own = graph->nodes[0].shape;
    g_assert(own.channels == input.channels);
    if (!whole)
        return NULL;
    const DvNode to_rows = {DV_OP_RESHAPE, .shape = {input.height, 1, input.width * input.channels}};
    int node = add_node(whole, to_rows, 0, error);
    node = add_scaling(whole, node, take_middle(input.width, own.width, share, interpolation), add_across,
                       error);
    node = add_scaling(whole, node, take_middle(input.height, own.height, share, interpolation), add_down,
                       error);
    node = add_node(whole, (DvNode){DV_OP_RESHAPE, .shape = own}, node, error);
    if (node < 0)
        return NULL;
    dv_graph_move_nodes(whole, graph);
    whole->first_norm = graph->first_norm;
    whole->first_norm.node += whole->first_norm.node > 0 ? node : 0;
    graph->first_norm = (DvNormStatistics){0};
    return g_steal_pointer(&whole);
}

bool dv_graph_drop_class(DvGraph *graph, int class, GError **error)
{
    const int output = graph->output;
    const int logits = dv_graph_get_logits(graph);
    const int count = dv_shape_size(graph->nodes[logits].shape) - 1;
    g_assert(class >= 0 && class <= count);
    g_autofree int *indices = g_new(int, count);
    for (int i = 0; i < count; i++)
        indices[i] = i + (i >= class);
    const DvNode gather = {DV_OP_GATHER, .inputs = {logits}, .shape = dv_shape_flat(count),
                           .n_indices = count, .indices = indices};
    const bool added = dv_graph_add(graph, "logits", &gather, error) >= 0;
    graph->output = output;
    return added;
}
