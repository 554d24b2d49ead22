/* The start of a backward pass. The terms are data, so one captured graph serves every objective. */
#include "backend/cuda/launch.cuh"

static __global__ void clear_gradients(const DvGradientSlot *slots, int blocks_each, int count)
{
    int node = (int)blockIdx.x;
    const int first = take(node, blocks_each) * DV_CUDA_BLOCK + (int)threadIdx.x;
    const DvGradientSlot slot = slots[node];
    for (int i = first; i < count * slot.positions * slot.channels; i += blocks_each * DV_CUDA_BLOCK)
        slot.values[i] = 0;
}

/* A block for each item. A value belongs to the thread (position + channel) mod the block, so terms that meet
 * are added in their order. */
static __global__ void add_terms(const DvGradientSlot *slots, const DvTermRange *ranges, const DvTerm *terms)
{
    const int item = (int)blockIdx.x;
    const DvTermRange range = ranges[item];
    for (int t = range.first; t < range.end; t++) {
        const DvTerm term = terms[t];
        const int own = ((int)threadIdx.x + DV_CUDA_BLOCK - term.channel % DV_CUDA_BLOCK) % DV_CUDA_BLOCK;
        if (term.position != DV_WHOLE_MAP && term.position % DV_CUDA_BLOCK != own)
            continue;
        const DvGradientSlot slot = slots[term.node];
        float *values = slot.values + item * slot.positions * slot.channels + term.channel;
        if (term.position != DV_WHOLE_MAP)
            values[term.position * slot.channels] += term.weight;
        for (int p = own; term.position == DV_WHOLE_MAP && p < slot.positions; p += DV_CUDA_BLOCK)
            values[p * slot.channels] += term.weight / (float)slot.positions;
    }
}

void dv_cuda_seed_gradients(DvQueue *queue, const DvGradientSlot *slots, int n_slots, int largest,
                            const DvTermRange *ranges, const DvTerm *terms, int count)
{
    const int blocks_each = MIN(divide_up(count * largest, 16 * DV_CUDA_BLOCK), 256);
    launch(queue, clear_gradients, n_slots * blocks_each)(slots, blocks_each, count);
    launch(queue, add_terms, count)(slots, ranges, terms);
}
