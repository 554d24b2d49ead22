/* The walk along the graph and back, as launches. Nothing here waits or allocates, so it can be captured. */
#include "backend/cuda/pass.h"

/* A gradient that this writer `sets` holds something only if the objective says so. */
static DvGradientPlace find_place(const DvCudaPass *self, int node, bool sets)
{
    return (DvGradientPlace){self->gradients[node],
                             self->objective.holds + (sets ? node : self->objective.n_slots)};
}

static DvEpilogue make_backward_epilogue(const DvCudaPass *self, const DvCudaStep *step)
{
    DvEpilogue epilogue = {.input = find_place(self, step->node.inputs[0], step->sets_input)};
    if (!step->relu_before)
        return epilogue;
    epilogue.rectified = self->values[step->relu_before];
    if (step->addition_before)
        epilogue.addition = find_place(self, step->addition_before, true);
    const DvNode *last =
        &self->network->steps[step->addition_before ? step->addition_before : step->relu_before].node;
    for (int k = 0; k < dv_op_count_inputs(last->op); k++)
        epilogue.before[k] = find_place(self, last->inputs[k], step->sets_before[k]);
    return epilogue;
}

static DvEpilogue make_forward_epilogue(const DvCudaPass *self, int index)
{
    const DvCudaStep *step = &self->network->steps[index];
    const DvNode *activation = &self->network->steps[step->activation].node;
    const int *added = self->network->steps[step->addition].node.inputs;
    return (DvEpilogue){self->values[index],
                        step->node.bias,
                        step->addition ? self->values[MIN(added[0], added[1])] : NULL,
                        step->addition ? self->values[step->addition] : NULL,
                        step->activation ? self->values[step->activation] : NULL,
                        activation->op,
                        .curve = activation->curve};
}

static void run_conv(DvCudaPass *self, const DvCudaStep *step, const DvCudaCall *call)
{
    const DvConvPlan *plan = call->dy ? &step->backward : &step->forward;
    const float *from = call->dy ? call->dy : call->x;
    if (plan->kind == DV_CONV_TILED)
        dv_cuda_convolve_tiled(&self->owner.queue, plan, from, call->count, self->shares, call->epilogue);
    else
        dv_cuda_convolve_directly(&self->owner.queue, plan, from, call->count, call->epilogue);
}

/* cuBLAS goes by columns. To it an item is a column, and weights of [units][size] are size × units. The
 * columns past the batch hold what is left from before, and nothing reads their results. */
static void multiply(DvOwner *owner, const DvCudaStep *step, const DvCudaCall *call)
{
    const bool backward = call->dy != NULL;
    const int size = dv_shape_size(call->node.input_shape);
    const int rows = backward ? size : call->node.units;
    const int terms = backward ? call->node.units : size;
    const bool transposed = backward == step->is_sparse;
    const float *from = backward ? call->dy : call->x;
    float *to = backward ? call->dx : call->y;
    const float one = 1;
    const float kept = backward;
    for (gsize item = 0; item < (gsize)call->count; item += step->columns)
        DV_TRY_BLAS(owner,
                    cublasSgemm(owner->blas, transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, rows,
                                step->columns, terms, &one, call->node.weights, transposed ? terms : rows,
                                from + item * terms, terms, &kept, to + item * rows, rows));
}

static void run_dense(DvCudaPass *self, const DvCudaStep *step, const DvCudaCall *call)
{
    const int units = call->node.units;
    if (step->is_sparse && !call->dy) {
        dv_cuda_multiply_sparsely(&self->owner.queue, call, self->shares);
        return;
    }
    multiply(&self->owner, step, call);
    if (!call->dy)
        dv_cuda_sum_shares(&self->owner.queue, call->y, 1, call->count * units, units, call->epilogue);
}

