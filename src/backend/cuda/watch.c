/* What the host can learn of a forward pass: the summary that comes down with it, or any node on request. */
#include "backend/cuda/pass.h"

static void add_means(DvSummaryPlan *plan, DvEntryPlan *entry, GArray *jobs)
{
    const int slices = (entry->positions + DV_SLICE - 1) / DV_SLICE;
    const int most_lanes = entry->positions == 1 ? DV_CUDA_BLOCK : 32;
    for (entry->lanes = 1; entry->lanes < MIN(entry->channels, most_lanes);)
        entry->lanes *= 2;
    for (DvSliceJob job = {.entry = plan->n_entries}; job.slice < slices; job.slice++)
        for (job.first_channel = 0; job.first_channel < entry->channels; job.first_channel += entry->lanes)
            g_array_append_val(jobs, job);
    plan->n_partials += slices * entry->channels;
}

/* Returns where its results start. */
static int add_entry(DvCudaPass *self, int node, bool copies, GArray *entries, GArray *jobs)
{
    DvSummaryPlan *plan = &self->summary;
    const DvShape shape = self->network->steps[node].node.shape;
    DvEntryPlan entry = {
        self->values[node], dv_shape_positions(shape), shape.channels, copies, 1, plan->n_partials,
        plan->size};
    if (!copies)
        add_means(plan, &entry, jobs);
    g_array_append_val(entries, entry);
    plan->n_entries++;
    plan->size += copies ? dv_shape_size(shape) : 2 + shape.channels;
    return entry.first_result;
}

bool dv_cuda_watch(DvPass *pass, const DvWatch *watches, GError **error)
{
    DvCudaPass *self = (DvCudaPass *)pass;
    DvSummaryPlan *plan = &self->summary;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(DvEntryPlan));
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(DvSliceJob));
    g_assert(self->count == 0 && plan->n_entries == 0);
    for (int node = 0; node < pass->network->graph->n_nodes; node++) {
        if (plan->size > DV_CUDA_MOST_VALUES)
            return dv_cuda_fail(cudaErrorMemoryAllocation, error);
        if (watches[node].values)
            self->places[node].values = add_entry(self, node, true, entries, jobs);
        if (watches[node].means)
            self->places[node].means = add_entry(self, node, false, entries, jobs);
    }
    plan->n_jobs = (int)jobs->len;

    dv_cuda_lock();
    plan->entries = DV_UPLOAD(&self->owner, DvEntryPlan, entries->data, entries->len);
    plan->jobs = DV_UPLOAD(&self->owner, DvSliceJob, jobs->data, jobs->len);
    plan->partials = DV_ZEROS(&self->owner, DvPartial, (gsize)pass->capacity * plan->n_partials);
    plan->results = DV_ZEROS(&self->owner, float, (gsize)pass->capacity * plan->size);
    self->pinned.summary = DV_PINNED(&self->owner, float, (gsize)pass->capacity * plan->size);
    dv_cuda_unlock();
    return dv_owner_wait(&self->owner, error);
}

static const float *get_summary(const DvCudaPass *self, int item)
{
    return self->pinned.summary + (gsize)item * self->summary.size;
}

bool dv_cuda_read(DvPass *pass, int item, int node, float *values, GError **error)
{
    DvCudaPass *self = (DvCudaPass *)pass;
    const gsize size = dv_shape_size(self->network->steps[node].node.shape);
    if (self->places[node].values >= 0) {
        memcpy(values, get_summary(self, item) + self->places[node].values, sizeof(float) * size);
        return true;
    }
    DV_TRY(&self->owner, cudaMemcpyAsync(values, self->values[node] + size * item, sizeof(float) * size,
                                         cudaMemcpyDeviceToHost, self->owner.queue.stream));
    return dv_owner_wait(&self->owner, error);
}

DvRange dv_cuda_reduce(const DvPass *pass, int item, int node, float *above_low)
{
    const DvCudaPass *self = (const DvCudaPass *)pass;
    g_assert(self->places[node].means >= 0);
    const float *entry = get_summary(self, item) + self->places[node].means;
    memcpy(above_low, entry + 2, sizeof(float) * self->network->steps[node].node.shape.channels);
    return (DvRange){entry[0], entry[1]};
}
