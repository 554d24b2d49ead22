/* Saves launches and passes over memory. A small network becomes one kernel. In any other, additions and
 * activations go into the epilogues of layers. */
#include "backend/cuda/network.h"

/* Beyond these, one block for each item would be slower than a launch for each node. */
#define MOST_FUSED_MULTIPLICATIONS 4e6
#define MOST_FUSED_WEIGHTS (1 << 18)

DvFamily dv_cuda_get_family(DvOp op)
{
    static const DvFamily families[DV_N_OPS] = {
        [DV_OP_RESHAPE] = DV_FAMILY_MOVES,    [DV_OP_TO_PLANES] = DV_FAMILY_MOVES,
        [DV_OP_CONSTANT] = DV_FAMILY_MOVES,   [DV_OP_GATHER] = DV_FAMILY_MOVES,
        [DV_OP_CONCAT] = DV_FAMILY_MOVES,     [DV_OP_DROPOUT] = DV_FAMILY_MOVES,
        [DV_OP_MAX_POOL] = DV_FAMILY_POOL,    [DV_OP_AVERAGE_POOL] = DV_FAMILY_POOL,
        [DV_OP_SOFTMAX] = DV_FAMILY_ROWS,     [DV_OP_LOG_SOFTMAX] = DV_FAMILY_ROWS,
        [DV_OP_LAYER_NORM] = DV_FAMILY_ROWS,  [DV_OP_LRN] = DV_FAMILY_ROWS,
        [DV_OP_GLOBAL_POOL] = DV_FAMILY_ROWS, [DV_OP_REDUCE] = DV_FAMILY_ROWS,
        [DV_OP_MATMUL] = DV_FAMILY_MATMUL,    [DV_OP_CONV] = DV_FAMILY_CONV,
        [DV_OP_DENSE] = DV_FAMILY_DENSE, /* The rest work on each value */
    };
    return families[op];
}

bool dv_cuda_is_small(const DvGraph *graph)
{
    double multiplications = 0;
    for (const DvNode *node = graph->nodes + 1; node < graph->nodes + graph->n_nodes; node++) {
        const int largest = MAX(dv_shape_size(node->input_shape), dv_shape_size(node->shape));
        if ((dv_op_count_inputs(node->op) > 1 && node->op != DV_OP_ADD) ||
            largest > (dv_op_is_trainable(node->op) ? 1 : 4) * DV_MOST_STAGED)
            return false;
        multiplications += dv_node_count_multiplications(node);
    }
    return multiplications <= MOST_FUSED_MULTIPLICATIONS && graph->n_weights <= MOST_FUSED_WEIGHTS;
}

static bool is_activation(DvOp op)
{
    return op == DV_OP_RELU || op == DV_OP_TANH || op == DV_OP_SIGMOID || op == DV_OP_CURVE;
}

/* The layer whose epilogue gives this node's values last, or NULL. */
static DvCudaStep *find_giver(DvCudaStep *steps, int index)
{
    const DvNode *node = &steps[index].node;
    const bool is_added = node->op == DV_OP_ADD && steps[index].is_fused;
    DvCudaStep *layer = &steps[is_added ? MAX(node->inputs[0], node->inputs[1]) : index];
    const bool is_layer = layer->node.op == DV_OP_CONV || layer->node.op == DV_OP_DENSE;
    return is_layer && !layer->activation && (is_added || !layer->addition) ? layer : NULL;
}

/* An addition goes to the later of its inputs, since the other is ready by then. */
static void fuse_forward(DvCudaStep *steps, int index)
{
    const DvNode *node = &steps[index].node;
    const bool adds = node->op == DV_OP_ADD && node->inputs[0] != node->inputs[1];
    if (!adds && !is_activation(node->op))
        return;
    DvCudaStep *layer = find_giver(steps, adds ? MAX(node->inputs[0], node->inputs[1]) : node->inputs[0]);
    steps[index].is_fused = layer && !(adds && layer->addition);
    if (steps[index].is_fused)
        *(adds ? &layer->addition : &layer->activation) = index;
}

/* Whether nothing had written that gradient. */
static bool claim(bool *is_written, int node)
{
    const bool is_first = !is_written[node];
    is_written[node] = true;
    return is_first;
}

/* A ReLU's gradient is complete once its first reader has had its turn, so that one can pass it on. */
static void pass_through_relu(DvCudaStep *steps, DvCudaStep *step, const int *readers, bool *is_written)
{
    step->relu_before = step->node.inputs[0];
    steps[step->relu_before].is_fused_back = true;
    const int before = steps[step->relu_before].node.inputs[0];
    const DvNode *node = &steps[before].node;
    if (node->op != DV_OP_ADD || readers[before] > 1 || node->inputs[0] == node->inputs[1]) {
        step->sets_before[0] = claim(is_written, before);
        return;
    }
    step->addition_before = before;
    steps[before].is_fused_back = true;
    for (int k = 0; k < 2; k++)
        step->sets_before[k] = claim(is_written, node->inputs[k]);
}

static void fuse_backward(DvCudaStep *steps, const DvGraph *graph)
{
    g_autofree int *readers = dv_graph_count_readers(graph);
    g_autofree int *first_readers = g_new0(int, graph->n_nodes);
    g_autofree bool *is_written = g_new0(bool, graph->n_nodes);
    for (int i = graph->n_nodes - 1; i > 0; i--)
        for (int k = 0; k < dv_op_count_inputs(graph->nodes[i].op); k++)
            first_readers[graph->nodes[i].inputs[k]] = i;

    for (int i = graph->n_nodes - 1; i >= 0; i--) {
        DvCudaStep *step = &steps[i];
        const int *inputs = step->node.inputs;
        const DvFamily family = dv_cuda_get_family(step->node.op);
        if (step->is_fused_back)
            continue;
        step->is_cleared |= !is_written[i];
        if (i == 0 || !step->varies)
            continue;
        if (family != DV_FAMILY_CONV && family != DV_FAMILY_POOL) {
            for (int k = 0; k < dv_op_count_inputs(step->node.op); k++)
                steps[inputs[k]].is_cleared |= claim(is_written, inputs[k]);
            continue;
        }
        step->sets_input = claim(is_written, inputs[0]);
        if (steps[inputs[0]].node.op == DV_OP_RELU && first_readers[inputs[0]] == i)
            pass_through_relu(steps, step, readers, is_written);
    }
}

void dv_cuda_plan_fusing(DvCudaNetwork *self)
{
    for (int i = 1; i < self->network.graph->n_nodes; i++)
        fuse_forward(self->steps, i);
    fuse_backward(self->steps, self->network.graph);
}
