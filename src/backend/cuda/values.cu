/* The operators that work on each value, or on each pair, by itself. */
#include "backend/cuda/launch.cuh"

DV_DEVICE int normalize_source(const DvNode &node, int i)
{
    const int c = i % node.shape.channels;
    return node.reversed ? i - c + (node.shape.channels - 1 - c) : i;
}

DV_DEVICE float prelu_slope(const DvCudaCall &call, int i)
{
    return call.x[i] > 0 ? 1 : call.node.weights[i % call.node.shape.channels];
}

DV_EACH(values_forward)
{
    const DvNode &node = call.node;
    const int c = i % node.shape.channels;
    switch (node.op) {
    case DV_OP_NORMALIZE:
        call.y[i] = (call.x[normalize_source(node, i)] - node.bias[c]) / node.weights[c];
        break;
    case DV_OP_AFFINE:
        call.y[i] = call.x[i] * node.weights[c] + node.bias[c];
        break;
    case DV_OP_PRELU:
        call.y[i] = call.x[i] * prelu_slope(call, i);
        break;
    case DV_OP_ADD:
        call.y[i] = call.x[i] + call.other[i];
        break;
    default:
        call.y[i] = activate(node.op, node.curve, call.x[i]);
    }
}

/* A slope can be infinite, as a root's is at 0, and must then not spoil a gradient that is 0. */
DV_EACH(values_backward)
{
    const DvNode &node = call.node;
    const float dy = call.dy[i];
    if (dy == 0)
        return;
    switch (node.op) {
    case DV_OP_NORMALIZE:
        call.dx[normalize_source(node, i)] += dy / node.weights[i % node.shape.channels];
        break;
    case DV_OP_AFFINE:
        call.dx[i] += dy * node.weights[i % node.shape.channels];
        break;
    case DV_OP_PRELU:
        call.dx[i] += dy * prelu_slope(call, i);
        break;
    case DV_OP_ADD:
        call.dx[i] += dy;
        call.dother[i] += dy;
        break;
    case DV_OP_RELU:
        if (call.y[i] > 0)
            call.dx[i] += dy;
        break;
    case DV_OP_TANH:
        call.dx[i] += dy * (1 - call.y[i] * call.y[i]);
        break;
    case DV_OP_SIGMOID:
        call.dx[i] += dy * call.y[i] * (1 - call.y[i]);
        break;
    default:
        call.dx[i] += dy * dv_formula_slope(&node.curve, call.x[i]);
    }
}

/* The index of a place in a shape whose axes of length 1 are broadcast. */
DV_DEVICE int locate(const DvShape &shape, int item, int y, int x, int c)
{
    return ((item * shape.height + y % shape.height) * shape.width + x % shape.width) * shape.channels +
           c % shape.channels;
}

DV_EACH(combine_forward)
{
    const DvNode &node = call.node;
    int item = i;
    const int c = take(item, node.shape.channels);
    const int x = take(item, node.shape.width);
    const int y = take(item, node.shape.height);
    call.y[i] = dv_formula_combine(node.combine, call.x[locate(node.input_shape, item, y, x, c)],
                                   call.other[locate(node.other_shape, item, y, x, c)]);
}

/* Value `i` of one side gathers from every place that it was broadcast to. */
DV_DEVICE float gather_combined(const DvCudaCall &call, const DvShape &own, int side, int i)
{
    const DvNode &node = call.node;
    const int first_c = take(i, own.channels);
    const int first_x = take(i, own.width);
    const int first_y = take(i, own.height);
    float sum = 0;
    for (int y = first_y; y < node.shape.height; y += own.height) {
        for (int x = first_x; x < node.shape.width; x += own.width) {
            for (int c = first_c; c < node.shape.channels; c += own.channels) {
                const float dy = call.dy[locate(node.shape, i, y, x, c)];
                if (dy != 0)
                    sum += dy * dv_formula_combine_slope(
                                    node.combine, call.x[locate(node.input_shape, i, y, x, c)],
                                    call.other[locate(node.other_shape, i, y, x, c)], side);
            }
        }
    }
    return sum;
}

DV_EACH(combine_backward_first)
{
    call.dx[i] += gather_combined(call, call.node.input_shape, 0, i);
}

DV_EACH(combine_backward_second)
{
    call.dother[i] += gather_combined(call, call.node.other_shape, 1, i);
}

void dv_cuda_run_values(DvQueue *queue, const DvCudaCall *call)
{
    if (call->node.op != DV_OP_COMBINE)
        for_each(queue, call->dy ? values_backward : values_forward, *call, call->node.shape);
    else if (!call->dy)
        for_each(queue, combine_forward, *call, call->node.shape);
    if (call->node.op == DV_OP_COMBINE && call->dx)
        for_each(queue, combine_backward_first, *call, call->node.input_shape);
    if (call->node.op == DV_OP_COMBINE && call->dother)
        for_each(queue, combine_backward_second, *call, call->node.other_shape);
}
