/* Where the places of a DvConvPlan read and write. */
#pragma once

#include "backend/cuda/launch.cuh"

/* One place of a phase, in one item. */
struct Place {
    bool exists;
    int y, x;     /* Where a tap of (0, 0) reads */
    int from, to; /* The indices of the item's source, and of the place's first result */
};

DV_DEVICE Place find_place(const DvConvPlan &plan, const DvPhase &phase, int row, int count)
{
    const int x = take(row, phase.width);
    const int y = take(row, phase.height);
    if (row >= count)
        return {};
    const int position =
        (phase.origin.y + y * plan.to_step.y) * plan.to.width + phase.origin.x + x * plan.to_step.x;
    return {true, y * plan.from_step.y, x * plan.from_step.x, row * size_of(plan.from),
            row * size_of(plan.to) + position * plan.to.channels};
}

/* The index of the first channel under a tap, or -1 in the padding. */
DV_DEVICE int find_source(const DvConvPlan &plan, const Place &place, DvOffset tap)
{
    const int y = place.y + tap.y;
    const int x = place.x + tap.x;
    const bool inside = place.exists && y >= 0 && y < plan.from.height && x >= 0 && x < plan.from.width;
    return inside ? place.from + (y * plan.from.width + x) * plan.from.channels : -1;
}

/* Four of a group's channels, from `first` on, with zeros past its last. */
DV_DEVICE float4 load_quad(const DvConvPlan &plan, const float *channels, int first)
{
    const float *at = channels + first;
    if (plan.depth % 4 == 0)
        return *reinterpret_cast<const float4 *>(at);
    const int left = plan.depth - first;
    return make_float4(at[0], left > 1 ? at[1] : 0, left > 2 ? at[2] : 0, left > 3 ? at[3] : 0);
}

/* The weights of a phase in a group, as rows of divide_up(width, 4) fours. */
DV_DEVICE const float4 *find_weights(const DvConvPlan &plan, const DvPhase &phase, int group)
{
    const size_t rows = ((size_t)group * plan.n_taps + phase.first_tap) * divide_up(plan.depth, 4) * 4;
    return reinterpret_cast<const float4 *>(plan.weights) + rows * divide_up(plan.width, 4);
}
