/* Plans a graph once: each node's operator, and where its values and its gradient lie. */
#include "backend/host-private.h"
#include "base/limits.h"
#include "base/machine.h"

/* In multiplications: of a node that is worth waking threads for, and of a graph that is worth comparing
 * inputs for. */
#define HEAVY_NODE 2e6
#define HEAVY_GRAPH 1e7

/* So many weights are packed by several threads. */
#define MANY_WEIGHTS 10000000
#define MOST_PACKERS 4

float *dv_host_floats_reserve(gsize count)
{
    const gsize bytes = sizeof(float) * (count + DV_HOST_SLACK);
    float *floats =
        g_aligned_alloc(count + DV_HOST_SLACK, sizeof(float), bytes >= DV_HUGE_PAGE ? DV_HUGE_PAGE : 64);
    dv_machine_want_huge_pages(floats, count + DV_HOST_SLACK);
    return floats;
}

float *dv_host_floats_new(gsize count)
{
    return memset(dv_host_floats_reserve(count), 0, sizeof(float) * (count + DV_HOST_SLACK));
}

static void prepared_clear(DvPrepared *prepared)
{
    for (int i = 0; i < prepared->n_parts; i++)
        prepared_clear(&prepared->parts[i]);
    g_free(prepared->parts);
    g_aligned_free(prepared->forward.values);
    g_aligned_free(prepared->backward.values);
    g_free(prepared->forward.offsets);
    g_free(prepared->backward.offsets);
    *prepared = (DvPrepared){0};
}

typedef struct {
    DvHostNetwork *network;
    int next; /* The first node that no thread has taken */
} Preparing;

static void prepare_nodes(int thread, void *data)
{
    Preparing *work = data;
    const DvGraph *graph = work->network->network.graph;
    for (int i = g_atomic_int_add(&work->next, 1); i < graph->n_nodes; i = g_atomic_int_add(&work->next, 1))
        if (work->network->slots[i].op->prepare)
            work->network->slots[i].op->prepare(&graph->nodes[i], &work->network->slots[i].prepared);
}

/* A layer does, and so does a scaling that shifts. */
static bool fills_zeros(const DvNode *node)
{
    bool shifts = false;
    for (int c = 0; (node->op == DV_OP_NORMALIZE || node->op == DV_OP_AFFINE) && c < node->n_bias; c++)
        shifts |= node->bias[c] != 0;
    return shifts || dv_op_is_trainable(node->op);
}

/* `pool` may be NULL. */
static void prepare(DvHostNetwork *self, DvPool *pool)
{
    const DvGraph *graph = self->network.graph;
    bool is_filled = false;
    self->edition++;
    for (int i = 1; i < graph->n_nodes; i++) {
        DvNodePlan *slot = &self->slots[i];
        prepared_clear(&slot->prepared);
        slot->prepared.x_is_full = is_filled && !self->slots[graph->nodes[i].inputs[0]].is_rectified;
        for (int next = i + 1; next < MIN(i + 3, graph->n_nodes); next++)
            slot->prepared.is_pooled |= graph->nodes[next].op == DV_OP_MAX_POOL;
        for (int k = 0; k < slot->n_inputs; k++)
            slot->prepared.is_constant[k] = graph->nodes[graph->nodes[i].inputs[k]].op == DV_OP_CONSTANT;
        is_filled |= fills_zeros(&graph->nodes[i]);
    }
    Preparing work = {self, 1};
    if (pool)
        dv_pool_run(pool, prepare_nodes, &work);
    else
        prepare_nodes(0, &work);
    for (int i = 1; i < graph->n_nodes; i++) {
        self->n_scratch = MAX(self->n_scratch, self->slots[i].prepared.n_scratch);
        self->n_indices = MAX(self->n_indices, self->slots[i].prepared.n_indices);
    }
}

void dv_host_network_reload(DvNetwork *network)
{
    prepare((DvHostNetwork *)network, NULL);
}

/* An upper bound, with the units and the inputs rounded up to whole vectors. A convolution has a copy for
 * each direction, which Winograd's method makes four times as large. */
static double count_packed_floats(const DvNode *node)
{
    if (!dv_op_is_trainable(node->op))
        return 0;
    const double taps = node->op == DV_OP_CONV ? node->window.y.size * node->window.x.size : 1;
    const double inputs = node->n_weights / taps / node->units;
    const double groups = inputs == 1 && node->groups == node->units ? 1 : MAX(node->groups, 1);
    const double backward = node->op == DV_OP_CONV ? (inputs + DV_HOST_SLACK) * node->units : 0;
    return (taps == 9 && inputs >= 64 ? 36 : taps) *
           (inputs * (node->units + groups * DV_HOST_SLACK) + backward);
}

static gsize count_room(const DvNode *node)
{
    return ((gsize)dv_shape_size(node->shape) + DV_HOST_SLACK + 15) / 16 * 16;
}

static bool keeps_zeros(DvOp op)
{
    return op == DV_OP_MAX_POOL || op == DV_OP_RESHAPE || op == DV_OP_TO_PLANES || op == DV_OP_DROPOUT;
}

