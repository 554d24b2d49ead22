#include "backend/cuda/moves.cuh"

/* A launch of its own, since both inputs may be one node. */
DV_DEVICE void concat_backward_second(const DvCudaCall &call, int i)
{
    int position = i;
    const int c = take(position, call.node.other_shape.channels);
    call.dother[i] += call.dy[position * call.node.shape.channels + call.node.input_shape.channels + c];
}

void dv_cuda_run_moves(DvQueue *queue, const DvCudaCall *call)
{
    if (!call->dy)
        for_each<move_forward>(queue, *call, call->node.shape);
    if (call->dx)
        for_each<move_backward>(queue, *call, call->node.input_shape);
    if (call->dother)
        for_each<concat_backward_second>(queue, *call, call->node.other_shape);
}
