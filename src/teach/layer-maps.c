#include "teach/layer-maps.h"

#include "base/shared.h"
#include "base/text.h"

/* The reach is judged from about so many values. With fewer than a tenth of them, it takes in all. */
#define SAMPLES 20000

struct DvAttentionWeights {
    DvHeads *heads;
    float *values;
};

static void weights_clear(gpointer data)
{
    DvAttentionWeights *weights = data;
    dv_heads_free(weights->heads);
    g_free(weights->values);
}

static void maps_clear(DvLayerMaps *maps)
{
    g_free(maps->values);
    g_free(maps->peaks);
    g_free(maps->order);
    if (maps->weights)
        g_atomic_rc_box_release_full(maps->weights, weights_clear);
}

DV_DEFINE_SHARED(DvLayerMaps, layer_maps, maps_clear)

static gsize count_values(const DvLayerMaps *maps)
{
    return (gsize)maps->count * maps->rows * maps->columns;
}

static int compare_floats(gconstpointer a, gconstpointer b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Zeros are left out, since most values after a ReLU are. The stride is prime to any likely side. */
static double find_reach(const DvLayerMaps *maps, float largest)
{
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(float));
    const gsize count = count_values(maps);
    const gsize stride = count > SAMPLES ? g_spaced_primes_closest(count / SAMPLES) : 1;
    for (gsize i = 0; i < count; i += stride)
        if (maps->values[i] != 0 && isfinite(maps->values[i]))
            g_array_append_vals(sizes, &(float){fabsf(maps->values[i])}, 1);
    g_array_sort(sizes, compare_floats);
    const bool is_whole = sizes->len < SAMPLES / 10 || maps->kind == DV_MAPS_VALUES;
    return dv_round_to_digits(is_whole ? largest : g_array_index(sizes, float, sizes->len * 99 / 100),
                              "%.2g");
}

static int compare_strengths(gconstpointer a, gconstpointer b, gpointer data)
{
    const float *strengths = data;
    return compare_floats(&strengths[*(const int *)b], &strengths[*(const int *)a]);
}

/* Takes the values of `like`, and works out what follows from them. A map's strength is its mean, as a
 * neuron's value is; but that of a change is the mean of its sizes, and that of a head is its peak. */
static DvLayerMaps *finish(DvLayerMaps like)
{
    DvLayerMaps *maps = g_atomic_rc_box_dup(sizeof like, &like);
    g_autofree float *strengths = g_new0(float, maps->count);
    GArray *order = g_array_new(false, false, sizeof(int));
    float largest = 0;
    maps->peaks = g_new0(float, maps->count);
    maps->is_finite = true;
    for (int m = 0; m < maps->count; m++) {
        const float *map = dv_layer_maps_get(maps, m);
        for (int i = 0; i < maps->rows * maps->columns; i++) {
            const float value = isfinite(map[i]) ? map[i] : 0;
            maps->is_finite &= isfinite(map[i]) != 0;
            maps->is_signed |= value < 0;
            maps->peaks[m] = MAX(maps->peaks[m], fabsf(value));
            strengths[m] += maps->is_change ? fabsf(value) : value;
        }
        largest = MAX(largest, maps->peaks[m]);
        g_array_append_val(order, m);
    }
    g_array_sort_with_data(order, compare_strengths, maps->kind >= DV_MAPS_GAZES ? maps->peaks : strengths);
    maps->order = (int *)g_array_free(order, FALSE);
    maps->reach = maps->reach > 0 ? maps->reach : find_reach(maps, largest);
    return maps;
}

static DvLayerMaps *gaze(DvAttentionWeights *weights, int query)
{
    const DvHeads *heads = weights->heads;
    return finish((DvLayerMaps){DV_MAPS_GAZES, heads->n_heads, heads->rows, heads->columns,
                                dv_heads_dup_gazes(heads, weights->values, query), .query = query,
                                .has_class_token = heads->class_token >= 0,
                                .weights = g_atomic_rc_box_acquire(weights)});
}

DvLayerMaps *dv_layer_maps_look_from(const DvLayerMaps *gazes, int query)
{
    return gaze(gazes->weights, query);
}

/* Takes the values. */
static DvLayerMaps *take_attention(const DvSuite *suite, DvBlockId leaf, float *values, int query)
{
    const DvGraph *graph = suite->models[leaf.model].graph;
    const DvAttentionNodes nodes = dv_suite_get_vertex(suite, leaf)->attention;
    const DvShape shape = graph->nodes[nodes.weights].shape;
    DvHeads *heads =
        suite->features ? NULL : dv_heads_new(graph, dv_suite_get_places(suite, leaf.model), nodes);
    if (!heads)
        return finish(
            (DvLayerMaps){DV_MAPS_WEIGHTS, shape.height, shape.width, shape.channels, .values = values});
    DvAttentionWeights *weights = g_atomic_rc_box_new(DvAttentionWeights);
    weights->heads = heads;
    weights->values = values;
    DvLayerMaps *maps = gaze(weights, query);
    g_atomic_rc_box_release_full(weights, weights_clear);
    return maps;
}

DvLayerMaps *dv_layer_maps_read(DvExplorer *explorer, DvFrame *frame, DvBlockId leaf, const DvLayerMaps *seed,
                                GError **error)
{
    const DvSuite *suite = frame->suite;
    const DvVertex *vertex = dv_suite_get_vertex(suite, leaf);
    g_autofree float *values = dv_explorer_dup_node(explorer, frame, leaf.model, vertex->node, error);
    if (!values)
        return NULL;
    if (dv_vertex_is_attention(vertex))
        return take_attention(suite, leaf, g_steal_pointer(&values), seed ? seed->query : DV_USUAL_QUERY);

    const DvShape shape = suite->models[leaf.model].graph->nodes[vertex->node].shape;
    const DvGrid *grid = dv_places_get_grid(dv_suite_get_places(suite, leaf.model), vertex->node);
    DvLayerMaps maps = {DV_MAPS_PLACED,
                        shape.channels,
                        grid->rows,
                        grid->columns,
                        .query = DV_USUAL_QUERY,
                        .reach = seed ? seed->reach : 0,
                        .is_signed = seed && seed->is_signed};
    if (dv_grid_count(grid) == 0) {
        maps.kind = dv_shape_positions(shape) == 1 ? DV_MAPS_VALUES : DV_MAPS_STORED;
        maps.rows = shape.height;
        maps.columns = shape.width;
    }
    const gsize cells = (gsize)maps.rows * maps.columns;
    maps.values = g_new(float, count_values(&maps));
    for (gsize cell = 0; cell < cells; cell++) {
        const float *channels =
            values + (maps.kind == DV_MAPS_PLACED ? (gsize)grid->positions[cell] : cell) * shape.channels;
        for (int c = 0; c < shape.channels; c++)
            maps.values[c * cells + cell] = channels[c];
    }
    return finish(maps);
}

DvLayerMaps *dv_layer_maps_subtract(const DvLayerMaps *now, const DvLayerMaps *seed)
{
    float *values = g_new(float, count_values(now));
    for (gsize i = 0; i < count_values(now); i++)
        values[i] = now->values[i] - seed->values[i];
    return finish((DvLayerMaps){now->kind, now->count, now->rows, now->columns, values, .is_change = true,
                                .is_signed = true, .query = now->query,
                                .has_class_token = now->has_class_token});
}
