/* The bound follows a set of positions back through the graph. */
#include "explain/receptive-field.h"

/* The gradient is smoothed over this share of the bound's longer side, to either hand. */
#define SMOOTHING 0.03

/* ---- The bound ---- */

static void mark_window(const DvNode *node, int position, bool *inputs)
{
    const DvSlide ys = node->window.y;
    const DvSlide xs = node->window.x;
    const div_t at = div(position, node->shape.width);
    for (int i = 0; i < ys.size; i++) {
        for (int j = 0; j < xs.size; j++) {
            const int y = at.quot * ys.stride - ys.pad_before + i * ys.dilation;
            const int x = at.rem * xs.stride - xs.pad_before + j * xs.dilation;
            if (dv_rect_contains(dv_shape_area(node->input_shape), x, y))
                inputs[y * node->input_shape.width + x] = true;
        }
    }
}

static void mark_moved(const DvNode *node, int position, bool *inputs)
{
    const int channels = node->input_shape.channels;
    for (int value = position * node->shape.channels; value < (position + 1) * node->shape.channels;
         value++) {
        if (node->op == DV_OP_RESHAPE)
            inputs[value / channels] = true;
        else if (node->indices[value % node->n_indices] >= 0)
            inputs[value / node->n_indices + node->indices[value % node->n_indices] / channels] = true;
    }
}

/* Marks what a position reads of one of its node's inputs, which has that shape. */
static void mark(const DvNode *node, int input, DvShape shape, int position, bool *inputs)
{
    const div_t at = div(position, node->shape.width);
    if (dv_op_has_window(node->op))
        mark_window(node, position, inputs);
    else if (node->op == DV_OP_RESHAPE || node->op == DV_OP_GATHER)
        mark_moved(node, position, inputs);
    else if (node->op == DV_OP_DENSE || node->op == DV_OP_GLOBAL_POOL || node->op == DV_OP_TO_PLANES)
        memset(inputs, true, dv_shape_positions(shape));
    else if (node->op == DV_OP_MATMUL && input == 1)
        memset(inputs + (gsize)MIN(at.quot, shape.height - 1) * shape.width, true, shape.width);
    else
        inputs[MIN(at.quot, shape.height - 1) * shape.width + MIN(at.rem, shape.width - 1)] = true;
}

DvRect dv_receptive_field_bound(const DvGraph *graph, int node, int position)
{
    g_autofree bool **marks = g_new0(bool *, node + 1);
    marks[node] = g_new0(bool, dv_shape_positions(graph->nodes[node].shape));
    marks[node][position] = true;
    for (int i = node; i > 0; i--) {
        const DvNode *own_node = &graph->nodes[i];
        g_autofree bool *own = marks[i];
        for (int k = 0; own && k < dv_op_count_inputs(own_node->op); k++) {
            const int from = own_node->inputs[k];
            if (!marks[from])
                marks[from] = g_new0(bool, dv_shape_positions(graph->nodes[from].shape));
            for (int p = 0; p < dv_shape_positions(own_node->shape); p++)
                if (own[p])
                    mark(own_node, k, graph->nodes[from].shape, p, marks[from]);
        }
    }
    const DvShape input = graph->nodes[0].shape;
    DvRect bound = {0};
    for (int p = 0; marks[0] && p < dv_shape_positions(input); p++)
        if (marks[0][p])
            bound = dv_rect_join(bound, (DvRect){p % input.width, p / input.width, 1, 1});
    g_free(marks[0]);
    return bound;
}

static int find_middle(const DvNeuronReader *reader)
{
    const DvGrid *grid = dv_suite_get_grid(reader->suite, reader->model, reader->layer);
    const DvShape shape = reader->layer->shape;
    return dv_grid_count(grid) > 0 ? grid->positions[grid->rows / 2 * grid->columns + grid->columns / 2]
                                   : shape.height / 2 * shape.width + shape.width / 2;
}

DvRect dv_receptive_field_bound_middle(const DvNeuronReader *reader)
{
    return dv_receptive_field_bound(reader->graph, reader->layer->node, find_middle(reader));
}

/* ---- Kernels ---- */

