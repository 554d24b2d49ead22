#include "graph/graph.h"

#include <math.h>

#include "base/limits.h"
#include "base/machine.h"

DvGraph *dv_graph_new(DvShape input, GError **error)
{
    g_autoptr(DvGraph) graph = g_new0(DvGraph, 1);
    if (dv_graph_add(graph, "input", &(DvNode){.op = DV_OP_INPUT, .input_shape = input}, error) < 0)
        return NULL;
    return g_steal_pointer(&graph);
}

void dv_graph_free(DvGraph *graph)
{
    for (int i = 0; i < graph->n_nodes; i++)
        dv_node_clear(&graph->nodes[i]);
    g_free(graph->first_norm.means);
    g_free(graph->first_norm.deviations);
    g_free(graph->nodes);
    g_free(graph);
}

static bool check_room(const DvGraph *graph, const DvNode *node, GError **error)
{
    if (graph->n_nodes >= DV_MAX_NODES)
        return dv_refuse(error, _("A model may have at most %d nodes."), DV_MAX_NODES);

    if (graph->work + dv_node_count_work(node) > DV_MAX_WORK)
        return dv_refuse(
            error,
            _("One pass would take more than %.0f billion multiplications. Use a smaller model or input."),
            DV_MAX_WORK / 1e9);

    /* A file can use one large tensor many times, so its size says little. Small ones cannot add up to much.
     */
    if (node->n_weights < 4096 && dv_shape_size(node->shape) < 65536)
        return true;
    return dv_check_memory(
        2 * sizeof(float) *
            ((double)graph->n_weights + node->n_weights + graph->n_values + dv_shape_size(node->shape)),
        error);
}

int dv_graph_add(DvGraph *graph, const char *name, const DvNode *spec, GError **error)
{
    DvNode node = *spec;
    const int n_inputs = dv_op_count_inputs(node.op);
    for (int i = 0; i < n_inputs; i++)
        g_assert(graph->nodes && node.inputs[i] >= 0 && node.inputs[i] < graph->n_nodes);
    if (n_inputs > 0)
        node.input_shape = graph->nodes[node.inputs[0]].shape;
    if (n_inputs > 1)
        node.other_shape = graph->nodes[node.inputs[1]].shape;
    node.n_weights = node.n_bias = 0;
    if (!dv_node_infer(&node, error) || !check_room(graph, &node, error))
        return -1;

    node.name = g_utf8_make_valid(name, -1);
    node.weights = g_new0(float, node.n_weights);
    dv_machine_want_huge_pages(node.weights, node.n_weights);
    node.bias = g_new0(float, node.n_bias);
    node.indices = g_memdup2(spec->indices, sizeof(int) * node.n_indices);
    if (graph->n_nodes == graph->capacity) {
        graph->capacity = MAX(16, 2 * graph->capacity);
        graph->nodes = g_renew(DvNode, graph->nodes, graph->capacity);
    }
    graph->nodes[graph->n_nodes] = node;
    graph->n_weights += (gsize)node.n_weights;
    graph->n_values += dv_shape_size(node.shape);
    graph->work += dv_node_count_work(&node);
    graph->output = graph->n_nodes++;
    return graph->output;
}

void dv_graph_note_norm(DvGraph *graph, int node, int channel, double scale, double shift, double variance,
                        double epsilon)
{
    DvNormStatistics *norm = &graph->first_norm;
    const int channels = graph->nodes[node].shape.channels;
    if (!norm->means)
        *norm = (DvNormStatistics){node, g_new0(float, channels), g_new0(float, channels)};
    if (norm->node != node)
        return;
    norm->means[channel] = (float)shift;
    norm->deviations[channel] = (float)(fabs(scale) * sqrt(variance / (variance + epsilon)));
}

void dv_graph_move_nodes(DvGraph *graph, DvGraph *from)
{
    const int offset = graph->n_nodes - 1;
    graph->capacity = from->n_nodes + offset;
    graph->nodes = g_renew(DvNode, graph->nodes, graph->capacity);
    for (int i = 1; i < from->n_nodes; i++) {
        DvNode *node = &graph->nodes[graph->n_nodes++];
        *node = from->nodes[i];
        for (int k = 0; k < dv_op_count_inputs(node->op); k++)
            node->inputs[k] += offset;
    }
    from->n_nodes = 1;
    graph->output = from->output + offset;
    graph->n_weights += from->n_weights;
    graph->n_values += from->n_values;
    graph->work += from->work;
}

