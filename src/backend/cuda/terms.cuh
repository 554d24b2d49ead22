/* The start of a backward pass. */
#pragma once

#include "backend/cuda/launch.cuh"

/* All of a block calls it. A value belongs to the thread (position + channel) mod the block, so terms that
 * meet are added in their order. */
DV_DEVICE void add_terms(const DvObjective &objective, int item)
{
    const DvTermRange range = objective.ranges[item];
    for (int t = range.first; t < range.end; t++) {
        const DvTerm term = objective.terms[t];
        const int own = ((int)threadIdx.x + DV_CUDA_BLOCK - term.channel % DV_CUDA_BLOCK) % DV_CUDA_BLOCK;
        if (term.position != DV_WHOLE_MAP && term.position % DV_CUDA_BLOCK != own)
            continue;
        const DvGradientSlot slot = objective.slots[term.node];
        float *values = slot.values + item * slot.positions * slot.channels + term.channel;
        if (term.position != DV_WHOLE_MAP)
            values[term.position * slot.channels] += term.weight;
        for (int p = own; term.position == DV_WHOLE_MAP && p < slot.positions; p += DV_CUDA_BLOCK)
            values[p * slot.channels] += term.weight / (float)slot.positions;
    }
}
