/* Graph nodes as ONNX operators. Between nodes, whatever has one position is N × C, and all else N × C × H ×
 * W. */
#include <math.h>

#include "graph/formulas.h"
#include "io/onnx/writer.h"

static bool is_map(DvShape shape)
{
    return dv_shape_positions(shape) > 1;
}

/* ---- Small pieces. Each returns the name of its output. ---- */

static char *unary(DvWriter *w, const char *op, char *x)
{
    return dv_writer_add_node(w, op, ".part", x)->name;
}

static char *binary(DvWriter *w, const char *op, const char *suffix, char *x, char *y)
{
    Pb__Node *node = dv_writer_add_node(w, op, suffix, x);
    node->input[node->n_input++] = y;
    return node->name;
}

static char *with_number(DvWriter *w, const char *op, char *x, float number)
{
    Pb__Node *node = dv_writer_add_node(w, op, ".part", x);
    dv_writer_add_floats(w, node, ".number", (DvDims){0}, &number);
    return node->name;
}

static char *with_channels(DvWriter *w, const char *op, char *x, DvShape shape, const float *values)
{
    Pb__Node *node = dv_writer_add_node(w, op, ".part", x);
    dv_writer_add_floats(w, node, ".values", (DvDims){is_map(shape) ? 3 : 1, {shape.channels, 1, 1}}, values);
    return node->name;
}

static char *with_list(DvWriter *w, const char *op, char *x, DvDims list)
{
    Pb__Node *node = dv_writer_add_node(w, op, ".part", x);
    dv_writer_add_ints(w, node, list.rank, list.sizes);
    return node->name;
}

static char *transpose(DvWriter *w, char *x, bool to_nhwc)
{
    Pb__Node *node = dv_writer_add_node(w, "Transpose", ".part", x);
    dv_writer_set_ints(w, node, "perm", to_nhwc ? DV_DIMS(0, 2, 3, 1) : DV_DIMS(0, 3, 1, 2));
    return node->name;
}

/* All values in HWC order, as N × size; and from there back. */
static char *to_row(DvWriter *w, char *x, DvShape shape)
{
    return is_map(shape) ? unary(w, "Flatten", transpose(w, x, true)) : x;
}

static char *from_row(DvWriter *w, char *x, DvShape shape)
{
    return is_map(shape)
               ? transpose(w,
                           with_list(w, "Reshape", x, DV_DIMS(-1, shape.height, shape.width, shape.channels)),
                           false)
               : x;
}

static char *to_map(DvWriter *w, char *x, DvShape shape)
{
    return is_map(shape) ? x : with_list(w, "Reshape", x, DV_DIMS(-1, shape.channels, 1, 1));
}

static char *from_map(DvWriter *w, char *x, DvShape shape)
{
    return is_map(shape) ? x : unary(w, "Flatten", x);
}

static char *clip(DvWriter *w, char *x, float low, float high)
{
    Pb__Node *node = dv_writer_add_node(w, "Clip", ".part", x);
    dv_writer_add_floats(w, node, ".min", (DvDims){0}, &low);
    dv_writer_add_floats(w, node, ".max", (DvDims){0}, &high);
    return node->name;
}

static char *cast(DvWriter *w, char *x, DvOnnxType type)
{
    Pb__Node *node = dv_writer_add_node(w, "Cast", ".part", x);
    dv_writer_set_int(w, node, "to", type);
    return node->name;
}

/* Of a map. */
static char *pad(DvWriter *w, char *x, DvWindow window, float fill)
{
    Pb__Node *node = dv_writer_add_node(w, "Pad", ".part", x);
    dv_writer_add_ints(w, node, 8,
                       (const int[]){0, 0, window.y.pad_before, window.x.pad_before, 0, 0, window.y.pad_after,
                                     window.x.pad_after});
    dv_writer_add_floats(w, node, ".fill", (DvDims){0}, &fill);
    return node->name;
}

/* ---- Operators ---- */

/* Of those that are one operator in ONNX too. */
static const char *const op_names[DV_N_OPS] = {
    [DV_OP_CONV] = "Conv",
    [DV_OP_MAX_POOL] = "MaxPool",
    [DV_OP_AVERAGE_POOL] = "AveragePool",
    [DV_OP_RELU] = "Relu",
    [DV_OP_TANH] = "Tanh",
    [DV_OP_SIGMOID] = "Sigmoid",
    [DV_OP_DROPOUT] = "Identity",
    [DV_OP_TO_PLANES] = "Flatten",
    [DV_OP_CONCAT] = "Concat",
    [DV_OP_SOFTMAX] = "Softmax",
    [DV_OP_LOG_SOFTMAX] = "LogSoftmax",
};