bool dv_layer_is_first(const DvGraph *graph, const DvLayer *layer)
{
    if (!dv_op_is_trainable(layer->op))
        return false;
    for (int i = graph->nodes[layer->before].inputs[0]; i > 0; i = graph->nodes[i].inputs[0]) {
        const DvOp op = graph->nodes[i].op;
        if (op != DV_OP_NORMALIZE && op != DV_OP_AFFINE && op != DV_OP_RESHAPE && op != DV_OP_TO_PLANES &&
            op != DV_OP_GATHER && op != DV_OP_DROPOUT)
            return false;
    }
    return true;
}

/* The layer is linear in the input, so its gradient anywhere is its weights, whatever order and scale the
 * model wants its input in. */
DvPattern *dv_kernel_measure(DvNeuronReader *reader, GError **error)
{
    g_autofree float *zeros = g_new0(float, dv_shape_size(reader->suite->input));
    if (!dv_neuron_reader_evaluate(reader, zeros, error) ||
        !dv_neuron_reader_differentiate(reader, reader->drive, find_middle(reader), error))
        return NULL;
    DvPattern *kernel = dv_pattern_of_gradient(reader->suite, reader->gradient);
    kernel->position = find_middle(reader);
    kernel->area = dv_receptive_field_bound_middle(reader);
    return kernel;
}

/* ---- The field on an input ---- */

/* Of equal elements, the one in the middle. A class token lies nowhere, so it is passed over. */
static int find_strongest(const DvNeuronReader *reader)
{
    const DvGrid *grid = dv_suite_get_grid(reader->suite, reader->model, reader->layer);
    const DvShape shape = reader->layer->shape;
    const float *values = reader->values + reader->channel;
    int best = find_middle(reader);
    for (int i = 0; i < (grid->positions ? dv_grid_count(grid) : dv_shape_positions(shape)); i++) {
        const int p = grid->positions ? grid->positions[i] : i;
        best = values[p * shape.channels] > values[best * shape.channels] ? p : best;
    }
    return best;
}

/* A running mean along `count` values that lie `stride` apart. */
static void smooth_line(float *values, int count, int stride, int radius)
{
    g_autofree double *sums = g_new0(double, count + 1);
    for (int i = 0; i < count; i++)
        sums[i + 1] = sums[i] + values[i * stride];
    for (int i = 0; i < count; i++) {
        const int first = MAX(i - radius, 0);
        const int end = MIN(i + radius + 1, count);
        values[i * stride] = (float)((sums[end] - sums[first]) / (end - first));
    }
}

static DvPattern *weigh_pixels(const DvPattern *gradient, DvRect bound)
{
    const DvShape shape = gradient->shape;
    const int radius = (int)lround(SMOOTHING * MAX(bound.width, bound.height));
    DvPattern *field = dv_pattern_new((DvShape){shape.height, shape.width, 1});
    for (int i = 0; i < dv_shape_size(shape); i++)
        field->values[i / shape.channels] += fabsf(gradient->values[i]);
    float *corner = field->values + bound.y * shape.width + bound.x;
    for (int round = 0; radius > 0 && round < 2; round++) {
        for (int y = 0; y < bound.height; y++)
            smooth_line(corner + y * shape.width, bound.width, 1, radius);
        for (int x = 0; x < bound.width; x++)
            smooth_line(corner + x, bound.height, shape.width, radius);
    }
    for (int p = 0; p < dv_shape_positions(shape); p++)
        field->reach = MAX(field->reach, field->values[p]);
    for (int p = 0; field->reach > 0 && p < dv_shape_positions(shape); p++)
        field->values[p] /= field->reach;
    field->reach = field->reach > 0;
    return field;
}

DvPattern *dv_receptive_field_measure(DvNeuronReader *reader, DvInput input, GError **error)
{
    g_autofree float *values = g_new(float, dv_shape_size(input.shape));
    dv_input_expand(input, values);
    if (!dv_neuron_reader_evaluate(reader, values, error))
        return NULL;
    const int position = find_strongest(reader);
    if (!dv_neuron_reader_differentiate(reader, reader->drive, position, error))
        return NULL;
    const DvRect bound = dv_receptive_field_bound(reader->graph, reader->layer->node, position);
    g_autofree DvPattern *gradient = dv_pattern_of_gradient(reader->suite, reader->gradient);
    DvPattern *field = input.features ? g_steal_pointer(&gradient) : weigh_pixels(gradient, bound);
    field->position = position;
    field->area = bound;
    return field;
}
