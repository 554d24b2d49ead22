/* The walk along the graph and back, as launches. Nothing here waits or allocates, so it can be captured. */
#include "backend/cuda/pass.h"

static void (*const runners[DV_N_OPS])(DvQueue *queue, const DvCudaCall *call) = {
    [DV_OP_NORMALIZE] = dv_cuda_run_values,  [DV_OP_RESHAPE] = dv_cuda_run_moves,
    [DV_OP_TO_PLANES] = dv_cuda_run_moves,   [DV_OP_MAX_POOL] = dv_cuda_run_pool,
    [DV_OP_AVERAGE_POOL] = dv_cuda_run_pool, [DV_OP_RELU] = dv_cuda_run_values,
    [DV_OP_TANH] = dv_cuda_run_values,       [DV_OP_SIGMOID] = dv_cuda_run_values,
    [DV_OP_ADD] = dv_cuda_run_values,        [DV_OP_SOFTMAX] = dv_cuda_run_rows,
    [DV_OP_LOG_SOFTMAX] = dv_cuda_run_rows,  [DV_OP_LAYER_NORM] = dv_cuda_run_rows,
    [DV_OP_LRN] = dv_cuda_run_rows,          [DV_OP_CONSTANT] = dv_cuda_run_moves,
    [DV_OP_AFFINE] = dv_cuda_run_values,     [DV_OP_PRELU] = dv_cuda_run_values,
    [DV_OP_CURVE] = dv_cuda_run_values,      [DV_OP_COMBINE] = dv_cuda_run_values,
    [DV_OP_GATHER] = dv_cuda_run_moves,      [DV_OP_CONCAT] = dv_cuda_run_moves,
    [DV_OP_GLOBAL_POOL] = dv_cuda_run_rows,  [DV_OP_REDUCE] = dv_cuda_run_rows,
    [DV_OP_DROPOUT] = dv_cuda_run_moves,     [DV_OP_MATMUL] = dv_cuda_run_matmul,
};

static DvEpilogue make_epilogue(const DvCudaPass *self, const DvCudaStep *step, const DvCudaCall *call)
{
    if (call->dy)
        return (DvEpilogue){call->dx, .adds = true};
    const DvNode *activation = &self->network->steps[step->activation].node;
    return (DvEpilogue){call->y,         false,
                        call->node.bias, step->activation ? self->values[step->activation] : NULL,
                        activation->op,  activation->curve};
}

static void run_conv(DvCudaPass *self, const DvCudaStep *step, const DvCudaCall *call)
{
    const DvConvPlan *plan = call->dy ? &step->backward : &step->forward;
    const float *from = call->dy ? call->dy : call->x;
    if (plan->kind == DV_CONV_TILED)
        dv_cuda_convolve_tiled(&self->owner.queue, plan, from, call->count, self->shares,
                               make_epilogue(self, step, call));
    else
        dv_cuda_convolve_directly(&self->owner.queue, plan, from, call->count,
                                  make_epilogue(self, step, call));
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
        dv_cuda_multiply_sparsely(&self->owner.queue, call, self->shares, make_epilogue(self, step, call));
        return;
    }
    multiply(&self->owner, step, call);
    if (!call->dy)
        dv_cuda_sum_shares(&self->owner.queue, call->y, 1, call->count * units, units,
                           make_epilogue(self, step, call));
}

/* To gather the gradient of a broadcast constant would take long, and lead nowhere. */
static float *find_gradient(const DvCudaPass *self, const DvNode *reader, int node)
{
    return (reader->op == DV_OP_COMBINE || reader->op == DV_OP_MATMUL) && !self->network->steps[node].varies
               ? NULL
               : self->gradients[node];
}

static void run_step(DvCudaPass *self, int index, int count, bool backward)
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

    if (node->op == DV_OP_CONV)
        run_conv(self, step, &call);
    else if (node->op == DV_OP_DENSE)
        run_dense(self, step, &call);
    else
        runners[node->op](&self->owner.queue, &call);
}

void dv_cuda_enqueue(DvCudaPass *self, int count, bool backward)
{
    const DvCudaNetwork *network = self->network;
    const int n_nodes = network->network.graph->n_nodes;
    if (backward) {
        dv_cuda_seed_gradients(&self->owner.queue, self->slots, n_nodes, network->largest, self->ranges,
                               self->terms, count);
        for (int i = n_nodes - 1; i > 0; i--)
            if (network->steps[i].varies)
                run_step(self, i, count, true);
    } else {
        for (int i = 1; i < n_nodes; i++)
            if (!network->steps[i].is_fused)
                run_step(self, i, count, false);
        dv_cuda_summarise(&self->owner.queue, &self->summary, count);
    }
}
