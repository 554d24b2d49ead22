/* Convolution in groups. A depthwise one has its own loops, with vectors across the channels. In any other,
 * each group's channels are copied out and go through the ordinary convolution. */
#include "backend/cpu/vec.h"
#include "backend/plain/plain.h"

static bool is_depthwise(const DvNode *node)
{
    return node->groups == node->units && node->groups == node->input_shape.channels;
}

/* ---- Depthwise ---- */

/* values: [tap][channel] */
static void prepare_depthwise(const DvNode *node, DvPrepared *prepared)
{
    const int taps = node->window.y.size * node->window.x.size;
    prepared->forward.values = dv_host_floats_new(node->n_weights);
    for (int i = 0; i < node->n_weights; i++)
        prepared->forward.values[i % taps * node->units + i / taps] = node->weights[i];
}

/* to += a · b */
INLINE void add_products(float *restrict to, const float *restrict a, const float *restrict b, int size)
{
    int i = 0;
    for (; i + LANES <= size; i += LANES)
        add_to(to + i, load(a + i) * load(b + i));
    for (; i < size; i++)
        to[i] += a[i] * b[i];
}

static void run_depthwise(const DvCall *call)
{
    const DvNode *node = call->node;
    const int channels = node->units;
    for (int out = 0; out < dv_shape_positions(node->shape); out++) {
        const float *weights = call->prepared->forward.values;
        if (!call->dy)
            memcpy(call->y + out * channels, node->bias, sizeof(float) * channels);
        for (int ky = 0; ky < node->window.y.size; ky++) {
            for (int kx = 0; kx < node->window.x.size; kx++, weights += channels) {
                const int in = dv_plain_tap(node, out, ky, kx);
                if (in >= 0 && call->dy)
                    add_products(call->dx[0] + in * channels, call->dy + out * channels, weights, channels);
                else if (in >= 0)
                    add_products(call->y + out * channels, call->x[0] + in * channels, weights, channels);
            }
        }
    }
}

/* ---- Other groups ---- */

static DvNode get_part(const DvNode *node, int group)
{
    DvNode part = *node;
    part.groups = 1;
    part.input_shape.channels /= node->groups;
    part.n_bias = part.shape.channels = part.units = node->units / node->groups;
    part.n_weights /= node->groups;
    part.weights += group * part.n_weights;
    part.bias += group * part.n_bias;
    return part;
}

static gsize count_room(DvShape shape)
{
    return (gsize)dv_shape_size(shape) + DV_HOST_SLACK;
}

static void prepare_parts(const DvNode *node, DvPrepared *prepared)
{
    prepared->parts = g_new0(DvPrepared, node->groups);
    for (; prepared->n_parts < node->groups; prepared->n_parts++) {
        const DvNode part = get_part(node, prepared->n_parts);
        DV_ISA(dv_cpu_conv).prepare(&part, &prepared->parts[prepared->n_parts]);
        prepared->n_scratch =
            count_room(part.input_shape) + count_room(part.shape) + prepared->parts->n_scratch;
        prepared->n_indices = prepared->parts->n_indices;
    }
}

static void run_part(const DvCall *call, int group)
{
    const DvNode part = get_part(call->node, group);
    const int groups = call->node->groups;
    const int inputs = part.input_shape.channels;
    float *x = call->scratch;
    float *y = x + count_room(part.input_shape);
    const DvCall inner = {
        &part,    &call->prepared->parts[group], y + count_room(part.shape), call->indices, {x}, y, y,
        .dx = {x}};
    if (!call->dy) {
        for (int p = 0; p < dv_shape_positions(part.input_shape); p++)
            memcpy(x + p * inputs, call->x[0] + (p * groups + group) * inputs, sizeof(float) * inputs);
        DV_ISA(dv_cpu_conv).forward(&inner);
        for (int p = 0; p < dv_shape_positions(part.shape); p++)
            memcpy(call->y + (p * groups + group) * part.units, y + p * part.units,
                   sizeof(float) * part.units);
        return;
    }
    for (int p = 0; p < dv_shape_positions(part.shape); p++)
        memcpy(y + p * part.units, call->dy + (p * groups + group) * part.units, sizeof(float) * part.units);
    memset(x, 0, sizeof(float) * count_room(part.input_shape));
    DV_ISA(dv_cpu_conv).backward(&inner);
    for (int p = 0; p < dv_shape_positions(part.input_shape); p++)
        add_floats(call->dx[0] + (p * groups + group) * inputs, x + p * inputs, inputs);
}

/* ---- The operator, which takes any convolution ---- */

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    (node->groups == 1    ? DV_ISA(dv_cpu_conv).prepare
     : is_depthwise(node) ? prepare_depthwise
                          : prepare_parts)(node, prepared);
}

/* Backward if the call has `dy`. */
static void run(const DvCall *call)
{
    if (call->node->groups == 1)
        (call->dy ? DV_ISA(dv_cpu_conv).backward : DV_ISA(dv_cpu_conv).forward)(call);
    else if (is_depthwise(call->node))
        run_depthwise(call);
    for (int group = 0; group < call->prepared->n_parts; group++)
        run_part(call, group);
}

static void learn(const DvCall *call)
{
    (call->node->groups == 1 ? &DV_ISA(dv_cpu_conv) : &dv_plain_conv)->learn(call);
}

const DvHostOp DV_ISA(dv_cpu_any_conv) = {prepare, run, run, learn};
