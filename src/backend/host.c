/* A pass: its buffers, and the walk along the graph and back.
 *
 * A large network leaves out two kinds of work. Going forward, that outside the area which has changed since
 * the item's last input. Going back, that which cannot reach the window that is wanted. Neither changes a
 * single bit. */
#include "backend/host-private.h"

#include "base/limits.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

DvPass *dv_host_pass_new(const DvNetwork *network, int capacity, GError **error)
{
    const DvHostNetwork *own = (const DvHostNetwork *)network;
    const double floats =
        capacity * (double)(own->item_size + own->n_means) +
        (double)(own->gradients_size + own->largest_unkept + own->n_scratch + own->n_indices);
    if (!dv_check_memory(sizeof(float) * floats, error))
        return NULL;

    DvHostPass *self = g_new(DvHostPass, 1);
    *self = (DvHostPass){
        .pass = {network, .capacity = capacity},
        .network = own,
        .values = dv_host_floats_reserve(own->item_size * capacity),
        .editions = g_new0(guint, capacity),
        .gradients = dv_host_floats_reserve(own->gradients_size),
        .unkept = dv_host_floats_reserve(own->largest_unkept),
        .slices = g_new0(DvSlice, own->n_slices * capacity),
        .means = dv_host_floats_reserve(own->n_means * capacity),
        .visits = g_new0(DvVisit, network->graph->n_nodes),
    };
    return &self->pass;
}

void dv_host_pass_free(DvPass *pass)
{
    DvHostPass *self = (DvHostPass *)pass;
    for (int i = 0; i < self->n_benches; i++) {
        g_aligned_free(self->benches[i].scratch);
        g_free(self->benches[i].indices);
    }
    g_aligned_free(self->values);
    g_aligned_free(self->gradients);
    g_aligned_free(self->unkept);
    g_aligned_free(self->means);
    g_free(self->benches);
    g_free(self->editions);
    g_free(self->slices);
    g_free(self->visits);
    g_free(self);
}

static void provide_benches(DvHostPass *self)
{
    const int wanted = self->pass.pool ? dv_pool_count(self->pass.pool) : 1;
    if (self->n_benches < wanted)
        self->benches = g_renew(DvHostBench, self->benches, wanted);
    for (; self->n_benches < wanted; self->n_benches++)
        self->benches[self->n_benches] = (DvHostBench){dv_host_floats_reserve(self->network->n_scratch),
                                                       g_new(int, self->network->n_indices + DV_HOST_SLACK)};
}

/* ---- Running one node ---- */

