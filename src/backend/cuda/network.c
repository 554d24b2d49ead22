#include "backend/cuda/network.h"

#include "backend/gpu.h"

/* A first layer with this many inputs is taken to read a list of features. */
#define SPARSE_INPUTS 2048

/* cuBLAS chooses its algorithm by a product's shape. So each layer always multiplies the same number of
 * items, as many as cost about the same as one. */
#define LEAST_COLUMNS 8
#define MOST_COLUMNS 256
#define CHEAP_PRODUCT (1 << 25)

static bool reads_list(const DvGraph *graph, const DvNode *node)
{
    int from = node->inputs[0];
    while (graph->nodes[from].op == DV_OP_NORMALIZE || graph->nodes[from].op == DV_OP_RESHAPE)
        from = graph->nodes[from].inputs[0];
    return from == 0 && graph->nodes[0].shape.channels >= SPARSE_INPUTS;
}

static float *upload_turned(DvCudaNetwork *self, const DvNode *node)
{
    const int size = dv_shape_size(node->input_shape);
    g_autofree float *turned = g_new(float, node->n_weights);
    for (int i = 0; i < size; i++)
        for (int unit = 0; unit < node->units; unit++)
            turned[i * node->units + unit] = node->weights[unit * size + i];
    return DV_UPLOAD(&self->owner, float, turned, node->n_weights);
}

static void plan_dense(DvCudaNetwork *self, DvCudaStep *step, const DvNode *node)
{
    const int size = dv_shape_size(node->input_shape);
    step->is_sparse = !self->is_small && reads_list(self->network.graph, node);
    step->turned = step->is_sparse || self->is_small ? upload_turned(self, node) : NULL;
    step->node.weights =
        step->is_sparse ? step->turned : DV_UPLOAD(&self->owner, float, node->weights, node->n_weights);
    if (self->is_small)
        return;

    step->columns = LEAST_COLUMNS;
    while (step->columns < MOST_COLUMNS &&
           (double)step->columns * MAX(node->units, 32) * MAX(size, 32) < CHEAP_PRODUCT)
        step->columns *= 2;
    step->granule = step->columns;
    self->steps[node->inputs[0]].granule = MAX(self->steps[node->inputs[0]].granule, step->columns);
    self->needs_blas = true;
    if (step->is_sparse)
        self->n_shares = MAX(self->n_shares, (size + DV_SPARSE_SHARE - 1) / DV_SPARSE_SHARE * node->units);
}

static bool plan_conv(DvCudaNetwork *self, DvCudaStep *step, const DvNode *node, GError **error)
{
    for (int backward = 0; backward < 2; backward++) {
        DvConvPlan *plan = backward ? &step->backward : &step->forward;
        if (!dv_cuda_plan_conv(&self->owner, node, backward, plan, error))
            return false;
        plan->multiprocessors = ((const DvGpu *)self->network.backend)->multiprocessors;
        if (plan->splits > 1 && !self->is_small)
            self->n_shares = MAX(self->n_shares, plan->splits * dv_shape_size(plan->to));
    }
    return true;
}

static int *upload_indices(DvOwner *owner, const DvNode *node)
{
    const int sources = dv_shape_size(node->input_shape) / (dv_shape_size(node->shape) / node->n_indices);
    const int count = 2 * node->n_indices + sources + 1;
    g_autofree int *all = g_new0(int, count);
    int *starts = all + node->n_indices;
    int *readers = starts + sources + 1;
    memcpy(all, node->indices, sizeof(int) * node->n_indices);
    for (int i = 0; i < node->n_indices; i++)
        if (node->indices[i] >= 0)
            starts[node->indices[i]]++;
    for (int source = 0; source < sources; source++)
        starts[source + 1] += starts[source];
    for (int i = node->n_indices - 1; i >= 0; i--)
        if (node->indices[i] >= 0)
            readers[--starts[node->indices[i]]] = i;
    return DV_UPLOAD(owner, int, all, count);
}

static bool plan_step(DvCudaNetwork *self, int index, GError **error)
{
    const DvNode *node = &self->network.graph->nodes[index];
    DvCudaStep *step = &self->steps[index];
    *step = (DvCudaStep){*node, .varies = index == 0, .granule = 1};
    for (int k = 0; k < dv_op_count_inputs(node->op); k++)
        step->varies |= self->steps[node->inputs[k]].varies;
    self->largest = MAX(self->largest, dv_shape_size(node->shape));

    step->node.name = NULL;
    step->node.weights = NULL;
    step->node.bias = DV_UPLOAD(&self->owner, float, node->bias, node->n_bias);
    step->node.indices = node->op == DV_OP_GATHER ? upload_indices(&self->owner, node) : NULL;
    if (node->op == DV_OP_CONV)
        return plan_conv(self, step, node, error);
    if (node->op == DV_OP_DENSE)
        plan_dense(self, step, node);
    else
        step->node.weights = DV_UPLOAD(&self->owner, float, node->weights, node->n_weights);
    return true;
}

DvNetwork *dv_cuda_network_new(const DvBackend *backend, const DvGraph *graph, GError **error)
{
    DvCudaNetwork *self = g_new(DvCudaNetwork, 1);
    *self = (DvCudaNetwork){{backend, graph},
                            .steps = g_new0(DvCudaStep, graph->n_nodes),
                            .is_small = ((const DvGpu *)backend)->fuses && dv_cuda_is_small(graph)};
    dv_cuda_lock();
    dv_owner_init(&self->owner);
    bool ok = true;
    for (int i = 0; ok && i < graph->n_nodes && dv_owner_is_well(&self->owner); i++)
        ok = plan_step(self, i, error);
    ok = ok && dv_owner_wait(&self->owner, error);
    dv_cuda_unlock();
    if (ok) {
        dv_cuda_plan_fusing(self);
        return &self->network;
    }
    dv_cuda_network_free(&self->network);
    return NULL;
}

void dv_cuda_network_free(DvNetwork *network)
{
    DvCudaNetwork *self = (DvCudaNetwork *)network;
    dv_cuda_lock();
    dv_owner_clear(&self->owner);
    dv_cuda_unlock();
    g_free(self->steps);
    g_free(self);
}

DvRoomLeft dv_cuda_measure_room(const DvNetwork *network)
{
    const DvCudaNetwork *self = (const DvCudaNetwork *)network;
    size_t free_bytes = 0;
    size_t all_bytes = 0;
    dv_cuda_lock();
    const cudaError_t status = cudaMemGetInfo(&free_bytes, &all_bytes);
    dv_cuda_unlock();

    /* Values and gradients, and at most a summary of each channel. */
    double bytes = sizeof(float) * (double)self->n_shares;
    for (const DvCudaStep *step = self->steps; step < self->steps + network->graph->n_nodes; step++)
        bytes += 2.0 * sizeof(float) * dv_shape_size(step->node.shape) +
                 (double)(sizeof(DvPartial) + sizeof(float)) * step->node.shape.channels;
    return (DvRoomLeft){status == cudaSuccess ? (double)free_bytes / bytes : 0,
                        DV_CUDA_MOST_VALUES / MAX(self->largest, self->n_shares)};
}
