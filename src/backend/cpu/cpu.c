/* The operators that work value by value, the reduction to neurons, and the back end's table. */
#include "backend/cpu/vec.h"

/* The means and then the deviations, repeated until they line up with the vectors again. */
static void normalize_prepare(const DvNode *node, DvPrepared *prepared)
{
    const int period = node->shape.channels * LANES;
    float *values = prepared->forward.values = dv_host_floats_new(2 * (gsize)period);
    for (int i = 0; i < period; i++) {
        values[i] = node->bias[i % node->shape.channels];
        values[period + i] = node->weights[i % node->shape.channels];
    }
}

static void normalize_forward(const DvCall *call)
{
    if (call->node->reversed) {
        dv_plain_backend.ops[DV_OP_NORMALIZE]->forward(call);
        return;
    }
    const int size = dv_call_size(call);
    const int period = call->node->shape.channels * LANES;
    const float *mean = call->prepared->forward.values;
    for (int i = 0, k = 0; i < size; i += LANES, k = k + LANES == period ? 0 : k + LANES)
        store(call->y + i, (load(call->x[0] + i) - load(mean + k)) / load(mean + period + k));
}

static void normalize_backward(const DvCall *call)
{
    if (call->node->reversed) {
        dv_plain_backend.ops[DV_OP_NORMALIZE]->backward(call);
        return;
    }
    const int size = dv_call_size(call);
    const int period = call->node->shape.channels * LANES;
    const float *std = call->prepared->forward.values + period;
    for (int i = 0, k = 0; i < size; i += LANES, k = k + LANES == period ? 0 : k + LANES)
        add_to(call->dx[0] + i, load(call->dy + i) / load(std + k));
}

static void relu_forward(const DvCall *call)
{
    const int size = dv_call_size(call);
    const float *restrict x = call->x[0];
    float *restrict y = call->y;
    for (int i = 0; i < size; i += LANES)
        store(y + i, pick(load(x + i) < 0, splat(0), load(x + i)));
}

static void relu_backward(const DvCall *call)
{
    const int size = dv_call_size(call);
    const float *restrict y = call->y;
    const float *restrict dy = call->dy;
    float *restrict dx = call->dx[0];
    for (int i = 0; i < size; i += LANES)
        add_to(dx + i, pick(load(y + i) > 0, load(dy + i), splat(0)));
}

static void add_forward(const DvCall *call)
{
    const int size = dv_call_size(call);
    for (int i = 0; i < size; i += LANES)
        store(call->y + i, load(call->x[0] + i) + load(call->x[1] + i));
}

static void add_backward(const DvCall *call)
{
    add_floats(call->dx[0], call->dy, dv_call_size(call));
    add_floats(call->dx[1], call->dy, dv_call_size(call));
}

/* Several chains at once, so that each comparison or addition need not wait for the last. */
enum {
    CHAINS = 4,
};

static DvRange find_range(const float *values, int size)
{
    Vec lows[CHAINS];
    Vec highs[CHAINS];
    for (int k = 0; k < CHAINS; k++)
        lows[k] = highs[k] = splat(values[0]);

    int i = 0;
    for (; i + CHAINS * LANES <= size; i += CHAINS * LANES) {
        UNROLLED
        for (int k = 0; k < CHAINS; k++) {
            const Vec value = load(values + i + k * LANES);
            lows[k] = pick(value < lows[k], value, lows[k]);
            highs[k] = pick(value > highs[k], value, highs[k]);
        }
    }
    for (int k = 1; k < CHAINS; k++) {
        lows[0] = pick(lows[k] < lows[0], lows[k], lows[0]);
        highs[0] = pick(highs[k] > highs[0], highs[k], highs[0]);
    }

    DvRange range = {values[0], values[0]};
    for (int lane = 0; lane < LANES; lane++)
        range = (DvRange){MIN(lows[0][lane], range.low), MAX(highs[0][lane], range.high)};
    for (; i < size; i++)
        range = (DvRange){MIN(values[i], range.low), MAX(values[i], range.high)};
    return range;
}

static DvRange reduce(const float *values, DvShape shape, float *above_low)
{
    const int positions = dv_shape_positions(shape);
    const DvRange range = find_range(values, dv_shape_size(shape));

    for (int c = 0; c < shape.channels; c += LANES) {
        Vec sums[CHAINS] = {{0}};
        int p = 0;
        for (; p + CHAINS <= positions; p += CHAINS) {
            UNROLLED
            for (int k = 0; k < CHAINS; k++)
                sums[k] += load(values + (p + k) * shape.channels + c) - range.low;
        }
        for (; p < positions; p++)
            sums[0] += load(values + p * shape.channels + c) - range.low;

        const Vec mean = (sums[0] + sums[1] + sums[2] + sums[3]) / (float)positions;
        for (int lane = 0; lane < MIN(LANES, shape.channels - c); lane++)
            above_low[c + lane] = mean[lane];
    }
    return range;
}

const DvHostBackend DV_ISA(dv_cpu_backend) = {
    .backend = DV_HOST_BACKEND(G_STRINGIFY(DV_KERNELS)),
    .reduce = reduce,
    .flush_denormals = true,
    .ops =
        {
            [DV_OP_NORMALIZE] = &(const DvHostOp){normalize_prepare, normalize_forward, normalize_backward,
                                                  NULL},
            [DV_OP_CONV] = &DV_ISA(dv_cpu_any_conv),
            [DV_OP_DENSE] = &DV_ISA(dv_cpu_dense),
            [DV_OP_MAX_POOL] = &DV_ISA(dv_cpu_max_pool),
            [DV_OP_RELU] = &(const DvHostOp){.forward = relu_forward, .backward = relu_backward},
            [DV_OP_ADD] = &(const DvHostOp){.forward = add_forward, .backward = add_backward},
        },
};
