/* Convolutions with too few channels to fill a tile. Neighbouring threads write neighbouring values. */
#include "backend/cuda/conv.cuh"

DV_DEVICE void add_scaled(float4 &sums, float value, float4 weights)
{
    sums.x += value * weights.x;
    sums.y += value * weights.y;
    sums.z += value * weights.z;
    sums.w += value * weights.w;
}

/* A thread for each four units of a place. */
static __global__ void convolve_direct(const DvConvPlan plan, const float *__restrict__ from, int count,
                                       const DvEpilogue epilogue)
{
    const int width = divide_up(plan.width, 4);
    int index = thread_index();
    const int quad = take(index, width);
    const int group = take(index, plan.groups);
    const int row = take(index, count * plan.most_places);
    if (index >= plan.n_phases)
        return;
    const DvPhase phase = plan.phases[index];
    const Place place = find_place(plan, phase, row, count);
    if (!place.exists)
        return;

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

/* A thread for each channel of a place. */
static __global__ void convolve_depthwise(const DvConvPlan plan, const float *__restrict__ from, int count,
                                          const DvEpilogue epilogue)
{
    int index = thread_index();
    const int channel = take(index, plan.groups);
    const int row = take(index, count * plan.most_places);
    if (index >= plan.n_phases)
        return;
    const DvPhase phase = plan.phases[index];
    const Place place = find_place(plan, phase, row, count);
    float sum = 0;
    for (int tap = phase.first_tap; tap < phase.first_tap + phase.n_taps; tap++) {
        const int source = find_source(plan, place, plan.taps[tap]);
        if (source >= 0)
            sum += from[source + channel] * plan.weights[tap * plan.groups + channel];
    }
    if (place.exists)
        emit(epilogue, place.to + channel, channel, sum);
}

void dv_cuda_convolve_directly(DvQueue *queue, const DvConvPlan *plan, const float *from, int count,
                               DvEpilogue epilogue)
{
    const int threads = plan->n_phases * count * plan->most_places * plan->groups * divide_up(plan->width, 4);
    launch(queue, plan->kind == DV_CONV_DEPTHWISE ? convolve_depthwise : convolve_direct,
           divide_up(threads, DV_CUDA_BLOCK))(*plan, from, count, epilogue);
}