static char *write_function(DvWriter *w, const DvCurve *f, char *x)
{
    static const char *const names[DV_N_FUNCTIONS] = {
        [DV_FUNCTION_LEAKY_RELU] = "LeakyRelu",
        [DV_FUNCTION_ELU] = "Elu",
        [DV_FUNCTION_HARD_SIGMOID] = "HardSigmoid",
        [DV_FUNCTION_SOFTPLUS] = "Softplus",
        [DV_FUNCTION_SOFTSIGN] = "Softsign",
        [DV_FUNCTION_ATAN] = "Atan",
        [DV_FUNCTION_HARD_SWISH] = "HardSwish",
        [DV_FUNCTION_ERF] = "Erf",
        [DV_FUNCTION_EXP] = "Exp",
        [DV_FUNCTION_LOG] = "Log",
        [DV_FUNCTION_ABS] = "Abs",
    };
    switch (f->function) {
    case DV_FUNCTION_CLIP:
        return clip(w, x, f->a, f->b);
    case DV_FUNCTION_POWER:
        return with_number(w, "Pow", x, f->a);
    case DV_FUNCTION_QUANTIZE:
        return with_number(w, "Mul", unary(w, "Round", clip(w, with_number(w, "Div", x, f->a), f->b, f->c)),
                           f->a);
    case DV_FUNCTION_SWISH:
        return binary(w, "Mul", "", x, unary(w, "Sigmoid", x));
    case DV_FUNCTION_MISH:
        return binary(w, "Mul", "", x, unary(w, "Tanh", unary(w, "Softplus", x)));
    case DV_FUNCTION_GELU: {
        char *curve = unary(w, "Erf", with_number(w, "Div", x, (float)G_SQRT2));
        return binary(w, "Mul", "", x, with_number(w, "Mul", with_number(w, "Add", curve, 1), 0.5F));
    }
    case DV_FUNCTION_GELU_TANH: {
        char *square = with_number(w, "Mul", with_number(w, "Pow", x, 2), 0.044715F);
        char *cubic = binary(w, "Mul", ".part", x, with_number(w, "Add", square, 1));
        return binary(w, "Mul", "", x,
                      unary(w, "Sigmoid", with_number(w, "Mul", cubic, 2 * sqrtf(2 / (float)G_PI))));
    }
    default:
        break;
    }
    Pb__Node *node = dv_writer_add_node(
        w, f->function == DV_FUNCTION_ELU && f->b != 1 ? "Celu" : names[f->function], "", x);
    if (f->function <= DV_FUNCTION_HARD_SIGMOID)
        dv_writer_set_float(w, node, "alpha", f->a);
    if (f->function == DV_FUNCTION_HARD_SIGMOID)
        dv_writer_set_float(w, node, "beta", f->b);
    return node->name;
}

static Pb__Node *add_window(DvWriter *w, DvOp op, DvWindow window, char *x)
{
    const DvSlide down = window.y;
    const DvSlide across = window.x;
    Pb__Node *out = dv_writer_add_node(w, op_names[op], "", x);
    dv_writer_set_ints(w, out, "kernel_shape", DV_DIMS(down.size, across.size));
    dv_writer_set_ints(w, out, "strides", DV_DIMS(down.stride, across.stride));
    dv_writer_set_ints(w, out, "pads",
                       DV_DIMS(down.pad_before, across.pad_before, down.pad_after, across.pad_after));
    if (down.dilation != 1 || across.dilation != 1)
        dv_writer_set_ints(w, out, "dilations", DV_DIMS(down.dilation, across.dilation));
    if (op == DV_OP_AVERAGE_POOL)
        dv_writer_set_int(w, out, "count_include_pad", window.count_padding);
    return out;
}

static char *write_conv(DvWriter *w, const DvNode *node, char *x)
{
    const DvWindow window = node->window;
    const int channels = node->input_shape.channels / node->groups;
    const int taps = window.y.size * window.x.size;
    g_autofree float *weights = g_new(float, node->n_weights);
    for (int i = 0; i < node->n_weights; i++)
        weights[i] = node->weights[(i / taps / channels * taps + i % taps) * channels + i / taps % channels];
    Pb__Node *out = add_window(w, DV_OP_CONV, window, to_map(w, x, node->input_shape));
    dv_writer_set_int(w, out, "group", node->groups);
    dv_writer_add_weights(w, out, DV_DIMS(node->units, channels, window.y.size, window.x.size), weights);
    dv_writer_add_floats(w, out, ".bias", DV_DIMS(node->units), node->bias);
    return from_map(w, out->name, node->shape);
}

