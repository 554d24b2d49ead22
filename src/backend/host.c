/* A pass: its buffers, and the walk along the graph and back.
 *
 * A large network leaves out two kinds of work. Going forward, that outside the area which has changed since
 * the item's last input. Going back, that which cannot reach the window that is wanted. Neither changes a
 * single bit.
 *
 * A dense network waits for its weights. There the items of a batch walk in groups, and all take their turn
 * at a block of weights while that is in the cache. */
#include "backend/host-private.h"

#include "base/limits.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

DvPass *dv_host_pass_new(const DvNetwork *network, int capacity, GError **error)
{
    const DvHostNetwork *own = (const DvHostNetwork *)network;
    const int n_walkers = own->goes_in_groups ? MIN(capacity, DV_GROUP_OF_ITEMS) : 1;
    const double floats =
        capacity * (double)(own->item_size + own->n_means) +
        (double)(n_walkers * own->gradients_size + own->largest_unkept + own->n_scratch + own->n_indices);
    if (!dv_check_memory(sizeof(float) * floats, error))
        return NULL;

    DvHostPass *self = g_new(DvHostPass, 1);
    *self = (DvHostPass){
        .pass = {network, .capacity = capacity},
        .network = own,
        .values = dv_host_floats_reserve(own->item_size * capacity),
        .editions = g_new0(guint, capacity),
        .unkept = dv_host_floats_reserve(own->largest_unkept),
        .slices = g_new0(DvSlice, own->n_slices * capacity),
        .means = dv_host_floats_reserve(own->n_means * capacity),
        .n_walkers = n_walkers,
    };
    for (int w = 0; w < n_walkers; w++)
        self->walkers[w] = (DvWalker){.visits = g_new0(DvVisit, network->graph->n_nodes),
                                      .gradients = dv_host_floats_reserve(own->gradients_size)};
    return &self->pass;
}

