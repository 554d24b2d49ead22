#include "graph/graph.h"

#include "base/limits.h"

/* Fills in a node's shape and the sizes of its weights. */
typedef bool (*InferFunc)(const DvGraph *graph, DvNode *node, GError **error);

static bool check_count(double count, GError **error)
{
    if (count < 1 || count > DV_MAX_ELEMENTS)
        return dv_refuse(error, _("A tensor must have from 1 to %d values, and this one has %.0f."),
                         DV_MAX_ELEMENTS, count);
    return true;
}

static bool check_shape(DvShape shape, GError **error)
{
    const bool positive = shape.height > 0 && shape.width > 0 && shape.channels > 0;
    return check_count(positive ? (double)shape.height * shape.width * shape.channels : 0, error);
}

static bool infer_same(const DvGraph *graph, DvNode *node, GError **error)
{
    node->shape = node->input_shape;
    return true;
}

static bool infer_normalize(const DvGraph *graph, DvNode *node, GError **error)
{
    node->shape = node->input_shape;
    node->n_weights = node->n_bias = node->shape.channels;
    return true;
}

static bool infer_reshape(const DvGraph *graph, DvNode *node, GError **error)
{
    if (!check_shape(node->shape, error))
        return false;
    if (dv_shape_size(node->shape) != dv_shape_size(node->input_shape))
        return dv_refuse(error, _("%d values cannot be reshaped to %d."), dv_shape_size(node->input_shape),
                         dv_shape_size(node->shape));
    return true;
}

static bool infer_flat(const DvGraph *graph, DvNode *node, GError **error)
{
    node->shape = dv_shape_flat(dv_shape_size(node->input_shape));
    return true;
}

static bool slide_over(DvSlide slide, int length, int *result, GError **error)
{
    const int least = MIN(MIN(slide.size, slide.stride), slide.dilation);
    const int most =
        MAX(MAX(MAX(slide.size, slide.stride), slide.dilation), MAX(slide.pad_before, slide.pad_after));
    if (least < 1 || most > DV_MAX_WINDOW || slide.pad_before < 0 || slide.pad_after < 0)
        return dv_refuse(error,
                         _("Kernel sizes, strides and dilations must be from 1 to %d, and padding from 0."),
                         DV_MAX_WINDOW);

    const int span = (slide.size - 1) * slide.dilation + 1;
    const int padded = length + slide.pad_before + slide.pad_after;
    if (span > padded)
        return dv_refuse(error, _("A kernel of %d does not fit an input of %d."), span, padded);
    *result = (padded - span) / slide.stride + 1;
    return true;
}

static bool infer_window(DvNode *node, int channels, GError **error)
{
    const DvShape in = node->input_shape;
    const DvWindow *window = &node->window;
    node->shape.channels = channels;
    return slide_over(window->y, in.height, &node->shape.height, error) &&
           slide_over(window->x, in.width, &node->shape.width, error) &&
           check_shape((DvShape){in.height + window->y.pad_before + window->y.pad_after,
                                 in.width + window->x.pad_before + window->x.pad_after, in.channels},
                       error);
}

static bool set_weight_count(DvNode *node, double per_unit, GError **error)
{
    if (!check_count(per_unit * node->units, error))
        return false;
    node->n_weights = (int)per_unit * node->units;
    node->n_bias = node->units;
    return true;
}

static bool infer_conv(const DvGraph *graph, DvNode *node, GError **error)
{
    return infer_window(node, node->units, error) &&
           set_weight_count(
               node, (double)node->window.y.size * node->window.x.size * node->input_shape.channels, error);
}

static bool infer_dense(const DvGraph *graph, DvNode *node, GError **error)
{
    node->shape = dv_shape_flat(node->units);
    return set_weight_count(node, dv_shape_size(node->input_shape), error);
}

static bool always_touches_input(DvSlide slide)
{
    return slide.dilation == 1 && slide.pad_before < slide.size && slide.pad_after < slide.size;
}

static bool infer_pool(const DvGraph *graph, DvNode *node, GError **error)
{
    if (!infer_window(node, node->input_shape.channels, error))
        return false;
    if (!always_touches_input(node->window.y) || !always_touches_input(node->window.x))
        return dv_refuse(error, _("A pooling must have no dilation, and less padding than its kernel."));
    return true;
}

