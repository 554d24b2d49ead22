/* Graph nodes as ONNX operators. Between nodes, whatever has one position is N × C, and all else N × C × H ×
 * W. */
#include <math.h>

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

static char *write_window(DvWriter *w, const DvNode *node, char *x)
{
    const DvSlide down = node->window.y;
    const DvSlide across = node->window.x;
    Pb__Node *out = dv_writer_add_node(w, op_names[node->op], "", to_map(w, x, node->input_shape));
    dv_writer_set_ints(w, out, "kernel_shape", DV_DIMS(down.size, across.size));
    dv_writer_set_ints(w, out, "strides", DV_DIMS(down.stride, across.stride));
    dv_writer_set_ints(w, out, "pads",
                       DV_DIMS(down.pad_before, across.pad_before, down.pad_after, across.pad_after));
    if (down.dilation != 1 || across.dilation != 1)
        dv_writer_set_ints(w, out, "dilations", DV_DIMS(down.dilation, across.dilation));
    if (node->rounds_up)
        dv_writer_set_int(w, out, "ceil_mode", 1);
    if (node->op == DV_OP_AVERAGE_POOL)
        dv_writer_set_int(w, out, "count_include_pad", node->window.count_padding);
    if (node->op == DV_OP_CONV) {
        const int channels = node->input_shape.channels / node->groups;
        const int taps = down.size * across.size;
        g_autofree float *weights = g_new(float, node->n_weights);
        for (int i = 0; i < node->n_weights; i++)
            weights[i] =
                node->weights[(i / taps / channels * taps + i % taps) * channels + i / taps % channels];
        dv_writer_set_int(w, out, "group", node->groups);
        dv_writer_add_weights(w, out, DV_DIMS(node->units, channels, down.size, across.size), weights);
        dv_writer_add_floats(w, out, ".bias", DV_DIMS(node->units), node->bias);
    }
    return from_map(w, out->name, node->shape);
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
    Pb__Node *pad = dv_writer_add_node(w, "Pad", ".part", by_channel ? x : to_row(w, x, node->input_shape));
    dv_writer_add_ints(w, pad, by_channel ? 8 : 4, (const int[]){0, 0, 0, !by_channel, 0, 1, 0, 0});
    dv_writer_add_floats(w, pad, ".fill", (DvDims){0}, &node->fill);
    Pb__Node *out = dv_writer_add_node(w, "Gather", "", pad->name);
    dv_writer_set_int(w, out, "axis", 1);
    dv_writer_add_ints(w, out, node->n_indices, node->indices);
    return by_channel ? out->name : from_row(w, out->name, node->shape);
}

static char *write_pair(DvWriter *w, const DvNode *node, char *x)
{
    static const char *const names[] = {"Add", "Sub", "Mul", "Div", "Max", "Min", "Pow"};
    char *y = w->outputs[node->inputs[1]];
    char *left = is_map(node->shape) ? to_map(w, x, node->input_shape) : x;
    return binary(w, names[node->combine], "", left,
                  is_map(node->shape) ? to_map(w, y, node->other_shape) : y);
}

static char *write_reduce(DvWriter *w, const DvNode *node, char *x)
{
    const bool pools = node->op == DV_OP_GLOBAL_POOL;
    const char *op = node->combine == DV_COMBINE_ADD    ? "ReduceSum"
                     : node->combine == DV_COMBINE_MEAN ? "ReduceMean"
                     : node->combine == DV_COMBINE_MAX  ? "ReduceMax"
                                                        : "ReduceMin";
    Pb__Node *out = dv_writer_add_node(w, op, "", to_map(w, x, node->input_shape));
    if (node->combine == DV_COMBINE_ADD)
        dv_writer_add_ints(w, out, 1 + pools, (const int[]){1 + pools, 3});
    else
        dv_writer_set_ints(w, out, "axes", pools ? DV_DIMS(2, 3) : DV_DIMS(1));
    return from_map(w, out->name, node->shape);
}

static char *write_norm(DvWriter *w, const DvNode *node, char *x)
{
    if (node->op == DV_OP_LRN) {
        Pb__Node *out = dv_writer_add_node(w, "LRN", "", to_map(w, x, node->shape));
        dv_writer_set_int(w, out, "size", node->norm.size);
        dv_writer_set_float(w, out, "alpha", node->norm.alpha);
        dv_writer_set_float(w, out, "beta", node->norm.beta);
        dv_writer_set_float(w, out, "bias", node->norm.epsilon);
        return from_map(w, out->name, node->shape);
    }
    Pb__Node *out =
        dv_writer_add_node(w, "LayerNormalization", "", is_map(node->shape) ? transpose(w, x, true) : x);
    g_autofree float *ones = g_new(float, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++)
        ones[c] = 1;
    dv_writer_add_floats(w, out, ".weight", DV_DIMS(node->shape.channels), ones);
    dv_writer_set_float(w, out, "epsilon", node->norm.epsilon);
    return is_map(node->shape) ? transpose(w, out->name, false) : out->name;
}

static char *write_along_channels(DvWriter *w, const DvNode *node, char *x)
{
    Pb__Node *out = dv_writer_add_node(w, op_names[node->op], "", x);
    dv_writer_set_int(w, out, "axis", 1);
    if (node->op == DV_OP_CONCAT)
        out->input[out->n_input++] = w->outputs[node->inputs[1]];
    return out->name;
}

static char *write_constant(DvWriter *w, const DvNode *node)
{
    Pb__Node *out = dv_writer_add_node(w, "Identity", "", NULL);
    dv_writer_add_floats(w, out, ".values", DV_DIMS(1, node->n_weights), node->weights);
    return from_row(w, out->name, node->shape);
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
    case DV_OP_MAX_POOL:
    case DV_OP_AVERAGE_POOL:
        return write_window(w, node, x);
    case DV_OP_DENSE:
        return write_dense(w, node, x);
    case DV_OP_ADD:
    case DV_OP_COMBINE:
        return write_pair(w, node, x);
    case DV_OP_SOFTMAX:
    case DV_OP_LOG_SOFTMAX:
    case DV_OP_CONCAT:
        return write_along_channels(w, node, x);
    case DV_OP_LAYER_NORM:
    case DV_OP_LRN:
        return write_norm(w, node, x);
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