void dv_host_pass_free(DvPass *pass)
{
    DvHostPass *self = (DvHostPass *)pass;
    for (int i = 0; i < self->n_benches; i++) {
        g_aligned_free(self->benches[i].scratch);
        g_free(self->benches[i].indices);
    }
    for (int w = 0; w < self->n_walkers; w++) {
        g_aligned_free(self->walkers[w].gradients);
        g_free(self->walkers[w].visits);
    }
    g_aligned_free(self->values);
    g_aligned_free(self->unkept);
    g_aligned_free(self->means);
    g_free(self->benches);
    g_free(self->editions);
    g_free(self->slices);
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

/* One node's calls, for the items of a group. */
typedef struct {
    const DvHostPass *pass;
    void (*func)(const DvCall *call);
    const DvCall *calls;
    int n_calls;
    int n_blocks, n_threads; /* Each thread has that many blocks */
} Shared;

static void run_share(int thread, void *data)
{
    const Shared *shared = data;
    const unsigned mode = enter_float_mode(shared->pass);
    for (int block = 0; block < shared->n_blocks; block++) {
        for (int i = 0; i < shared->n_calls; i++) {
            DvCall call = shared->calls[i];
            call.part = thread * shared->n_blocks + block;
            call.n_parts = shared->n_threads * shared->n_blocks;
            call.scratch = shared->pass->benches[thread].scratch;
            call.indices = shared->pass->benches[thread].indices;
            shared->func(&call);
        }
    }
    leave_float_mode(mode);
}

static void run(const DvHostPass *self, const DvNodePlan *slot, const DvCall *calls, int n_calls)
{
    const bool backward = calls[0].dy != NULL;
    void (*func)(const DvCall *call) = backward ? slot->op->backward : slot->op->forward;
    const int n_blocks = n_calls > 1 ? MAX(slot->prepared.n_blocks[backward], 1) : 1;
    const int n_threads = slot->is_heavy && self->pass.pool ? dv_pool_count(self->pass.pool) : 1;
    if (n_threads > 1)
        dv_pool_run(self->pass.pool, run_share,
                    &(Shared){self, func, calls, n_calls, (n_blocks + n_threads - 1) / n_threads, n_threads});
    else if (n_blocks > 1)
        run_share(0, &(Shared){self, func, calls, n_calls, n_blocks, 1});
    else
        for (int i = 0; i < n_calls; i++)
            func(&calls[i]);
}

static bool is_cancelled(GCancellable *cancellable)
{
    return cancellable && g_cancellable_is_cancelled(cancellable);
}

/* ---- Areas ---- */

/* Sets each node's area to the part that `of_input` has to do with. NULL stands for everything, constants
 * included. */
static void spread_area(const DvHostPass *self, DvVisit *visits, const DvRect *of_input)
{
    visits[0] = (DvVisit){.area = of_input ? *of_input : dv_shape_area(dv_host_get_node(self, 0)->shape)};
    for (int i = 1; i < self->pass.network->graph->n_nodes; i++) {
        const DvNode *node = dv_host_get_node(self, i);
        const DvHostOp *op = self->network->slots[i].op;
        DvRect area = {0};
        for (int k = 0; of_input && k < self->network->slots[i].n_inputs; k++)
            area = dv_rect_join(area, visits[node->inputs[k]].area);
        if (!of_input || area.width > 0)
            area = of_input && op->spread ? op->spread(node, area) : dv_shape_area(node->shape);
        visits[i] = (DvVisit){.area = area};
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

/* Whether there is anything to do. */
static bool begin_forward(DvHostPass *self, const DvWalker *walker, int index, DvCall *call)
{
    const DvNodePlan *slot = &self->network->slots[index];
    const DvRect area = walker->visits[index].area;
    if (area.width == 0)
        return false;
    for (int s = slot->n_slices > 0 ? area.y / slot->slice_rows : 0;
         s < slot->n_slices && s * slot->slice_rows < area.y + area.height; s++)
        self->slices[self->network->n_slices * walker->item + slot->first_slice + s].is_known = false;

    begin_call(self, walker->item, index, area, call);
    call->rectifies = slot->rectifies;
    return call->y != call->x[0];
}

static void take_input(DvHostPass *self, DvWalker *walker, int item, const float *inputs)
{
    const DvShape shape = dv_host_get_node(self, 0)->shape;
    const float *input = inputs + (gsize)dv_shape_size(shape) * item;
    float *held = dv_host_get_values(self, item, 0);
    const bool goes_on =
        self->network->tracks_areas && self->editions[item] == self->network->edition && !self->pass.noise;
    const DvRect changed = goes_on ? find_change(shape, held, input) : (DvRect){0};
    walker->item = item;
    spread_area(self, walker->visits, goes_on ? &changed : NULL);
    memcpy(held, input, sizeof(float) * dv_shape_size(shape));
}

static void forward_group(DvHostPass *self, int count, GCancellable *cancellable)
{
    const DvPass *pass = &self->pass;
    const int end = pass->last > 0 ? pass->last + 1 : pass->network->graph->n_nodes;
    DvCall calls[DV_GROUP_OF_ITEMS];
    int i = 1;
    for (; i < end && !is_cancelled(cancellable); i++) {
        int n_calls = 0;
        for (int w = 0; w < count; w++)
            n_calls += begin_forward(self, &self->walkers[w], i, &calls[n_calls]);
        if (n_calls > 0)
            run(self, &self->network->slots[i], calls, n_calls);
    }
    for (int w = 0; w < count; w++)
        self->editions[self->walkers[w].item] = i == end && !pass->noise ? self->network->edition : 0;
}

static void forward_pass(DvPass *pass, const float *inputs, int count, GCancellable *cancellable)
{
    DvHostPass *self = (DvHostPass *)pass;
    g_assert(count <= pass->capacity);
    provide_benches(self);

    const unsigned mode = enter_float_mode(self);
    for (int first = 0; first < count; first += self->n_walkers) {
        const int size = MIN(self->n_walkers, count - first);
        for (int w = 0; w < size; w++)
            take_input(self, &self->walkers[w], first + w, inputs);
        forward_group(self, size, cancellable);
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
    run(self, &self->network->slots[node], &call, 1);
    leave_float_mode(mode);
    return self->unkept;
}

/* ---- Backward ---- */

/* A node's gradient. When first asked for it is zeroed, unless the caller can set it. Nodes that no term
 * reaches cost nothing. */
static float *reach(const DvHostPass *self, const DvWalker *walker, int node, bool *is_fresh)
{
    float *gradient = walker->gradients + self->network->slots[node].gradient_offset;
    if (is_fresh)
        *is_fresh = !walker->visits[node].reached;
    else if (!walker->visits[node].reached)
        memset(gradient, 0, sizeof(float) * dv_shape_size(dv_host_get_node(self, node)->shape));
    walker->visits[node].reached = true;
    walker->visits[node].masked = false;
    return gradient;
}

static void add_term(const DvHostPass *self, const DvWalker *walker, const DvTerm *term)
{
    const DvShape shape = dv_host_get_node(self, term->node)->shape;
    const int positions = dv_shape_positions(shape);
    g_assert(term->channel >= 0 && term->channel < shape.channels && term->position < positions);

    float *gradient = reach(self, walker, term->node, NULL) + term->channel;
    if (term->position != DV_WHOLE_MAP) {
        gradient[term->position * shape.channels] += term->weight;
        return;
    }
    const float share = term->weight / (float)positions;
    for (int p = 0; p < positions; p++)
        gradient[p * shape.channels] += share;
}

/* Whether there is anything left to do. */
static bool begin_backward(const DvHostPass *self, const DvWalker *walker, int index,
                           const DvGradients *gradients, DvCall *call)
{
    const DvNodePlan *slot = &self->network->slots[index];
    const DvNode *node = dv_host_get_node(self, index);
    const int input = node->inputs[0];
    const int n_inputs = slot->n_inputs;
    const DvRect area = !slot->op->spread ? dv_shape_area(node->input_shape)
                                          : walker->visits[n_inputs == 1 ? input : index].area;
    begin_call(self, walker->item, index, area, call);
    call->dy = walker->gradients + slot->gradient_offset;

    if (gradients->parameters && dv_op_is_trainable(node->op)) {
        call->dweights = gradients->parameters + slot->parameter_offset;
        call->dbias = call->dweights + node->n_weights;
        slot->op->learn(call);
    }
    /* Training has no use for a gradient that only leads to the input. */
    if ((!gradients->inputs && slot->parameter_offset == 0) || area.width == 0)
        return false;
    for (int k = 0; k < n_inputs; k++)
        call->dx[k] = reach(self, walker, node->inputs[k], slot->op->divides ? &call->is_fresh[k] : NULL);
    /* A tap also wants the gradient to the zeros that a ReLU has made. */
    const bool is_exact = gradients->tap && index > gradients->tap->node;
    call->x_is_rectified = !is_exact && self->network->slots[input].is_rectified;
    call->rectifies = !is_exact && slot->op->can_mask && dv_host_get_node(self, input)->op == DV_OP_RELU;
    walker->visits[input].masked = call->rectifies;
    return !walker->visits[index].masked || call->dx[0] != call->dy;
}

static void add_window(DvShape shape, DvRect window, const float *restrict from, float *restrict to)
{
    const int row = shape.width * shape.channels;
    for (int y = window.y; y < window.y + window.height; y++)
        for (int i = y * row + window.x * shape.channels, end = i + window.width * shape.channels; i < end;
             i++)
            to[i] += from[i];
}

/* Takes the terms of one item, which stand first, and returns how many they are. */
static int take_terms(const DvHostPass *self, DvWalker *walker, DvTerms terms, const DvRect *windows)
{
    const int item = walker->item = terms.terms[0].item;
    const bool has_window = self->network->tracks_areas && windows && windows[item].width > 0;
    spread_area(self, walker->visits, has_window ? &windows[item] : NULL);
    int count = 0;
    for (; count < terms.count && terms.terms[count].item == item; count++)
        walker->visits[terms.terms[count].node].has_terms = true;
    walker->terms = (DvTerms){terms.terms, count};
    return count;
}

/* Completes a node's gradient, and says whether it has to go further. */
static bool arrive(const DvHostPass *self, const DvWalker *walker, int index, const DvTap *tap)
{
    const DvVisit *visit = &walker->visits[index];
    for (int t = 0; visit->has_terms && t < walker->terms.count; t++)
        if (walker->terms.terms[t].node == index)
            add_term(self, walker, &walker->terms.terms[t]);
    if (tap && tap->node == index)
        memcpy(tap->gradient, reach(self, walker, index, NULL),
               sizeof(float) * dv_shape_size(dv_host_get_node(self, index)->shape));
    return visit->reached && visit->area.width > 0;
}

static void backward_group(const DvHostPass *self, int count, const DvGradients *gradients,
                           GCancellable *cancellable)
{
    const DvGraph *graph = self->pass.network->graph;
    const DvShape shape = graph->nodes[0].shape;
    const int last =
        gradients->tap && !gradients->inputs && !gradients->parameters ? gradients->tap->node : 0;
    const DvWalker *end = self->walkers + count;
    DvCall calls[DV_GROUP_OF_ITEMS];
    for (int i = graph->n_nodes - 1; i > last; i--) {
        if (is_cancelled(cancellable))
            return;
        int n_calls = 0;
        for (const DvWalker *walker = self->walkers; walker < end; walker++)
            n_calls += arrive(self, walker, i, gradients->tap) &&
                       begin_backward(self, walker, i, gradients, &calls[n_calls]);
        if (n_calls > 0)
            run(self, &self->network->slots[i], calls, n_calls);
    }
    for (const DvWalker *walker = self->walkers; walker < end; walker++)
        if (arrive(self, walker, last, gradients->tap) && gradients->inputs)
            add_window(shape, walker->visits[0].area, reach(self, walker, 0, NULL),
                       gradients->inputs + (gsize)dv_shape_size(shape) * walker->item);
}

static void backward_pass(DvPass *pass, DvTerms terms, const DvGradients *gradients,
                          GCancellable *cancellable)
{
    DvHostPass *self = (DvHostPass *)pass;
    const unsigned mode = enter_float_mode(self);
    for (int first = 0; first < terms.count;) {
        int size = 0;
        for (; size < self->n_walkers && first < terms.count; size++)
            first += take_terms(self, &self->walkers[size],
                                (DvTerms){terms.terms + first, terms.count - first}, gradients->windows);
        backward_group(self, size, gradients, cancellable);
    }
    leave_float_mode(mode);
}

/* From the last model, whose weights are still in the cache. */
bool dv_host_backward(DvPass *const *passes, const DvTerms *terms, int n_passes, DvGradients gradients,
                      GCancellable *cancellable, GError **error)
{
    for (int k = n_passes - 1; k >= 0; k--)
        if (passes[k])
            backward_pass(passes[k], terms[k], &gradients, cancellable);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}