/* Arithmetic on denormals is a hundred times slower, and saturated gradients are full of them. */
static unsigned enter_float_mode(const DvHostPass *self)
{
#ifdef __x86_64__
    const unsigned flush_to_zero = 0x8000;
    const unsigned denormals_are_zero = 0x0040;
    const unsigned previous = _mm_getcsr();
    if (self->network->host->is_tuned)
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

static void begin_call(const DvHostPass *self, int item, int index, DvRect area, DvCall *call)
{
    const DvNodePlan *slot = &self->network->slots[index];
    const DvNode *node = dv_host_get_node(self, index);
    *call = slot->call;
    call->noise = self->pass.noise;
    call->scratch = self->benches[0].scratch;
    call->indices = self->benches[0].indices;
    call->y = dv_host_get_values(self, item, index);
    call->area = area;
    for (int k = 0; k < slot->n_inputs; k++)
        call->x[k] = dv_host_get_values(self, item, node->inputs[k]);
}

typedef struct {
    const DvHostPass *pass;
    void (*func)(const DvCall *call);
    const DvCall *call;
} Shared;

static void run_part(int thread, void *data)
{
    const Shared *shared = data;
    const unsigned mode = enter_float_mode(shared->pass);
    DvCall call = *shared->call;
    call.part = thread;
    call.n_parts = dv_pool_count(shared->pass->pass.pool);
    call.scratch = shared->pass->benches[thread].scratch;
    call.indices = shared->pass->benches[thread].indices;
    shared->func(&call);
    leave_float_mode(mode);
}

static void run(const DvHostPass *self, const DvNodePlan *slot, const DvCall *call)
{
    void (*func)(const DvCall *call) = call->dy ? slot->op->backward : slot->op->forward;
    if (slot->is_heavy && self->pass.pool)
        dv_pool_run(self->pass.pool, run_part, &(Shared){self, func, call});
    else
        func(call);
}

static bool is_cancelled(GCancellable *cancellable)
{
    return cancellable && g_cancellable_is_cancelled(cancellable);
}

/* ---- Areas ---- */

/* Sets each node's area to the part that `of_input` has to do with. NULL stands for everything, constants
 * included. */
static void spread_area(DvHostPass *self, const DvRect *of_input)
{
    self->visits[0] =
        (DvVisit){.area = of_input ? *of_input : dv_shape_area(dv_host_get_node(self, 0)->shape)};
    for (int i = 1; i < self->pass.network->graph->n_nodes; i++) {
        const DvNode *node = dv_host_get_node(self, i);
        const DvHostOp *op = self->network->slots[i].op;
        DvRect area = {0};
        for (int k = 0; of_input && k < self->network->slots[i].n_inputs; k++)
            area = dv_rect_join(area, self->visits[node->inputs[k]].area);
        if (!of_input || area.width > 0)
            area = of_input && op->spread ? op->spread(node, area) : dv_shape_area(node->shape);
        self->visits[i] = (DvVisit){.area = area};
    }
}

static DvRect find_change(DvShape shape, const float *before, const float *now)
{
    const int row = shape.width * shape.channels;
    DvRect area = {0};
    for (int y = 0; y < shape.height; y++, before += row, now += row) {
        const guint8 *old = (const guint8 *)before;
        const guint8 *new = (const guint8 *)now;
        const gsize pixel = sizeof(float) * shape.channels;
        if (memcmp(old, new, pixel * shape.width) == 0)
            continue;
        gsize first = 0;
        gsize last = pixel * shape.width - 1;
        while (old[first] == new[first])
            first++;
        while (old[last] == new[last])
            last--;
        area =
            dv_rect_join(area, (DvRect){(int)(first / pixel), y, (int)(last / pixel - first / pixel) + 1, 1});
    }
    return area;
}

/* ---- Forward ---- */

static void forward_node(DvHostPass *self, int item, int index)
{
    const DvNodePlan *slot = &self->network->slots[index];
    const DvRect area = self->visits[index].area;
    if (area.width == 0)
        return;
    for (int s = slot->n_slices > 0 ? area.y / slot->slice_rows : 0;
         s < slot->n_slices && s * slot->slice_rows < area.y + area.height; s++)
        self->slices[self->network->n_slices * item + slot->first_slice + s].is_known = false;

    DvCall call;
    begin_call(self, item, index, area, &call);
    call.rectifies = slot->rectifies;
    if (call.y != call.x[0])
        run(self, slot, &call);
}

static void forward_pass(DvPass *pass, const float *inputs, int count, GCancellable *cancellable)
{
    DvHostPass *self = (DvHostPass *)pass;
    const DvGraph *graph = pass->network->graph;
    const gsize size = dv_shape_size(graph->nodes[0].shape);
    const int end = pass->last > 0 ? pass->last + 1 : graph->n_nodes;
    g_assert(count <= pass->capacity);
    provide_benches(self);

    const unsigned mode = enter_float_mode(self);
    for (int item = 0; item < count; item++, inputs += size) {
        float *held = dv_host_get_values(self, item, 0);
        const bool goes_on =
            self->network->tracks_areas && self->editions[item] == self->network->edition && !pass->noise;
        const DvRect changed = goes_on ? find_change(graph->nodes[0].shape, held, inputs) : (DvRect){0};
        spread_area(self, goes_on ? &changed : NULL);
        memcpy(held, inputs, sizeof(float) * size);
        int i = 1;
        for (; i < end && !is_cancelled(cancellable); i++)
            forward_node(self, item, i);
        self->editions[item] = i == end && !pass->noise ? self->network->edition : 0;
    }
    leave_float_mode(mode);
}

bool dv_host_forward(DvPass *const *passes, int n_passes, const float *inputs, int count,
                     GCancellable *cancellable, GError **error)
{
    for (int k = 0; k < n_passes; k++)
        if (passes[k])
            forward_pass(passes[k], inputs, count, cancellable);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

const float *dv_host_recall_values(const DvHostPass *self, int item, int node)
{
    if (!self->network->slots[node].rectifies)
        return dv_host_get_values(self, item, node);
    DvCall call;
    begin_call(self, item, node, dv_shape_area(dv_host_get_node(self, node)->shape), &call);
    call.y = self->unkept;
    const unsigned mode = enter_float_mode(self);
    run(self, &self->network->slots[node], &call);
    leave_float_mode(mode);
    return self->unkept;
}

/* ---- Backward ---- */

/* A node's gradient. When first asked for it is zeroed, unless the caller can set it. Nodes that no term
 * reaches cost nothing. */
static float *reach(DvHostPass *self, int node, bool *is_fresh)
{
    float *gradient = self->gradients + self->network->slots[node].gradient_offset;
    if (is_fresh)
        *is_fresh = !self->visits[node].reached;
    else if (!self->visits[node].reached)
        memset(gradient, 0, sizeof(float) * dv_shape_size(dv_host_get_node(self, node)->shape));
    self->visits[node].reached = true;
    self->visits[node].masked = false;
    return gradient;
}

static void add_term(DvHostPass *self, const DvTerm *term)
{
    const DvShape shape = dv_host_get_node(self, term->node)->shape;
    const int positions = dv_shape_positions(shape);
    g_assert(term->channel >= 0 && term->channel < shape.channels && term->position < positions);

    float *gradient = reach(self, term->node, NULL) + term->channel;
    if (term->position != DV_WHOLE_MAP) {
        gradient[term->position * shape.channels] += term->weight;
        return;
    }
    const float share = term->weight / (float)positions;
    for (int p = 0; p < positions; p++)
        gradient[p * shape.channels] += share;
}

static void backward_node(DvHostPass *self, int item, int index, DvGradients gradients)
{
    const DvNodePlan *slot = &self->network->slots[index];
    const DvNode *node = dv_host_get_node(self, index);
    const int input = node->inputs[0];
    const int n_inputs = slot->n_inputs;
    const DvRect area = !slot->op->spread ? dv_shape_area(node->input_shape)
                                          : self->visits[n_inputs == 1 ? input : index].area;
    DvCall call;
    begin_call(self, item, index, area, &call);
    call.dy = self->gradients + slot->gradient_offset;

    if (gradients.parameters && dv_op_is_trainable(node->op)) {
        call.dweights = gradients.parameters + slot->parameter_offset;
        call.dbias = call.dweights + node->n_weights;
        slot->op->learn(&call);
    }
    /* Training has no use for a gradient that only leads to the input. */
    if ((!gradients.inputs && slot->parameter_offset == 0) || area.width == 0)
        return;
    for (int k = 0; k < n_inputs; k++)
        call.dx[k] = reach(self, node->inputs[k], slot->op->divides ? &call.is_fresh[k] : NULL);
    /* A tap also wants the gradient to the zeros that a ReLU has made. */
    const bool is_exact = gradients.tap && index > gradients.tap->node;
    call.x_is_rectified = !is_exact && self->network->slots[input].is_rectified;
    call.rectifies = !is_exact && slot->op->can_mask && dv_host_get_node(self, input)->op == DV_OP_RELU;
    if (!self->visits[index].masked || call.dx[0] != call.dy)
        run(self, slot, &call);
    self->visits[input].masked = call.rectifies;
}

static void add_window(DvShape shape, DvRect window, const float *restrict from, float *restrict to)
{
    const int row = shape.width * shape.channels;
    for (int y = window.y; y < window.y + window.height; y++)
        for (int i = y * row + window.x * shape.channels, end = i + window.width * shape.channels; i < end;
             i++)
            to[i] += from[i];
}

/* The terms are those of one item. */
static void backward_item(DvHostPass *self, const DvTerm *terms, int n_terms, DvGradients gradients,
                          GCancellable *cancellable)
{
    const DvGraph *graph = self->pass.network->graph;
    const int item = terms[0].item;
    const bool has_window =
        self->network->tracks_areas && gradients.windows && gradients.windows[item].width > 0;
    spread_area(self, has_window ? &gradients.windows[item] : NULL);
    for (int t = 0; t < n_terms; t++)
        self->visits[terms[t].node].has_terms = true;

    for (int i = graph->n_nodes - 1; i >= 0; i--) {
        if (is_cancelled(cancellable))
            return;
        for (int t = 0; self->visits[i].has_terms && t < n_terms; t++)
            if (terms[t].node == i)
                add_term(self, &terms[t]);
        if (gradients.tap && gradients.tap->node == i) {
            memcpy(gradients.tap->gradient, reach(self, i, NULL),
                   sizeof(float) * dv_shape_size(graph->nodes[i].shape));
            if (!gradients.inputs && !gradients.parameters)
                return;
        }
        if (i > 0 && self->visits[i].reached && self->visits[i].area.width > 0)
            backward_node(self, item, i, gradients);
    }
    if (gradients.inputs && self->visits[0].reached)
        add_window(graph->nodes[0].shape, self->visits[0].area, reach(self, 0, NULL),
                   gradients.inputs + (gsize)dv_shape_size(graph->nodes[0].shape) * item);
}

static void backward_pass(DvPass *pass, const DvTerm *terms, int n_terms, DvGradients gradients,
                          GCancellable *cancellable)
{
    DvHostPass *self = (DvHostPass *)pass;
    const unsigned mode = enter_float_mode(self);
    for (int first = 0, end = 0; first < n_terms; first = end) {
        while (end < n_terms && terms[end].item == terms[first].item)
            end++;
        backward_item(self, terms + first, end - first, gradients, cancellable);
    }
    leave_float_mode(mode);
}

/* From the last model, whose weights are still in the cache. */
bool dv_host_backward(DvPass *const *passes, const DvTerms *terms, int n_passes, DvGradients gradients,
                      GCancellable *cancellable, GError **error)
{
    for (int k = n_passes - 1; k >= 0; k--)
        if (passes[k])
            backward_pass(passes[k], terms[k].terms, terms[k].count, gradients, cancellable);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}
