/* The simplest operators, and the back end's table. */
#include "backend/plain/plain.h"

#include <math.h>

/* The index in x of the value that becomes y[i]. */
static int normalize_source(const DvNode *node, int i)
{
    const int c = i % node->shape.channels;
    return node->reversed ? i - c + (node->shape.channels - 1 - c) : i;
}

static void normalize_forward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int i = 0; i < dv_call_size(call); i++) {
        const int c = i % node->shape.channels;
        call->y[i] = (call->x[0][normalize_source(node, i)] - node->bias[c]) / node->weights[c];
    }
}

static void normalize_backward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int i = 0; i < dv_call_size(call); i++)
        call->dx[0][normalize_source(node, i)] += call->dy[i] / node->weights[i % node->shape.channels];
}

static void reshape_forward(const DvCall *call)
{
    memcpy(call->y, call->x[0], sizeof(float) * dv_call_size(call));
}

static void reshape_backward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->dx[0][i] += call->dy[i];
}

static void to_planes_forward(const DvCall *call)
{
    const int channels = call->node->input_shape.channels;
    const int positions = dv_shape_positions(call->node->input_shape);
    for (int c = 0; c < channels; c++)
        for (int p = 0; p < positions; p++)
            call->y[c * positions + p] = call->x[0][p * channels + c];
}

static void to_planes_backward(const DvCall *call)
{
    const int channels = call->node->input_shape.channels;
    const int positions = dv_shape_positions(call->node->input_shape);
    for (int c = 0; c < channels; c++)
        for (int p = 0; p < positions; p++)
            call->dx[0][p * channels + c] += call->dy[c * positions + p];
}

static void relu_forward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->y[i] = call->x[0][i] < 0 ? 0 : call->x[0][i];
}

static void relu_backward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        if (call->y[i] > 0)
            call->dx[0][i] += call->dy[i];
}

static void tanh_forward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->y[i] = tanhf(call->x[0][i]);
}

static void tanh_backward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->dx[0][i] += call->dy[i] * (1 - call->y[i] * call->y[i]);
}

static void sigmoid_forward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->y[i] = 1 / (1 + expf(-call->x[0][i]));
}

static void sigmoid_backward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->dx[0][i] += call->dy[i] * call->y[i] * (1 - call->y[i]);
}

static void add_forward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->y[i] = call->x[0][i] + call->x[1][i];
}

static void add_backward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++) {
        call->dx[0][i] += call->dy[i];
        call->dx[1][i] += call->dy[i];
    }
}

static DvRange reduce(const float *values, DvShape shape, float *above_low)
{
    const int positions = dv_shape_positions(shape);
    DvRange range = {values[0], values[0]};
    for (int i = 1; i < dv_shape_size(shape); i++)
        range = (DvRange){fminf(range.low, values[i]), fmaxf(range.high, values[i])};

    for (int c = 0; c < shape.channels; c++) {
        double sum = 0;
        for (int p = 0; p < positions; p++)
            sum += (double)values[p * shape.channels + c] - range.low;
        above_low[c] = (float)(sum / positions);
    }
    return range;
}

#define OP(name) (&(const DvHostOp){.forward = name##_forward, .backward = name##_backward})

const DvHostBackend dv_plain_backend = {
    .backend = DV_HOST_BACKEND("plain"),
    .reduce = reduce,
    .ops =
        {
            [DV_OP_NORMALIZE] = OP(normalize),
            [DV_OP_RESHAPE] = OP(reshape),
            [DV_OP_TO_PLANES] = OP(to_planes),
            [DV_OP_CONV] = &dv_plain_conv,
            [DV_OP_DENSE] = &dv_plain_dense,
            [DV_OP_MAX_POOL] = &dv_plain_max_pool,
            [DV_OP_AVERAGE_POOL] = &dv_plain_average_pool,
            [DV_OP_RELU] = OP(relu),
            [DV_OP_TANH] = OP(tanh),
            [DV_OP_SIGMOID] = OP(sigmoid),
            [DV_OP_ADD] = OP(add),
            [DV_OP_SOFTMAX] = &dv_plain_softmax,
            [DV_OP_LOG_SOFTMAX] = &dv_plain_softmax,
            [DV_OP_LAYER_NORM] = &dv_plain_layer_norm,
            [DV_OP_LRN] = &dv_plain_lrn,
            [DV_OP_CONSTANT] = &dv_plain_constant,
            [DV_OP_AFFINE] = &dv_plain_affine,
            [DV_OP_PRELU] = &dv_plain_prelu,
            [DV_OP_CURVE] = &dv_plain_curve,
            [DV_OP_COMBINE] = &dv_plain_combine,
            [DV_OP_GATHER] = &dv_plain_gather,
            [DV_OP_CONCAT] = &dv_plain_concat,
            [DV_OP_GLOBAL_POOL] = &dv_plain_reduce,
            [DV_OP_REDUCE] = &dv_plain_reduce,
            [DV_OP_MATMUL] = &dv_plain_matmul,
            [DV_OP_DROPOUT] = &dv_plain_dropout,
        },
};
