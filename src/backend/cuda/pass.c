#include "backend/cuda/pass.h"

#include "backend/gpu.h"

static void allocate(DvCudaPass *self, int n_nodes, gsize capacity)
{
    DvOwner *owner = &self->owner;
    g_autofree DvGradientSlot *slots = g_new(DvGradientSlot, n_nodes);
    for (int i = 0; i < n_nodes; i++) {
        const DvCudaStep *step = &self->network->steps[i];
        const DvShape shape = step->node.shape;
        const gsize count =
            (capacity + step->granule - 1) / step->granule * step->granule * dv_shape_size(shape);
        self->values[i] = i > 0 ? DV_ZEROS(owner, float, count) : NULL;
        self->gradients[i] = DV_ZEROS(owner, float, count);
        self->places[i] = (DvSummaryPlace){-1, .means = -1};
        slots[i] = (DvGradientSlot){self->gradients[i], dv_shape_positions(shape), shape.channels};
    }
    self->objective = (DvObjective){DV_UPLOAD(owner, DvGradientSlot, slots, n_nodes), .n_slots = n_nodes};
    self->shares = DV_ZEROS(owner, float, capacity * self->network->n_shares);
    if (self->network->needs_blas)
        dv_owner_start_blas(owner, ((const DvGpu *)self->pass.network->backend)->workspace_bytes);
}

DvPass *dv_cuda_pass_new(const DvNetwork *network, int capacity, GError **error)
{
    const DvCudaNetwork *own = (const DvCudaNetwork *)network;
    const int n_nodes = network->graph->n_nodes;
    if ((double)capacity * MAX(own->largest, own->n_shares) > DV_CUDA_MOST_VALUES) {
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED, _("CUDA: A batch of %d is too large for this model."),
                    capacity);
        return NULL;
    }
    if (!dv_check_memory(2.0 * sizeof(float) * capacity * dv_shape_size(network->graph->nodes[0].shape),
                         error))
        return NULL;

    DvCudaPass *self = g_new(DvCudaPass, 1);
    *self = (DvCudaPass){{network, .capacity = capacity},
                         own,
                         .values = g_new0(float *, n_nodes),
                         .gradients = g_new0(float *, n_nodes),
                         .places = g_new(DvSummaryPlace, n_nodes)};
    dv_cuda_lock();
    dv_owner_init(&self->owner);
    allocate(self, n_nodes, capacity);
    dv_cuda_unlock();
    if (dv_owner_wait(&self->owner, error))
        return &self->pass;
    dv_cuda_pass_free(&self->pass);
    return NULL;
}

void dv_cuda_pass_free(DvPass *pass)
{
    DvCudaPass *self = (DvCudaPass *)pass;
    dv_cuda_lock();
    if (self->team && --self->team->n_left == 0)
        dv_cuda_team_free(self->team);
    dv_owner_clear(&self->owner);
    dv_cuda_unlock();
    g_free(self->values);
    g_free(self->gradients);
    g_free(self->places);
    g_free(self);
}
