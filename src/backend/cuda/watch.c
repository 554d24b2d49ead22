/* What the host can learn of a forward pass: the summary that comes down with it, or any node on request. */
#include "backend/cuda/pass.h"

/* Of the host's memory. Nodes that need more are read one by one, and are then large enough to be worth a
 * wait. */
#define MOST_FETCHED_BYTES ((gsize)512 << 20)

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
static int add_entry(const DvCudaPass *self, int node, bool copies, GArray *entries, GArray *jobs)
{
    DvSummaryPlan *plan = &self->team->summary;
    const DvShape shape = self->network->steps[node].node.shape;
    DvEntryPlan entry = {self->values[node], dv_shape_positions(shape),
                         shape.channels,     copies,
                         self->member,       1,
                         plan->n_partials,   plan->size};
    if (!copies)
        add_means(plan, &entry, jobs);
    g_array_append_val(entries, entry);
    plan->n_entries++;
    plan->size += copies ? dv_shape_size(shape) : 2 + shape.channels;
    return entry.first_result;
}

void dv_cuda_plan_summary(DvCudaTeam *team, const DvWatch *const *watches)
{
    DvSummaryPlan *plan = &team->summary;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(DvEntryPlan));
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(DvSliceJob));
    for (int k = 0; watches && k < team->n_members; k++) {
        const DvCudaPass *member = team->members[k];
        for (int node = 0; node < member->objective.n_slots && plan->size <= DV_CUDA_MOST_VALUES; node++) {
            member->places[node].on_demand = watches[k][node].on_demand && !watches[k][node].values;
            if (watches[k][node].values)
                member->places[node].values = add_entry(member, node, true, entries, jobs);
            if (watches[k][node].means)
                member->places[node].means = add_entry(member, node, false, entries, jobs);
        }
    }
    plan->n_jobs = (int)jobs->len;

    DV_TRY(&team->owner, plan->size > DV_CUDA_MOST_VALUES ? cudaErrorMemoryAllocation : cudaSuccess);
    plan->entries = DV_UPLOAD(&team->owner, DvEntryPlan, entries->data, entries->len);
    plan->jobs = DV_UPLOAD(&team->owner, DvSliceJob, jobs->data, jobs->len);
    plan->partials = DV_ZEROS(&team->owner, DvPartial, (gsize)team->capacity * plan->n_partials);
    plan->results = DV_ZEROS(&team->owner, float, (gsize)team->capacity * plan->size);
    team->pinned.summary = DV_PINNED(&team->owner, float, (gsize)team->capacity * plan->size);
}

static gsize get_size(const DvCudaPass *self, int node)
{
    return dv_shape_size(self->network->steps[node].node.shape);
}

/* For one item. */
static gsize count_on_demand(const DvCudaTeam *team)
{
    gsize floats = 0;
    for (int k = 0; k < team->n_members; k++)
        for (int node = 0; node < team->members[k]->objective.n_slots; node++)
            floats += team->members[k]->places[node].on_demand * get_size(team->members[k], node);
    return floats;
}

bool dv_cuda_fetch(DvPass *pass, GError **error)
{
    DvCudaTeam *team = ((DvCudaPass *)pass)->team;
    if (team->has_fetched || sizeof(float) * count_on_demand(team) * team->capacity > MOST_FETCHED_BYTES)
        return true;
    for (int k = 0; k < team->n_members; k++) {
        const DvCudaPass *member = team->members[k];
        for (int node = 0; node < member->objective.n_slots; node++) {
            DvSummaryPlace *place = &member->places[node];
            if (place->on_demand && !place->fetched) {
                dv_cuda_lock();
                place->fetched = DV_PINNED(&team->owner, float, get_size(member, node) * team->capacity);
                dv_cuda_unlock();
            }
            if (place->on_demand)
                DV_TRY(&team->owner, cudaMemcpyAsync(place->fetched, member->values[node],
                                                     sizeof(float) * get_size(member, node) * team->count,
                                                     cudaMemcpyDeviceToHost, team->owner.queue.stream));
        }
    }
    team->has_fetched = dv_owner_wait(&team->owner, error);
    return team->has_fetched;
}

static const float *get_summary(const DvCudaPass *self, int item)
{
    return self->team->pinned.summary + (gsize)item * self->team->summary.size;
}

bool dv_cuda_read(DvPass *pass, int item, int node, float *values, GError **error)
{
    const DvCudaPass *self = (const DvCudaPass *)pass;
    const DvSummaryPlace *place = &self->places[node];
    const gsize size = get_size(self, node);
    const float *at_hand = place->values >= 0 ? get_summary(self, item) + place->values
                           : place->on_demand && self->team->has_fetched ? place->fetched + size * item
                                                                         : NULL;
    if (at_hand) {
        memcpy(values, at_hand, sizeof(float) * size);
        return true;
    }
    DvOwner *owner = &self->team->owner;
    DV_TRY(owner, cudaMemcpyAsync(values, self->values[node] + size * item, sizeof(float) * size,
                                  cudaMemcpyDeviceToHost, owner->queue.stream));
    return dv_owner_wait(owner, error);
}

DvRange dv_cuda_reduce(const DvPass *pass, int item, int node, float *above_low)
{
    const DvCudaPass *self = (const DvCudaPass *)pass;
    g_assert(self->places[node].means >= 0);
    const float *entry = get_summary(self, item) + self->places[node].means;
    memcpy(above_low, entry + 2, sizeof(float) * self->network->steps[node].node.shape.channels);
    return (DvRange){entry[0], entry[1]};
}
