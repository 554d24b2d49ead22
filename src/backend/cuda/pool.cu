#include "backend/cuda/pool.cuh"

void dv_cuda_run_pool(DvQueue *queue, const DvCudaCall *call)
{
    if (call->dy)
        for_each<pool_backward>(queue, *call, call->node.input_shape);
    else
        for_each<pool_forward>(queue, *call, call->node.shape);
}
