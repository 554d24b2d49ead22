#include "backend/host.h"

#include "base/limits.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

typedef struct {
    const DvHostOp *op;
    DvPrepared prepared;
    gsize offset;           /* Of the node's values among one item's */
    gsize parameter_offset; /* Of its weights in DvGradients.parameters */
} Slot;

typedef struct {
    DvNetwork network;
    const DvHostBackend *host;
    Slot *slots;
    gsize item_size, n_scratch, n_indices;
} Network;

typedef struct {
    DvPass pass;
    const Network *network;
    float *values;    /* [item][item_size] */
    float *gradients; /* [item_size], for the item in hand */
    bool *reached;    /* Per node: whether its gradient is set */
    float *scratch;
    int *indices;
} Pass;

float *dv_host_floats_new(gsize count)
{
    return g_aligned_alloc0(count + DV_HOST_SLACK, sizeof(float), 64);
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

void dv_host_network_reload(DvNetwork *network)
{
    Network *self = (Network *)network;
    for (int i = 1; i < network->graph->n_nodes; i++) {
        Slot *slot = &self->slots[i];
        prepared_clear(&slot->prepared);
        if (slot->op->prepare)
            slot->op->prepare(&network->graph->nodes[i], &slot->prepared);
        self->n_scratch = MAX(self->n_scratch, slot->prepared.n_scratch);
        self->n_indices = MAX(self->n_indices, slot->prepared.n_indices);
    }
}

/* An upper bound: one copy for each direction, with the units and the inputs rounded up to whole tiles. */
static double count_packed_floats(const DvNode *node)
{
    if (!dv_op_is_trainable(node->op))
        return 0;
    const double taps = node->op == DV_OP_CONV ? node->window.y.size * node->window.x.size : 1;
    const double inputs = node->n_weights / taps / node->units;
    const double groups = inputs == 1 && node->groups == node->units ? 1 : MAX(node->groups, 1);
    const bool packs_backward = node->op == DV_OP_CONV || inputs < DV_HOST_LONG_INPUT;
    return taps * (inputs * (node->units + groups * DV_HOST_SLACK) +
                   packs_backward * (inputs + DV_HOST_SLACK) * node->units);
}

DvNetwork *dv_host_network_new(const DvBackend *backend, const DvGraph *graph, GError **error)
{
    double packed = 0;
    for (int i = 0; i < graph->n_nodes; i++)
        packed += count_packed_floats(&graph->nodes[i]);
    if (!dv_check_memory(sizeof(float) * (packed + (double)graph->n_weights), error))
        return NULL;

    Network *self = g_new0(Network, 1);
    self->network = (DvNetwork){backend, graph};
    self->host = (const DvHostBackend *)backend;
    self->slots = g_new0(Slot, graph->n_nodes);

    gsize parameters = 0;
    for (int i = 0; i < graph->n_nodes; i++) {
        const DvNode *node = &graph->nodes[i];
        self->slots[i].op =
            self->host->ops[node->op] ? self->host->ops[node->op] : dv_plain_backend.ops[node->op];
        self->slots[i].offset = self->item_size;
        self->slots[i].parameter_offset = parameters;
        self->item_size += ((gsize)dv_shape_size(node->shape) + DV_HOST_SLACK + 15) / 16 * 16;
        if (dv_op_is_trainable(node->op))
            parameters += (gsize)node->n_weights + (gsize)node->n_bias;
    }
    dv_host_network_reload(&self->network);
    return &self->network;
}

void dv_host_network_free(DvNetwork *network)
{
    Network *self = (Network *)network;
    for (int i = 0; i < network->graph->n_nodes; i++)
        prepared_clear(&self->slots[i].prepared);
    g_free(self->slots);
    g_free(self);
}

DvPass *dv_host_pass_new(const DvNetwork *network, int capacity, GError **error)
{
    const Network *host = (const Network *)network;
    const double floats =
        (capacity + 1.0) * (double)host->item_size + (double)(host->n_scratch + host->n_indices);
    if (!dv_check_memory(sizeof(float) * floats, error))
        return NULL;

    Pass *self = g_new0(Pass, 1);
    self->pass = (DvPass){network, capacity, 0};
    self->network = host;
    self->values = dv_host_floats_new(host->item_size * capacity);
    self->gradients = dv_host_floats_new(host->item_size);
    self->reached = g_new0(bool, network->graph->n_nodes);
    self->scratch = dv_host_floats_new(host->n_scratch);
    self->indices = g_new0(int, host->n_indices + DV_HOST_SLACK);
    return &self->pass;
}

void dv_host_pass_free(DvPass *pass)
{
    Pass *self = (Pass *)pass;
    g_aligned_free(self->values);
    g_aligned_free(self->gradients);
    g_aligned_free(self->scratch);
    g_free(self->reached);
    g_free(self->indices);
    g_free(self);
}

/* Arithmetic on denormals is a hundred times slower, and saturated gradients are full of them. */
static unsigned enter_float_mode(const Pass *self)
{
#ifdef __x86_64__
    const unsigned flush_to_zero = 0x8000;
    const unsigned denormals_are_zero = 0x0040;
    const unsigned previous = _mm_getcsr();
    if (self->network->host->flush_denormals)
        _mm_setcsr(previous | flush_to_zero | denormals_are_zero);
    return previous;
#else
    return 0;
#endif
}

static void leave_float_mode(unsigned previous)
{
#ifdef __x86_64__
    _mm_setcsr(previous);
#endif
}

static const DvNode *node_of(const Pass *self, int node)
{
    return &self->pass.network->graph->nodes[node];
}

static float *values_of(const Pass *self, int item, int node)
{
    return self->values + self->network->item_size * item + self->network->slots[node].offset;
}

/* A node's gradient, which is zeroed when first asked for. Nodes that no term reaches cost nothing. */
static float *gradient_of(Pass *self, int node)
{
    float *gradient = self->gradients + self->network->slots[node].offset;
    if (!self->reached[node])
        memset(gradient, 0, sizeof(float) * (dv_shape_size(node_of(self, node)->shape) + DV_HOST_SLACK));
    self->reached[node] = true;
    return gradient;
}

static DvCall make_call(const Pass *self, int item, int index)
{
    DvCall call = {
        .node = node_of(self, index),
        .prepared = &self->network->slots[index].prepared,
        .noise = self->pass.noise,
        .scratch = self->scratch,
        .indices = self->indices,
        .y = values_of(self, item, index),
    };
    for (int k = 0; k < dv_op_count_inputs(call.node->op); k++)
        call.x[k] = values_of(self, item, call.node->inputs[k]);
    return call;
}

static bool is_cancelled(GCancellable *cancellable)
{
    return cancellable && g_cancellable_is_cancelled(cancellable);
}

bool dv_host_forward(DvPass *pass, const float *inputs, int count, GCancellable *cancellable, GError **error)
{
    const Pass *self = (const Pass *)pass;
    const DvGraph *graph = pass->network->graph;
    const gsize size = dv_shape_size(graph->nodes[0].shape);
    g_assert(count <= pass->capacity);

    const unsigned mode = enter_float_mode(self);
    for (int item = 0; item < count; item++) {
        memcpy(values_of(self, item, 0), inputs + size * item, sizeof(float) * size);
        for (int i = 1; i < graph->n_nodes && !is_cancelled(cancellable); i++) {
            const DvCall call = make_call(self, item, i);
            self->network->slots[i].op->forward(&call);
        }
    }
    leave_float_mode(mode);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

static void add_term(Pass *self, const DvTerm *term)
{
    const DvShape shape = node_of(self, term->node)->shape;
    const int positions = dv_shape_positions(shape);
    g_assert(term->channel >= 0 && term->channel < shape.channels && term->position < positions);

    float *gradient = gradient_of(self, term->node) + term->channel;
    if (term->position != DV_WHOLE_MAP) {
        gradient[term->position * shape.channels] += term->weight;
        return;
    }
    const float share = term->weight / (float)positions;
    for (int p = 0; p < positions; p++)
        gradient[p * shape.channels] += share;
}

static void backward_node(Pass *self, int item, int index, DvGradients gradients)
{
    const Slot *slot = &self->network->slots[index];
    DvCall call = make_call(self, item, index);
    call.dy = gradient_of(self, index);

    if (gradients.parameters && dv_op_is_trainable(call.node->op)) {
        call.dweights = gradients.parameters + slot->parameter_offset;
        call.dbias = call.dweights + call.node->n_weights;
        slot->op->learn(&call);
    }
    /* Training has no use for a gradient that only leads to the input. */
    if (!gradients.inputs && slot->parameter_offset == 0)
        return;
    for (int k = 0; k < dv_op_count_inputs(call.node->op); k++)
        call.dx[k] = gradient_of(self, call.node->inputs[k]);
    slot->op->backward(&call);
}

bool dv_host_backward(DvPass *pass, const DvTerm *terms, int n_terms, DvGradients gradients,
                      GCancellable *cancellable, GError **error)
{
    Pass *self = (Pass *)pass;
    const DvGraph *graph = pass->network->graph;
    const gsize size = dv_shape_size(graph->nodes[0].shape);

    const unsigned mode = enter_float_mode(self);
    for (int next = 0; next < n_terms;) {
        const int item = terms[next].item;
        memset(self->reached, 0, sizeof(bool) * graph->n_nodes);
        for (; next < n_terms && terms[next].item == item; next++)
            add_term(self, &terms[next]);
        for (int i = graph->n_nodes - 1; i > 0 && !is_cancelled(cancellable); i--)
            if (self->reached[i])
                backward_node(self, item, i, gradients);

        if (gradients.inputs) {
            const float *restrict from = gradient_of(self, 0);
            float *restrict to = gradients.inputs + size * item;
            for (gsize i = 0; i < size; i++)
                to[i] += from[i];
        }
    }
    leave_float_mode(mode);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

bool dv_host_read(DvPass *pass, int item, int node, float *values, GError **error)
{
    const Pass *self = (const Pass *)pass;
    memcpy(values, values_of(self, item, node), sizeof(float) * dv_shape_size(node_of(self, node)->shape));
    return true;
}

DvRange dv_host_reduce(const DvPass *pass, int item, int node, float *above_low)
{
    const Pass *self = (const Pass *)pass;
    return self->network->host->reduce(values_of(self, item, node), node_of(self, node)->shape, above_low);
}