static bool infer_add(const DvGraph *graph, DvNode *node, GError **error)
{
    node->shape = node->input_shape;
    if (!dv_shape_equal(node->shape, graph->nodes[node->inputs[1]].shape))
        return dv_refuse(error, _("The two sides of a sum must have the same shape."));
    return true;
}

static bool infer_softmax(const DvGraph *graph, DvNode *node, GError **error)
{
    node->shape = node->input_shape;
    if (dv_shape_positions(node->shape) != 1)
        return dv_refuse(error, _("A softmax must read a flat vector, not a feature map."));
    return true;
}

static const struct {
    const char *name;
    DvRole role;
    int n_inputs;
    bool trainable;
    InferFunc infer;
} ops[DV_N_OPS] = {
    [DV_OP_INPUT] = {"input", DV_ROLE_PLUMBING, 0, false, infer_same},
    [DV_OP_NORMALIZE] = {"normalize", DV_ROLE_PLUMBING, 1, false, infer_normalize},
    [DV_OP_RESHAPE] = {"reshape", DV_ROLE_PLUMBING, 1, false, infer_reshape},
    [DV_OP_TO_PLANES] = {"to_planes", DV_ROLE_PLUMBING, 1, false, infer_flat},
    [DV_OP_CONV] = {"conv", DV_ROLE_LAYER, 1, true, infer_conv},
    [DV_OP_DENSE] = {"dense", DV_ROLE_LAYER, 1, true, infer_dense},
    [DV_OP_MAX_POOL] = {"max_pool", DV_ROLE_POOL, 1, false, infer_pool},
    [DV_OP_AVERAGE_POOL] = {"average_pool", DV_ROLE_POOL, 1, false, infer_pool},
    [DV_OP_RELU] = {"relu", DV_ROLE_ACTIVATION, 1, false, infer_same},
    [DV_OP_TANH] = {"tanh", DV_ROLE_ACTIVATION, 1, false, infer_same},
    [DV_OP_SIGMOID] = {"sigmoid", DV_ROLE_ACTIVATION, 1, false, infer_same},
    [DV_OP_ADD] = {"add", DV_ROLE_LAYER, 2, false, infer_add},
    [DV_OP_SOFTMAX] = {"softmax", DV_ROLE_SOFTMAX, 1, false, infer_softmax},
};

const char *dv_op_get_name(DvOp op)
{
    return ops[op].name;
}

DvRole dv_op_get_role(DvOp op)
{
    return ops[op].role;
}

int dv_op_count_inputs(DvOp op)
{
    return ops[op].n_inputs;
}

bool dv_op_is_trainable(DvOp op)
{
    return ops[op].trainable;
}

bool dv_op_has_window(DvOp op)
{
    return op == DV_OP_CONV || ops[op].role == DV_ROLE_POOL;
}

DvWindow dv_window_square(int size, int stride, int pad)
{
    const DvSlide slide = {
        .size = size, .stride = stride, .dilation = 1, .pad_before = pad, .pad_after = pad};
    return (DvWindow){.y = slide, .x = slide};
}

void dv_slide_pad_same(DvSlide *slide, int length, bool extra_first)
{
    const int outputs = (length + slide->stride - 1) / slide->stride;
    const int total =
        MAX(0, (outputs - 1) * slide->stride + (slide->size - 1) * slide->dilation + 1 - length);
    slide->pad_before = (total + extra_first) / 2;
    slide->pad_after = total - slide->pad_before;
}

DvGraph *dv_graph_new(DvShape input, GError **error)
{
    g_autoptr(DvGraph) graph = g_new0(DvGraph, 1);
    if (dv_graph_add(graph, "input", &(DvNode){.op = DV_OP_INPUT, .input_shape = input}, error) < 0)
        return NULL;
    return g_steal_pointer(&graph);
}

void dv_graph_free(DvGraph *graph)
{
    for (int i = 0; i < graph->n_nodes; i++) {
        g_free(graph->nodes[i].name);
        g_free(graph->nodes[i].weights);
        g_free(graph->nodes[i].bias);
    }
    g_free(graph->nodes);
    g_free(graph);
}

