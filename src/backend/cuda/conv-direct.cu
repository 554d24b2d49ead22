#include "backend/cuda/conv-direct.cuh"

static __global__ void convolve_direct(const DvConvPlan plan, const float *__restrict__ from, int count,
                                       const DvEpilogue epilogue)
{
    convolve_directly(plan, thread_index(), from, 0, count, epilogue);
}

void dv_cuda_convolve_directly(DvQueue *queue, const DvConvPlan *plan, const float *from, int count,
                               DvEpilogue epilogue)
{
    launch(queue, convolve_direct, divide_up(count_threads(*plan, count), DV_CUDA_BLOCK))(*plan, from, count,
                                                                                          epilogue);
}
