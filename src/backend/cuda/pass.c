#include "backend/cuda/pass.h"

#include "base/limits.h"

static gsize get_input_size(const DvCudaPass *self)
{
    return dv_shape_size(self->network->steps[0].node.shape);
}

static void allocate(DvCudaPass *self, int n_nodes, gsize capacity)
{
    DvOwner *owner = &self->owner;
    g_autofree DvGradientSlot *slots = g_new(DvGradientSlot, n_nodes);
    for (int i = 0; i < n_nodes; i++) {
        const DvCudaStep *step = &self->network->steps[i];
        const DvShape shape = step->node.shape;
        const gsize count =
            (capacity + step->granule - 1) / step->granule * step->granule * dv_shape_size(shape);
        self->values[i] = DV_ZEROS(owner, float, count);
        self->gradients[i] = DV_ZEROS(owner, float, count);
        self->places[i] = (DvSummaryPlace){-1, -1};
        slots[i] = (DvGradientSlot){self->gradients[i], dv_shape_positions(shape), shape.channels};
    }
    self->slots = DV_UPLOAD(owner, DvGradientSlot, slots, n_nodes);
    self->shares = DV_ZEROS(owner, float, capacity * self->network->n_shares);
    self->ranges = DV_ZEROS(owner, DvTermRange, capacity);
    self->pinned.ranges = DV_PINNED(owner, DvTermRange, capacity);
    self->pinned.inputs = DV_PINNED(owner, float, capacity *get_input_size(self));
    self->pinned.gradients = DV_PINNED(owner, float, capacity *get_input_size(self));
    if (self->network->has_dense)
        dv_owner_start_blas(owner);
}

static void free_graph(gpointer graph)
{
    if (graph)
        cudaGraphExecDestroy(graph);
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
    for (int backward = 0; backward < 2; backward++)
        self->graphs[backward] = g_hash_table_new_full(NULL, NULL, NULL, free_graph);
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
    g_hash_table_unref(self->graphs[0]);
    g_hash_table_unref(self->graphs[1]);
    dv_owner_clear(&self->owner);
    dv_cuda_unlock();
    g_free(self->values);
    g_free(self->gradients);
    g_free(self->places);
    g_free(self);
}

/* ---- Graphs ---- */

/* A batch shrinks as a round ends. Rounded up by at most a quarter, its sizes need few graphs. */
static int round_count(const DvCudaPass *self)
{
    const int grain = 1 << MAX((int)g_bit_storage(self->count) - 3, 0);
    return MIN((self->count + grain - 1) / grain * grain, self->pass.capacity);
}

static cudaGraphExec_t capture(DvCudaPass *self, int count, bool backward)
{
    DvOwner *owner = &self->owner;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    dv_cuda_lock();
    DV_TRY(owner, cudaStreamBeginCapture(owner->queue.stream, cudaStreamCaptureModeThreadLocal));
    if (dv_owner_is_well(owner)) {
        dv_cuda_enqueue(self, count, backward);
        const cudaError_t ended = cudaStreamEndCapture(owner->queue.stream, &graph); /* Even after an error */
        DV_TRY(owner, ended);
    }
    DV_TRY(owner, cudaGraphInstantiateWithFlags(&ready, graph, 0));
    if (graph)
        cudaGraphDestroy(graph);
    dv_cuda_unlock();
    return dv_owner_is_well(owner) ? ready : NULL;
}

/* The first run of a size goes launch by launch, so that kernels are loaded and cuBLAS is set up outside a
 * capture. */
static void run(DvCudaPass *self, bool backward)
{
    const int count = round_count(self);
    GHashTable *graphs = self->graphs[backward];
    if (!g_hash_table_contains(graphs, GINT_TO_POINTER(count))) {
        g_hash_table_insert(graphs, GINT_TO_POINTER(count), NULL);
        dv_cuda_lock(); /* To load a kernel may wait for the whole device */
        dv_cuda_enqueue(self, count, backward);
        dv_cuda_unlock();
        return;
    }
    cudaGraphExec_t graph = g_hash_table_lookup(graphs, GINT_TO_POINTER(count));
    if (!graph) {
        graph = capture(self, count, backward);
        g_hash_table_insert(graphs, GINT_TO_POINTER(count), graph);
    }
    DV_TRY(&self->owner, cudaGraphLaunch(graph, self->owner.queue.stream));
}

/* ---- Steps ---- */

#define COPY(self, to, from, count, way)                                                                     \
    DV_TRY(&(self)->owner, cudaMemcpyAsync(to, from, sizeof *(to) * (count), way, (self)->owner.queue.stream))

bool dv_cuda_forward(DvPass *pass, const float *inputs, int count, GCancellable *cancellable, GError **error)
{
    DvCudaPass *self = (DvCudaPass *)pass;
    g_assert(count <= pass->capacity);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    self->count = count;
    memcpy(self->pinned.inputs, inputs, sizeof(float) * get_input_size(self) * count);
    COPY(self, self->values[0], self->pinned.inputs, get_input_size(self) * count, cudaMemcpyHostToDevice);
    run(self, false);
    if (self->summary.size > 0)
        COPY(self, self->pinned.summary, self->summary.results, (gsize)self->summary.size * count,
             cudaMemcpyDeviceToHost);
    return true;
}

/* The room at least doubles, so what is outgrown can wait for the end of the pass. */
static void make_room_for_terms(DvCudaPass *self, int count)
{
    self->room_for_terms = MAX(2 * count, 8 * self->pass.capacity);
    dv_cuda_lock();
    g_hash_table_remove_all(self->graphs[true]);
    self->terms = DV_ZEROS(&self->owner, DvTerm, self->room_for_terms);
    self->pinned.terms = DV_PINNED(&self->owner, DvTerm, self->room_for_terms);
    dv_cuda_unlock();
}

bool dv_cuda_backward(DvPass *pass, const DvTerm *terms, int n_terms, DvGradients gradients,
                      GCancellable *cancellable, GError **error)
{
    DvCudaPass *self = (DvCudaPass *)pass;
    g_assert(!gradients.parameters);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    if (n_terms > self->room_for_terms)
        make_room_for_terms(self, n_terms);
    if (n_terms == 0 || !dv_owner_is_well(&self->owner))
        return true;

    memset(self->pinned.ranges, 0, sizeof(DvTermRange) * round_count(self));
    for (int i = 0; i < n_terms; i++) {
        DvTermRange *range = &self->pinned.ranges[terms[i].item];
        *range = (DvTermRange){range->end > 0 ? range->first : i, i + 1};
        self->pinned.terms[i] = terms[i];
    }
    COPY(self, self->ranges, self->pinned.ranges, round_count(self), cudaMemcpyHostToDevice);
    COPY(self, self->terms, self->pinned.terms, n_terms, cudaMemcpyHostToDevice);
    run(self, true);
    COPY(self, self->pinned.gradients, self->gradients[0], get_input_size(self) * self->count,
         cudaMemcpyDeviceToHost);
    self->awaited = gradients.inputs;
    return true;
}

bool dv_cuda_finish(DvPass *pass, GError **error)
{
    DvCudaPass *self = (DvCudaPass *)pass;
    float *restrict gradients = g_steal_pointer(&self->awaited);
    const gsize size = get_input_size(self);
    if (!dv_owner_wait(&self->owner, error))
        return false;
    const float *restrict arrived = self->pinned.gradients;
    for (int item = 0; gradients && item < self->count; item++)
        if (self->pinned.ranges[item].end > 0)
            for (gsize i = size * item; i < size * (item + 1); i++)
                gradients[i] += arrived[i];
    return true;
}
