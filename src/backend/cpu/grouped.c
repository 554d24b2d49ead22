/* Convolution in groups. Each group's channels are copied out, and go through the ordinary convolution. */
#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"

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
    return ((gsize)dv_shape_size(shape) + DV_HOST_SLACK) / 16 * 16 + 16;
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    prepared->parts = g_new0(DvPrepared, node->groups);
    for (; prepared->n_parts < node->groups; prepared->n_parts++) {
        const DvNode part = get_part(node, prepared->n_parts);
        DV_ISA(dv_cpu_conv).choose(&part)->prepare(&part, &prepared->parts[prepared->n_parts]);
        prepared->n_scratch =
            count_room(part.input_shape) + count_room(part.shape) + prepared->parts->n_scratch;
        prepared->n_indices = prepared->parts->n_indices;
    }
}

static void run_group(const DvCall *call, int group)
{
    const DvNode part = get_part(call->node, group);
    const DvHostOp *op = DV_ISA(dv_cpu_conv).choose(&part);
    const int groups = call->node->groups;
    const int inputs = part.input_shape.channels;
    float *x = call->scratch;
    float *y = x + count_room(part.input_shape);
    const DvCall inner = {&part,
                          &call->prepared->parts[group],
                          y + count_room(part.shape),
                          call->indices,
                          {x},
                          y,
                          call->dy ? y : NULL,
                          {x},
                          .area = call->area,
                          .n_parts = 1,
                          .is_fresh = {true}};
    if (!call->dy) {
        for (int p = 0; p < dv_shape_positions(part.input_shape); p++)
            memcpy(x + p * inputs, call->x[0] + (p * groups + group) * inputs, sizeof(float) * inputs);
        op->forward(&inner);
        for (int p = 0; p < dv_shape_positions(part.shape); p++)
            memcpy(call->y + (p * groups + group) * part.units, y + p * part.units,
                   sizeof(float) * part.units);
        return;
    }
    for (int p = 0; p < dv_shape_positions(part.shape); p++)
        memcpy(y + p * part.units, call->dy + (p * groups + group) * part.units, sizeof(float) * part.units);
    op->backward(&inner);
    for (int p = 0; p < dv_shape_positions(part.input_shape); p++)
        put_floats(call->dx[0] + (p * groups + group) * inputs, x + p * inputs, inputs, call->is_fresh[0]);
}

static void run(const DvCall *call)
{
    const Span groups = take_share(call, (Span){0, call->node->groups}, 1);
    for (int group = groups.first; group < groups.end; group++)
        run_group(call, group);
}

static void learn(const DvCall *call)
{
    dv_plain_conv.learn(call);
}

const DvHostOp DV_ISA(dv_cpu_grouped) = {prepare, run, run, learn, .divides = true};