/* Pads as far as the last window reaches. */
static DvSlide pad_to_last(DvSlide slide, int length, int outputs)
{
    const int end = (outputs - 1) * slide.stride + (slide.size - 1) * slide.dilation + 1;
    slide.pad_after = MAX(end - slide.pad_before - length, 0);
    return slide;
}

/* Divides each window's sum by the number of taps that the node counts. */
static char *divide_by_counts(DvWriter *w, const DvNode *node, char *sums)
{
    const DvWindow window = node->window;
    const DvShape in = node->input_shape;
    const DvShape out = node->shape;
    g_autofree float *counts = g_new(float, dv_shape_positions(out));
    for (int i = 0; i < dv_shape_positions(out); i++)
        counts[i] =
            (float)(dv_slide_count_averaged(window.y, i / out.width, in.height, window.count_padding) *
                    dv_slide_count_averaged(window.x, i % out.width, in.width, window.count_padding));
    Pb__Node *means = dv_writer_add_node(w, "Div", ".part", sums);
    dv_writer_add_floats(w, means, ".counts", DV_DIMS(out.height, out.width), counts);
    return means->name;
}

/* ONNX's checker and its runtimes do not agree on “ceil_mode”, so a last window that hangs over is given
 * padding. ONNX Runtime takes only padding that is smaller than the kernel, so more than that is a node. */
static char *write_pool(DvWriter *w, const DvNode *node, char *x)
{
    const bool averages = node->op == DV_OP_AVERAGE_POOL;
    DvWindow window = node->window;
    if (node->rounds_up) {
        window.y = pad_to_last(window.y, node->input_shape.height, node->shape.height);
        window.x = pad_to_last(window.x, node->input_shape.width, node->shape.width);
    }
    const bool is_wide = MAX(window.y.pad_before, window.y.pad_after) >= window.y.size ||
                         MAX(window.x.pad_before, window.x.pad_after) >= window.x.size;
    const bool counts_more = window.count_padding && (window.y.pad_after > node->window.y.pad_after ||
                                                      window.x.pad_after > node->window.x.pad_after);
    x = to_map(w, x, node->input_shape);
    if (is_wide) {
        x = pad(w, x, window, averages ? 0 : -INFINITY);
        window.y.pad_before = window.y.pad_after = window.x.pad_before = window.x.pad_after = 0;
    }
    /* This product makes sums of the means. It also keeps ONNX Runtime from merging the padding back in. */
    const bool sums = averages && (is_wide || counts_more);
    if (sums)
        x = with_number(w, "Mul", x, (float)(window.y.size * window.x.size));
    char *y = add_window(w, node->op, window, x)->name;
    return from_map(w, sums ? divide_by_counts(w, node, y) : y, node->shape);
}

static char *write_dense(DvWriter *w, const DvNode *node, char *x)
{
    Pb__Node *out = dv_writer_add_node(w, "Gemm", "", to_row(w, x, node->input_shape));
    dv_writer_set_int(w, out, "transB", 1);
    dv_writer_add_weights(w, out, DV_DIMS(node->units, dv_shape_size(node->input_shape)), node->weights);
    dv_writer_add_floats(w, out, ".bias", DV_DIMS(node->units), node->bias);
    return out->name;
}

/* An index of -1 finds the last value, which is the fill. */
static char *write_gather(DvWriter *w, const DvNode *node, char *x)
{
    const bool by_channel = node->n_indices < dv_shape_size(node->shape);
    Pb__Node *padded =
        dv_writer_add_node(w, "Pad", ".part", by_channel ? x : to_row(w, x, node->input_shape));
    dv_writer_add_ints(w, padded, by_channel ? 8 : 4, (const int[]){0, 0, 0, !by_channel, 0, 1, 0, 0});
    dv_writer_add_floats(w, padded, ".fill", (DvDims){0}, &node->fill);
    Pb__Node *out = dv_writer_add_node(w, "Gather", "", padded->name);
    dv_writer_set_int(w, out, "axis", 1);
    dv_writer_add_ints(w, out, node->n_indices, node->indices);
    return by_channel ? out->name : from_row(w, out->name, node->shape);
}

