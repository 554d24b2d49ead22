/* Convolutions with too few channels to fill a tile. Neighbouring threads write neighbouring values. */
#pragma once

#include "backend/cuda/conv.cuh"

DV_DEVICE void add_scaled(float4 &sums, float value, float4 weights)
{
    sums.x += value * weights.x;
    sums.y += value * weights.y;
    sums.z += value * weights.z;
    sums.w += value * weights.w;
}

DV_DEVICE void convolve_quad(const DvConvPlan &plan, const DvPhase &phase, const Place &place, int group,
                             int quad, const float *from, const DvEpilogue &epilogue)
{
    const int width = divide_up(plan.width, 4);
    const float4 *__restrict__ weights = find_weights(plan, phase, group) + quad;
    float4 sums = {};
    for (int tap = 0; tap < phase.n_taps; tap++) {
        const int source = find_source(plan, place, plan.taps[phase.first_tap + tap]);
        for (int c = 0; source >= 0 && c < plan.depth; c += 4) {
            const float4 values = load_quad(plan, from + source + group * plan.depth, c);
            const float4 *rows = weights + ((size_t)tap * divide_up(plan.depth, 4) * 4 + c) * width;
            add_scaled(sums, values.x, rows[0]);
            if (c + 1 == plan.depth)
                break;
            add_scaled(sums, values.y, rows[width]);
            add_scaled(sums, values.z, rows[2 * width]);
            add_scaled(sums, values.w, rows[3 * width]);
        }
    }
#pragma unroll 1
    for (int unit = quad * 4; unit < MIN(quad * 4 + 4, plan.width); unit++) {
        emit(epilogue, place.to + group * plan.width + unit, group * plan.width + unit, sums.x);
        sums = make_float4(sums.y, sums.z, sums.w, 0);
    }
}

DV_DEVICE void convolve_channel(const DvConvPlan &plan, const DvPhase &phase, const Place &place, int channel,
                                const float *from, const DvEpilogue &epilogue)
{
    float sum = 0;
    for (int tap = phase.first_tap; tap < phase.first_tap + phase.n_taps; tap++) {
        const int source = find_source(plan, place, plan.taps[tap]);
        if (source >= 0)
            sum += from[source + channel] * plan.weights[tap * plan.groups + channel];
    }
    emit(epilogue, place.to + channel, channel, sum);
}

/* A thread takes four units of a place, or in a depthwise layer one. */
DV_BOTH int count_threads(const DvConvPlan &plan, int count)
{
    return plan.n_phases * count * plan.most_places * plan.groups * divide_up(plan.width, 4);
}

/* One thread's work on `count` items. `from` begins with the first of them, which is `first_item` of the
 * batch. */
DV_DEVICE void convolve_directly(const DvConvPlan &plan, int index, const float *from, int first_item,
                                 int count, const DvEpilogue &epilogue)
{
    const int quad = take(index, divide_up(plan.width, 4));
    const int group = take(index, plan.groups);
    const int row = take(index, count * plan.most_places);
    if (index >= plan.n_phases)
        return;
    const DvPhase phase = plan.phases[index];
    Place place = find_place(plan, phase, row, count);
    place.to += first_item * size_of(plan.to);
    if (place.exists && plan.kind == DV_CONV_DEPTHWISE)
        convolve_channel(plan, phase, place, group, from, epilogue);
    else if (place.exists)
        convolve_quad(plan, phase, place, group, quad, from, epilogue);
}
