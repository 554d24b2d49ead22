#include "backend/cuda/rows.cuh"

static __global__ void run_rows(const DvCudaCall call, int rows)
{
    const int index = (int)(blockIdx.x * (DV_CUDA_BLOCK / WARP) + threadIdx.x / WARP);
    if (index < rows)
        run_row(call, index);
}

void dv_cuda_run_rows(DvQueue *queue, const DvCudaCall *call)
{
    const int rows = call->count * count_rows(call->node);
    launch(queue, run_rows, divide_up(rows, DV_CUDA_BLOCK / WARP))(*call, rows);
}