/* A node's values, with as many axes as those of its reader. */
static char *get_operand(DvWriter *w, int index, const DvNode *reader)
{
    char *x = w->outputs[index];
    return is_map(reader->shape) ? to_map(w, x, w->graph->nodes[index].shape) : x;
}

/* One Where stands for the three nodes of a choice. */
static char *write_choice(DvWriter *w, const DvNode *either)
{
    const DvNode *taken = &w->graph->nodes[either->inputs[0]];
    const DvNode *other = &w->graph->nodes[either->inputs[1]];
    char *condition = cast(w, get_operand(w, taken->inputs[1], either), DV_ONNX_BOOL);
    char *x = get_operand(w, taken->inputs[0], either);
    char *y = get_operand(w, other->inputs[0], either);
    Pb__Node *out = dv_writer_add_node(w, "Where", "", condition);
    out->input[out->n_input++] = x;
    out->input[out->n_input++] = y;
    return out->name;
}

static char *write_pair(DvWriter *w, const DvNode *node)
{
    static const char *const names[] = {
        "Add", "Sub", "Mul", "Div", "Max", "Min", "Pow", "Greater", "GreaterOrEqual", "Equal"};
    if (node->combine >= DV_COMBINE_IF)
        return node->combine == DV_COMBINE_EITHER ? write_choice(w, node) : NULL;
    char *x = get_operand(w, node->inputs[0], node);
    char *y = binary(w, names[node->combine], "", x, get_operand(w, node->inputs[1], node));
    return node->combine >= DV_COMBINE_GREATER ? cast(w, y, DV_ONNX_FLOAT) : y;
}

static char *write_reduce(DvWriter *w, const DvNode *node, char *x)
{
    const bool pools = node->op == DV_OP_GLOBAL_POOL;
    const char *op = node->combine == DV_COMBINE_ADD    ? "ReduceSum"
                     : node->combine == DV_COMBINE_MEAN ? "ReduceMean"
                     : node->combine == DV_COMBINE_MAX  ? "ReduceMax"
                                                        : "ReduceMin";
    Pb__Node *out = dv_writer_add_node(w, op, "", to_map(w, x, node->input_shape));
    if (node->combine == DV_COMBINE_ADD || w->opset >= 18)
        dv_writer_add_ints(w, out, 1 + pools, (const int[]){1 + pools, 3});
    else
        dv_writer_set_ints(w, out, "axes", pools ? DV_DIMS(2, 3) : DV_DIMS(1));
    return from_map(w, out->name, node->shape);
}

/* ONNX Runtime takes only an odd size, and factors above 0. Any other norm is spelt out, with the channels as
 * the rows of one map. */
static char *write_lrn(DvWriter *w, const DvNode *node, char *x)
{
    const DvNorm norm = node->norm;
    const DvShape shape = node->shape;
    x = to_map(w, x, shape);
    if (norm.size % 2 == 1 && norm.alpha > 0 && norm.beta > 0) {
        Pb__Node *out = dv_writer_add_node(w, "LRN", "", x);
        dv_writer_set_int(w, out, "size", norm.size);
        dv_writer_set_float(w, out, "alpha", norm.alpha);
        dv_writer_set_float(w, out, "beta", norm.beta);
        dv_writer_set_float(w, out, "bias", norm.epsilon);
        return from_map(w, out->name, shape);
    }
    const DvWindow window = {{norm.size, 1, 1, (norm.size - 1) / 2, norm.size / 2}, {1, 1, 1, 0, 0}, true};
    char *rows = with_list(w, "Reshape", with_number(w, "Pow", x, 2),
                           DV_DIMS(-1, 1, shape.channels, dv_shape_positions(shape)));
    char *means = with_list(w, "Reshape", add_window(w, DV_OP_AVERAGE_POOL, window, rows)->name,
                            DV_DIMS(-1, shape.channels, shape.height, shape.width));
    char *base = with_number(w, "Add", with_number(w, "Mul", means, norm.alpha), norm.epsilon);
    return from_map(w, binary(w, "Div", "", x, with_number(w, "Pow", base, norm.beta)), shape);
}

static char *write_layer_norm(DvWriter *w, const DvNode *node, char *x)
{
    Pb__Node *out =
        dv_writer_add_node(w, "LayerNormalization", "", is_map(node->shape) ? transpose(w, x, true) : x);
    g_autofree float *ones = g_new(float, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++)
        ones[c] = 1;
    dv_writer_add_floats(w, out, ".weight", DV_DIMS(node->shape.channels), ones);
    dv_writer_set_float(w, out, "epsilon", node->norm.epsilon);
    return is_map(node->shape) ? transpose(w, out->name, false) : out->name;
}

