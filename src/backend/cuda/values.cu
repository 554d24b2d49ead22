/* Launches the operators that work on each value, and has those that broadcast. */
#include "backend/cuda/values.cuh"

/* The index of a place in a shape whose axes of length 1 are broadcast. */
DV_DEVICE int locate(const DvShape &shape, int item, int y, int x, int c)
{
    return ((item * shape.height + y % shape.height) * shape.width + x % shape.width) * shape.channels +
           c % shape.channels;
}

DV_DEVICE void combine_forward(const DvCudaCall &call, int i)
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

DV_DEVICE void combine_backward_first(const DvCudaCall &call, int i)
{
    call.dx[i] += gather_combined(call, call.node.input_shape, 0, i);
}

DV_DEVICE void combine_backward_second(const DvCudaCall &call, int i)
{
    call.dother[i] += gather_combined(call, call.node.other_shape, 1, i);
}

void dv_cuda_run_values(DvQueue *queue, const DvCudaCall *call)
{
    if (call->node.op != DV_OP_COMBINE && !call->dy)
        for_each<values_forward>(queue, *call, call->node.shape);
    else if (call->node.op != DV_OP_COMBINE)
        for_each<values_backward>(queue, *call, call->node.shape);
    else if (!call->dy)
        for_each<combine_forward>(queue, *call, call->node.shape);
    if (call->node.op == DV_OP_COMBINE && call->dx)
        for_each<combine_backward_first>(queue, *call, call->node.input_shape);
    if (call->node.op == DV_OP_COMBINE && call->dother)
        for_each<combine_backward_second>(queue, *call, call->node.other_shape);
}
