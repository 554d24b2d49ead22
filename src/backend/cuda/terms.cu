#include "backend/cuda/terms.cuh"

static __global__ void clear_gradients(const DvObjective objective, int blocks_each, int count)
{
    int node = (int)blockIdx.x;
    const int first = take(node, blocks_each) * DV_CUDA_BLOCK + (int)threadIdx.x;
    const DvGradientSlot slot = objective.slots[node];
    const int end = objective.holds[node] ? count * slot.positions * slot.channels : 0;
    for (int i = first; i < end; i += blocks_each * DV_CUDA_BLOCK)
        slot.values[i] = 0;
}

static __global__ void add_all_terms(const DvObjective objective)
{
    add_terms(objective, (int)blockIdx.x);
}

void dv_cuda_seed_gradients(DvQueue *queue, const DvObjective *objective, int largest, int count)
{
    const int blocks_each = MIN(divide_up(count * largest, 16 * DV_CUDA_BLOCK), 256);
    launch(queue, clear_gradients, objective->n_slots * blocks_each)(*objective, blocks_each, count);
    launch(queue, add_all_terms, count)(*objective);
}