static char *write_matmul(DvWriter *w, const DvNode *node)
{
    char *left = transpose(w, to_map(w, w->outputs[node->inputs[0]], node->input_shape), true);
    Pb__Node *right = dv_writer_add_node(w, "Transpose", ".part",
                                         to_map(w, w->outputs[node->inputs[1]], node->other_shape));
    dv_writer_set_ints(w, right, "perm", node->reversed ? DV_DIMS(0, 2, 1, 3) : DV_DIMS(0, 2, 3, 1));
    char *y = binary(w, "MatMul", "", left, right->name);
    return from_map(w, transpose(w, node->gain == 1 ? y : with_number(w, "Mul", y, node->gain), false),
                    node->shape);
}

static char *write_along_channels(DvWriter *w, const DvNode *node, char *x)
{
    Pb__Node *out = dv_writer_add_node(w, op_names[node->op], "", x);
    dv_writer_set_int(w, out, "axis", 1);
    if (node->op == DV_OP_CONCAT)
        out->input[out->n_input++] = w->outputs[node->inputs[1]];
    return out->name;
}

/* It is repeated for each input of the batch, so that it can be joined to values that have one. */
static char *write_constant(DvWriter *w, const DvNode *node)
{
    Pb__Node *batch = dv_writer_add_node(w, "Shape", ".part", w->outputs[0]);
    dv_writer_set_int(w, batch, "end", 1);
    Pb__Node *sizes = dv_writer_add_node(w, "Concat", ".part", batch->name);
    dv_writer_set_int(w, sizes, "axis", 0);
    dv_writer_add_ints(w, sizes, 1, &node->n_weights);
    Pb__Node *out = dv_writer_add_node(w, "Expand", "", NULL);
    dv_writer_add_floats(w, out, ".values", DV_DIMS(1, node->n_weights), node->weights);
    out->input[out->n_input++] = sizes->name;
    return from_row(w, out->name, node->shape);
}

int dv_writer_choose_opset(const DvGraph *graph)
{
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
        if (node->op == DV_OP_AVERAGE_POOL && (node->window.y.dilation > 1 || node->window.x.dilation > 1))
            return 19;
    return 17;
}

char *dv_writer_write_node(DvWriter *w, const DvNode *node)
{
    char *x = w->outputs[node->inputs[0]];
    switch (node->op) {
    case DV_OP_NORMALIZE:
        g_assert(!node->reversed);
        return with_channels(w, "Div", with_channels(w, "Sub", x, node->shape, node->bias), node->shape,
                             node->weights);
    case DV_OP_RESHAPE:
        return from_row(w, to_row(w, x, node->input_shape), node->shape);
    case DV_OP_CONV:
        return write_conv(w, node, x);
    case DV_OP_MAX_POOL:
    case DV_OP_AVERAGE_POOL:
        return write_pool(w, node, x);
    case DV_OP_DENSE:
        return write_dense(w, node, x);
    case DV_OP_ADD:
    case DV_OP_COMBINE:
        return write_pair(w, node);
    case DV_OP_SOFTMAX:
    case DV_OP_LOG_SOFTMAX:
    case DV_OP_CONCAT:
        return write_along_channels(w, node, x);
    case DV_OP_LAYER_NORM:
        return write_layer_norm(w, node, x);
    case DV_OP_MATMUL:
        return write_matmul(w, node);
    case DV_OP_LRN:
        return write_lrn(w, node, x);
    case DV_OP_CONSTANT:
        return write_constant(w, node);
    case DV_OP_AFFINE:
        return with_channels(w, "Add", with_channels(w, "Mul", x, node->shape, node->weights), node->shape,
                             node->bias);
    case DV_OP_PRELU:
        return with_channels(w, "PRelu", x, node->shape, node->weights);
    case DV_OP_CURVE:
        x = write_function(w, &node->curve, x);
        return node->curve.gain == 1 ? x : with_number(w, "Mul", x, node->curve.gain);
    case DV_OP_GATHER:
        return write_gather(w, node, x);
    case DV_OP_GLOBAL_POOL:
    case DV_OP_REDUCE:
        return write_reduce(w, node, x);
    default:
        g_assert(op_names[node->op]);
        return dv_writer_add_node(w, op_names[node->op], "", x)->name;
    }
}