static bool check_room(const DvGraph *graph, const DvNode *node, GError **error)
{
    if (graph->n_nodes >= DV_MAX_NODES)
        return dv_refuse(error, _("A model may have at most %d nodes."), DV_MAX_NODES);

    /* A file can use one large tensor many times, so its size says little. Small ones cannot add up to much.
     */
    if (node->n_weights < 4096)
        return true;
    return dv_check_memory(2 * sizeof(float) * ((double)graph->n_weights + node->n_weights), error);
}

int dv_graph_add(DvGraph *graph, const char *name, const DvNode *spec, GError **error)
{
    DvNode node = *spec;
    for (int i = 0; i < ops[node.op].n_inputs; i++)
        g_assert(node.inputs[i] >= 0 && node.inputs[i] < graph->n_nodes);
    if (node.op != DV_OP_INPUT)
        node.input_shape = graph->nodes[node.inputs[0]].shape;
    node.n_weights = node.n_bias = 0;
    if (!ops[node.op].infer(graph, &node, error) || !check_shape(node.shape, error) ||
        !check_room(graph, &node, error))
        return -1;

    node.name = g_utf8_make_valid(name, -1);
    node.weights = g_new0(float, node.n_weights);
    node.bias = g_new0(float, node.n_bias);
    if (graph->n_nodes == graph->capacity) {
        graph->capacity = MAX(16, 2 * graph->capacity);
        graph->nodes = g_renew(DvNode, graph->nodes, graph->capacity);
    }
    graph->nodes[graph->n_nodes] = node;
    graph->n_weights += (gsize)node.n_weights;
    graph->output = graph->n_nodes++;
    return graph->output;
}

/* Appends all but the input of `from`, which then reads from the last node of `graph`. */
static bool append_graph(DvGraph *graph, const DvGraph *from, GError **error)
{
    const int offset = graph->n_nodes - 1;
    for (int i = 1; i < from->n_nodes; i++) {
        DvNode spec = from->nodes[i];
        for (int k = 0; k < ops[spec.op].n_inputs; k++)
            spec.inputs[k] += offset;
        if (dv_graph_add(graph, spec.name, &spec, error) < 0)
            return false;
        if (spec.n_weights > 0) {
            memcpy(graph->nodes[i + offset].weights, spec.weights, sizeof(float) * spec.n_weights);
            memcpy(graph->nodes[i + offset].bias, spec.bias, sizeof(float) * spec.n_bias);
        }
    }
    graph->output = from->output + offset;
    return true;
}

DvGraph *dv_graph_with_preprocessing(const DvGraph *graph, DvShape input, const float *mean, const float *std,
                                     bool reversed, bool planar, GError **error)
{
    g_autoptr(DvGraph) whole = dv_graph_new(input, error);
    if (!whole ||
        dv_graph_add(whole, "preprocess", &(DvNode){.op = DV_OP_NORMALIZE, .reversed = reversed}, error) < 0)
        return NULL;
    memcpy(whole->nodes[1].bias, mean, sizeof(float) * input.channels);
    memcpy(whole->nodes[1].weights, std, sizeof(float) * input.channels);

    const DvShape wanted = graph->nodes[0].shape;
    const DvNode flatten = {.op = planar ? DV_OP_TO_PLANES : DV_OP_RESHAPE, .inputs = {1}, .shape = wanted};
    if (!dv_shape_equal(wanted, input) && dv_graph_add(whole, "flatten", &flatten, error) < 0)
        return NULL;
    return append_graph(whole, graph, error) ? g_steal_pointer(&whole) : NULL;
}

int dv_graph_get_logits(const DvGraph *graph)
{
    const DvNode *output = &graph->nodes[graph->output];
    const bool lone_sigmoid = output->op == DV_OP_SIGMOID && dv_shape_size(output->shape) == 1;
    return output->op == DV_OP_SOFTMAX || lone_sigmoid ? output->inputs[0] : graph->output;
}

gsize dv_graph_count_parameters(const DvGraph *graph)
{
    gsize count = 0;
    for (int i = 0; i < graph->n_nodes; i++)
        if (ops[graph->nodes[i].op].trainable)
            count += (gsize)graph->nodes[i].n_weights + (gsize)graph->nodes[i].n_bias;
    return count;
}