static void plan_node(DvHostNetwork *self, int index, const int *readers)
{
    const DvNode *node = &self->network.graph->nodes[index];
    DvNodePlan *slot = &self->slots[index];
    DvNodePlan *input = &self->slots[node->inputs[0]];
    const int size = dv_shape_size(node->shape);
    slot->op = self->host->ops[node->op] ? self->host->ops[node->op] : dv_plain_backend.ops[node->op];
    if (slot->op->choose)
        slot->op = slot->op->choose(node);
    slot->call = (DvCall){node, &slot->prepared, .n_parts = 1};
    slot->n_inputs = dv_op_count_inputs(node->op);
    slot->is_rectified = node->op == DV_OP_RELU || (keeps_zeros(node->op) && input->is_rectified);
    slot->is_heavy =
        slot->op->divides && (size >= 2 * DV_LARGE_NODE || dv_node_count_multiplications(node) >= HEAVY_NODE);

    const bool fuses = node->op == DV_OP_RELU && node->inputs[0] > 0 && input->op->can_rectify &&
                       readers[node->inputs[0]] == 1 && size >= DV_LARGE_NODE;
    if (fuses) {
        input->rectifies = true;
        self->largest_unkept = MAX(self->largest_unkept, (gsize)size);
    }
    slot->offset = fuses || slot->op->keeps_values ? input->offset : self->item_size;
    self->item_size += fuses || slot->op->keeps_values ? 0 : count_room(node);

    if (self->host->is_tuned && size >= DV_LARGE_NODE && node->shape.height > 1) {
        slot->slice_rows = MAX(DV_LARGE_NODE / 4 / (size / node->shape.height), 1);
        slot->n_slices = (node->shape.height + slot->slice_rows - 1) / slot->slice_rows;
        slot->first_slice = (int)self->n_slices;
        slot->means_offset = self->n_means;
        self->n_slices += slot->n_slices;
        self->n_means += (gsize)slot->n_slices * node->shape.channels;
    }
}

typedef struct {
    gsize offset, size;
} Room;

/* The last one freed that is large enough, since that is the likeliest to be in a cache. */
static Room take_room(DvHostNetwork *self, GArray *spare, const DvNode *node)
{
    for (guint i = spare->len; i-- > 0 && spare->len - i < 64;) {
        const Room room = g_array_index(spare, Room, i);
        if (room.size >= count_room(node)) {
            g_array_remove_index(spare, i);
            return room;
        }
    }
    self->gradients_size += count_room(node);
    return (Room){self->gradients_size - count_room(node), count_room(node)};
}

/* A gradient is needed from its node's last reader back to the node itself. */
static void plan_gradients(DvHostNetwork *self, const int *readers)
{
    const DvGraph *graph = self->network.graph;
    g_autoptr(GArray) spare = g_array_new(false, false, sizeof(Room));
    g_autofree Room *rooms = g_new0(Room, graph->n_nodes);
    for (int i = graph->n_nodes - 1; i >= 0; i--) {
        const DvNode *node = &graph->nodes[i];
        if (rooms[i].size == 0)
            rooms[i] = take_room(self, spare, node);
        self->slots[i].gradient_offset = rooms[i].offset;
        const bool hands_on = i > 0 && self->slots[i].op->passes_gradient && readers[node->inputs[0]] == 1;
        for (int k = 0; k < dv_op_count_inputs(node->op); k++)
            if (rooms[node->inputs[k]].size == 0)
                rooms[node->inputs[k]] =
                    k == 0 && hands_on ? rooms[i] : take_room(self, spare, &graph->nodes[node->inputs[k]]);
        if (!hands_on)
            g_array_append_val(spare, rooms[i]);
    }
}

DvNetwork *dv_host_network_new(const DvBackend *backend, const DvGraph *graph, GError **error)
{
    double packed = 0;
    for (int i = 0; i < graph->n_nodes; i++)
        packed += count_packed_floats(&graph->nodes[i]);
    if (!dv_check_memory(sizeof(float) * (packed + (double)graph->n_weights), error))
        return NULL;

    const DvHostBackend *host = (const DvHostBackend *)backend;
    g_autofree int *readers = dv_graph_count_readers(graph);
    DvHostNetwork *self = g_new(DvHostNetwork, 1);
    *self = (DvHostNetwork){{backend, graph},
                            host,
                            g_new0(DvNodePlan, graph->n_nodes),
                            count_room(graph->nodes),
                            .tracks_areas = host->is_tuned && graph->work >= HEAVY_GRAPH &&
                                            graph->nodes[0].shape.height > 1};
    self->goes_in_groups = host->is_tuned && dv_graph_is_mostly_dense(graph);
    gsize parameters = 0;
    for (int i = 1; i < graph->n_nodes; i++) {
        plan_node(self, i, readers);
        self->slots[i].parameter_offset = parameters;
        if (dv_op_is_trainable(graph->nodes[i].op))
            parameters += (gsize)graph->nodes[i].n_weights + (gsize)graph->nodes[i].n_bias;
    }
    plan_gradients(self, readers);
    g_autoptr(DvPool) pool = graph->n_weights >= MANY_WEIGHTS
                                 ? dv_pool_new(MIN(dv_machine_count_cores(), MOST_PACKERS), NULL)
                                 : NULL;
    prepare(self, pool);
    return &self->network;
}

void dv_host_network_free(DvNetwork *network)
{
    DvHostNetwork *self = (DvHostNetwork *)network;
    for (int i = 0; i < network->graph->n_nodes; i++)
        prepared_clear(&self->slots[i].prepared);
    g_free(self->slots);
    g_free(self);
}