DvGraph *dv_graph_with_preprocessing(DvGraph *taken, DvShape input, const float *mean, const float *std,
                                     bool reversed, bool planar, GError **error)
{
    g_autoptr(DvGraph) graph = taken;
    g_autoptr(DvGraph) whole = dv_graph_new(input, error);
    if (!whole ||
        dv_graph_add(whole, "preprocess", &(DvNode){.op = DV_OP_NORMALIZE, .reversed = reversed}, error) < 0)
        return NULL;
    memcpy(whole->nodes[1].bias, mean, sizeof(float) * input.channels);
    memcpy(whole->nodes[1].weights, std, sizeof(float) * input.channels);

    const DvShape wanted = graph->nodes[0].shape;
    if (planar && !dv_shape_equal(wanted, input) &&
        dv_graph_add(whole, "flatten", &(DvNode){.op = DV_OP_TO_PLANES, .inputs = {1}}, error) < 0)
        return NULL;
    const DvNode reshape = {.op = DV_OP_RESHAPE, .inputs = {whole->output}, .shape = wanted};
    if (!dv_shape_equal(wanted, whole->nodes[whole->output].shape) &&
        dv_graph_add(whole, "flatten", &reshape, error) < 0)
        return NULL;
    dv_graph_move_nodes(whole, graph);
    return g_steal_pointer(&whole);
}

int dv_graph_get_logits(const DvGraph *graph)
{
    const DvNode *output = &graph->nodes[graph->output];
    if (graph->output < graph->n_nodes - 1)
        return graph->n_nodes - 1;
    if (output->op == DV_OP_CURVE && output->curve.function == DV_FUNCTION_QUANTIZE)
        output = &graph->nodes[output->inputs[0]];
    const bool lone_sigmoid = output->op == DV_OP_SIGMOID && dv_shape_size(output->shape) == 1;
    return dv_node_get_role(output) == DV_ROLE_SOFTMAX || lone_sigmoid ? output->inputs[0] : graph->output;
}

int dv_graph_get_score(const DvGraph *graph, int index, float *sign)
{
    const DvNode *node = &graph->nodes[graph->output];
    float slope = 1;
    for (; node->op == DV_OP_AFFINE || node->op == DV_OP_RESHAPE; node = &graph->nodes[node->inputs[0]])
        slope *= node->op == DV_OP_AFFINE ? node->weights[index % node->n_weights] : 1;
    const bool is_curve = node->op == DV_OP_CURVE && (node->curve.function == DV_FUNCTION_ATAN ||
                                                      node->curve.function == DV_FUNCTION_SOFTSIGN);
    const bool squashes = is_curve || node->op == DV_OP_TANH || node->op == DV_OP_SIGMOID;
    *sign = squashes && slope * (is_curve ? node->curve.gain : 1) < 0 ? -1 : 1;
    return squashes ? node->inputs[0] : graph->output;
}

gsize dv_graph_count_parameters(const DvGraph *graph)
{
    gsize count = 0;
    for (int i = 0; i < graph->n_nodes; i++)
        if (dv_op_is_trainable(graph->nodes[i].op))
            count += (gsize)graph->nodes[i].n_weights + (gsize)graph->nodes[i].n_bias;
    return count;
}

int *dv_graph_count_readers(const DvGraph *graph)
{
    int *readers = g_new0(int, graph->n_nodes);
    readers[graph->output]++;
    for (int i = 0; i < graph->n_nodes; i++)
        for (int k = 0; k < dv_op_count_inputs(graph->nodes[i].op); k++)
            readers[graph->nodes[i].inputs[k]]++;
    return readers;
}

bool dv_graph_is_mostly_dense(const DvGraph *graph)
{
    double multiplications = 0;
    for (int i = 0; i < graph->n_nodes; i++)
        multiplications += dv_node_count_multiplications(&graph->nodes[i]);
    return multiplications <= 2 * (double)graph->n_weights;
}
