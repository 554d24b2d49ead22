/* All that the host gets of a forward pass, in two launches. Sums are doubles, so that the mean of a constant
 * channel is exactly its value. */
#include "backend/cuda/launch.cuh"

namespace
{
struct Partials {
    DvPartial of[DV_CUDA_BLOCK];
};
} // namespace

DV_DEVICE DvPartial join(const DvPartial &a, const DvPartial &b)
{
    return {a.sum + b.sum, fminf(a.low, b.low), fmaxf(a.high, b.high)};
}

/* Joins those of all threads that are a multiple of `lanes` apart. */
DV_DEVICE DvPartial join_block(Partials &shared, DvPartial own, int lanes)
{
    const int thread = (int)threadIdx.x;
    shared.of[thread] = own;
    __syncthreads();
    for (int distance = DV_CUDA_BLOCK / 2; distance >= lanes; distance /= 2) {
        if (thread < distance)
            shared.of[thread] = join(shared.of[thread], shared.of[thread + distance]);
        __syncthreads();
    }
    return shared.of[thread % lanes];
}

/* A block for each job of an item. */
static __global__ void reduce_slices(const DvSummaryPlan plan, guint32 members)
{
    DV_SHARED(Partials, shared);
    int item = (int)blockIdx.x;
    const DvSliceJob job = plan.jobs[take(item, plan.n_jobs)];
    const DvEntryPlan entry = plan.entries[job.entry];
    if (!(members >> entry.member & 1))
        return;
    int first = (int)threadIdx.x;
    const int channel = job.first_channel + take(first, entry.lanes);
    const int end = channel < entry.channels ? MIN((job.slice + 1) * DV_SLICE, entry.positions) : 0;

    DvPartial own = {0, INFINITY, -INFINITY};
    for (int p = job.slice * DV_SLICE + first; p < end; p += DV_CUDA_BLOCK / entry.lanes) {
        const float value = entry.values[(item * entry.positions + p) * entry.channels + channel];
        own = join(own, {value, value, value});
    }
    own = join_block(shared, own, entry.lanes);
    if (first == 0 && channel < entry.channels)
        plan.partials[(size_t)item * plan.n_partials + entry.first_partial + job.slice * entry.channels +
                      channel] = own;
}

/* A block for each entry of an item. */
static __global__ void write_entries(const DvSummaryPlan plan, guint32 members)
{
    DV_SHARED(Partials, shared);
    int item = (int)blockIdx.x;
    const DvEntryPlan entry = plan.entries[take(item, plan.n_entries)];
    if (!(members >> entry.member & 1))
        return;
    const int thread = (int)threadIdx.x;
    float *results = plan.results + (size_t)item * plan.size + entry.first_result;
    if (entry.copies) {
        const int size = entry.positions * entry.channels;
        for (int i = thread; i < size; i += DV_CUDA_BLOCK)
            results[i] = entry.values[item * size + i];
        return;
    }

    const DvPartial *partials = plan.partials + (size_t)item * plan.n_partials + entry.first_partial;
    const int slices = divide_up(entry.positions, DV_SLICE);
    DvPartial whole = {0, INFINITY, -INFINITY};
    for (int i = thread; i < slices * entry.channels; i += DV_CUDA_BLOCK)
        whole = join(whole, partials[i]);
    whole = join_block(shared, whole, 1);
    if (thread < 2)
        results[thread] = thread == 0 ? whole.low : whole.high;
    for (int c = thread; c < entry.channels; c += DV_CUDA_BLOCK) {
        double sum = 0;
        for (int slice = 0; slice < slices; slice++)
            sum += partials[slice * entry.channels + c].sum;
        results[2 + c] = (float)(sum / entry.positions - whole.low);
    }
}

void dv_cuda_summarise(DvQueue *queue, const DvSummaryPlan *plan, guint32 members, int count)
{
    launch(queue, reduce_slices, plan->n_jobs * count)(*plan, members);
    launch(queue, write_entries, plan->n_entries * count)(*plan, members);
}
