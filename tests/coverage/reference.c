#include "coverage/reference.h"

#include <math.h>

static double slide(const DvNode *node, const double *x, int row, int column, int channel)
{
    const DvShape in = node->input_shape;
    const bool pools = node->op == DV_OP_MAX_POOL;
    double value = pools ? -INFINITY : node->bias[channel];
    for (int i = 0; i < node->window.y.size * node->window.x.size; i++) {
        const int y = row * node->window.y.stride + i / node->window.x.size - node->window.y.pad_before;
        const int across =
            column * node->window.x.stride + i % node->window.x.size - node->window.x.pad_before;
        if (y < 0 || y >= in.height || across < 0 || across >= in.width)
            continue;
        const double *pixel = x + (y * in.width + across) * in.channels;
        for (int c = 0; !pools && c < in.channels; c++)
            value +=
                pixel[c] *
                node->weights[(channel * node->window.y.size * node->window.x.size + i) * in.channels + c];
        value = pools ? fmax(value, pixel[channel]) : value;
    }
    return value;
}

static double compute(const DvNode *node, const double *x, int i)
{
    const int size = dv_shape_size(node->input_shape);
    const int channels = node->shape.channels;
    double sum = 0;
    switch (node->op) {
    case DV_OP_NORMALIZE:
        return (x[i] - node->bias[0]) / node->weights[0];
    case DV_OP_RELU:
        return fmax(x[i], 0);
    case DV_OP_TO_PLANES:
        return x[i % dv_shape_positions(node->input_shape) * node->input_shape.channels +
                 i / dv_shape_positions(node->input_shape)];
    case DV_OP_DENSE:
        for (int j = 0; j < size; j++)
            sum += x[j] * node->weights[i * size + j];
        return sum + node->bias[i];
    case DV_OP_SOFTMAX:
        for (int j = 0; j < size; j++)
            sum += exp(x[j] - x[i]);
        return 1 / sum;
    default:
        g_assert_true(node->op == DV_OP_CONV || node->op == DV_OP_MAX_POOL);
        return slide(node, x, i / channels / node->shape.width, i / channels % node->shape.width,
                     i % channels);
    }
}

static GArray *take_neurons(const double *values, DvShape shape, DvUnit unit, bool scaled)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < dv_shape_size(shape); i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    const int count = unit == DV_UNIT_CHANNEL ? shape.channels : dv_shape_size(shape);
    GArray *neurons = g_array_set_size(g_array_new(false, true, sizeof(double)), count);
    for (int i = 0; i < dv_shape_size(shape); i++)
        g_array_index(neurons, double, i % count) +=
            (scaled ? (values[i] - low) / (high - low) : values[i]) * count / dv_shape_size(shape);
    return neurons;
}

GPtrArray *dv_reference_measure(const DvModel *model, const DvSeeds *seeds, int index, DvUnit unit,
                                bool scaled)
{
    const DvGraph *graph = model->graph;
    g_autofree float *pixels = g_new(float, dv_shape_size(graph->nodes[0].shape));
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_assert_true(dv_seeds_read(seeds, index, pixels, NULL));
    for (int n = 0; n < graph->n_nodes; n++) {
        const DvNode *node = &graph->nodes[n];
        double *values = g_new0(double, dv_shape_size(node->shape));
        for (int i = 0; i < dv_shape_size(node->shape); i++)
            values[i] = n == 0 ? pixels[i] : compute(node, nodes->pdata[node->inputs[0]], i);
        g_ptr_array_add(nodes, values);
    }
    GPtrArray *layers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int i = 0; i < model->layers->n_layers; i++)
        g_ptr_array_add(layers, take_neurons(nodes->pdata[model->layers->layers[i].node],
                                             model->layers->layers[i].shape, unit, scaled));
    return layers;
}

static const GArray *get_layer(const GPtrArray *inputs, guint input, guint layer)
{
    return ((const GPtrArray *)inputs->pdata[input])->pdata[layer];
}

static bool is_among_largest(const GArray *layer, guint n, int k)
{
    const double value = g_array_index(layer, double, n);
    int ahead = 0;
    for (guint i = 0; i < layer->len && ahead < k; i++)
        ahead +=
            g_array_index(layer, double, i) > value || (g_array_index(layer, double, i) == value && i < n);
    return ahead < k;
}

static int count_neuron(const GPtrArray *training, const GPtrArray *inputs, DvCoverageRule rule, guint layer,
                        guint n)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (guint i = 0; i < training->len; i++) {
        low = fmin(low, g_array_index(get_layer(training, i, layer), double, n));
        high = fmax(high, g_array_index(get_layer(training, i, layer), double, n));
    }
    guint64 cells = 0;
    for (guint i = 0; i < inputs->len; i++) {
        const double value = g_array_index(get_layer(inputs, i, layer), double, n);
        if (rule.criterion == DV_CRITERION_NC)
            cells |= value > rule.threshold;
        else if (rule.criterion == DV_CRITERION_TKNC)
            cells |= is_among_largest(get_layer(inputs, i, layer), n, rule.k);
        else if (rule.criterion != DV_CRITERION_KMNC)
            cells |= (value > high) + 2 * (rule.criterion == DV_CRITERION_NBC && value < low);
        else if (low < high && value >= low && value <= high)
            cells |=
                1UL << (value == high ? rule.k - 1
                                      : MIN((int)floor((value - low) / (high - low) * rule.k), rule.k - 1));
    }
    return __builtin_popcountll(cells);
}

int dv_reference_count(const GPtrArray *training, const GPtrArray *inputs, DvCoverageRule rule)
{
    int count = 0;
    for (guint layer = 0; layer < ((const GPtrArray *)inputs->pdata[0])->len; layer++)
        for (guint n = 0; n < get_layer(inputs, 0, layer)->len; n++)
            count += count_neuron(training, inputs, rule, layer, n);
    return count;
}