/* To gather the gradient of a broadcast constant would take long, and lead nowhere. */
static float *find_gradient(const DvCudaPass *self, const DvNode *reader, int node)
{
    return (reader->op == DV_OP_COMBINE || reader->op == DV_OP_MATMUL) && !self->network->steps[node].varies
               ? NULL
               : self->gradients[node];
}

static DvCudaCall make_call(const DvCudaPass *self, int index, int count, bool backward)
{
    const DvCudaStep *step = &self->network->steps[index];
    const DvNode *node = &step->node;
    DvCudaCall call = {*node, count, .y = self->values[index],
                       .dy = backward ? self->gradients[index] : NULL};
    if (dv_op_count_inputs(node->op) > 0) {
        call.x = self->values[node->inputs[0]];
        call.dx = backward ? find_gradient(self, node, node->inputs[0]) : NULL;
    }
    if (dv_op_count_inputs(node->op) > 1) {
        call.other = self->values[node->inputs[1]];
        call.dother = backward ? find_gradient(self, node, node->inputs[1]) : NULL;
    }
    call.epilogue = backward ? make_backward_epilogue(self, step) : make_forward_epilogue(self, index);
    return call;
}

/* The node to take at that turn, or 0 if it needs no turn of its own. */
static int find_node(const DvCudaNetwork *network, int turn, bool backward)
{
    const int index = backward ? network->network.graph->n_nodes - turn : turn;
    const DvCudaStep *step = &network->steps[index];
    return (backward ? step->varies && !step->is_fused_back : !step->is_fused) ? index : 0;
}

void dv_cuda_upload_fused(DvCudaPass *self, bool backward)
{
    const DvCudaNetwork *network = self->network;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(DvFusedStep));
    for (int turn = 1; network->is_small && turn < network->network.graph->n_nodes; turn++) {
        const int index = find_node(network, turn, backward);
        const DvCudaStep *step = &network->steps[index];
        DvFusedStep fused = {dv_cuda_get_family(step->node.op), make_call(self, index, 1, backward),
                             backward ? step->backward : step->forward};
        if (step->turned && !backward)
            fused.call.node.weights = step->turned;
        if (index > 0)
            g_array_append_val(steps, fused);
    }
    self->fused[backward].steps = DV_UPLOAD(&self->team->owner, DvFusedStep, steps->data, steps->len);
    self->fused[backward].count = (int)steps->len;
}

static void run_step(DvCudaPass *self, int index, int count, bool backward)
{
    static void (*const runners[])(DvQueue * queue, const DvCudaCall *call) = {
        [DV_FAMILY_VALUES] = dv_cuda_run_values, [DV_FAMILY_MOVES] = dv_cuda_run_moves,
        [DV_FAMILY_POOL] = dv_cuda_run_pool,     [DV_FAMILY_ROWS] = dv_cuda_run_rows,
        [DV_FAMILY_MATMUL] = dv_cuda_run_matmul,
    };
    const DvCudaStep *step = &self->network->steps[index];
    const DvCudaCall call = make_call(self, index, count, backward);
    const DvFamily family = dv_cuda_get_family(step->node.op);
    if (family == DV_FAMILY_CONV)
        run_conv(self, step, &call);
    else if (family == DV_FAMILY_DENSE)
        run_dense(self, step, &call);
    else
        runners[family](&self->owner.queue, &call);
}

void dv_cuda_enqueue(DvCudaPass *self, int count, bool backward)
{
    const DvCudaNetwork *network = self->network;
    if (network->is_small) {
        dv_cuda_run_fused(&self->owner.queue, self->fused[backward].steps, self->fused[backward].count,
                          backward ? &self->objective : NULL, count);
        return;
    }
    if (backward)
        dv_cuda_seed_gradients(&self->owner.queue, &self->objective, network->largest, count);
    for (int turn = 1; turn < network->network.graph->n_nodes; turn++)
        if (find_node(network, turn, backward) > 0)
            run_step(self, find_node(network, turn, backward), count, backward);
}
