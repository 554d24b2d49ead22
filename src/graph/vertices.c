#include "graph/vertices.h"

/* Scales, masks and dropouts that may stand between an attention's products and its softmax. */
#define MOST_BETWEEN 12

#define NO_VERTEX (-1)

/* The node of that operator whose values `from` passes on, or 0. */
static int trace_back(const DvGraph *graph, int from, DvOp op, int steps)
{
    const DvNode *node = &graph->nodes[from];
    if (node->op == op)
        return from;
    if (steps == 0 || dv_op_is_trainable(node->op) || node->op == DV_OP_MATMUL || node->op == DV_OP_GATHER)
        return 0;
    int found = 0;
    for (int k = 0; !found && k < dv_op_count_inputs(node->op); k++)
        if (dv_shape_size(graph->nodes[node->inputs[k]].shape) == dv_shape_size(node->shape))
            found = trace_back(graph, node->inputs[k], op, steps - 1);
    return found;
}

static DvAttentionNodes find_attention(const DvGraph *graph, int mixed)
{
    const DvNode *node = &graph->nodes[mixed];
    const int weights =
        node->op == DV_OP_MATMUL ? trace_back(graph, node->inputs[0], DV_OP_SOFTMAX, MOST_BETWEEN) : 0;
    const int scores =
        weights ? trace_back(graph, graph->nodes[weights].inputs[0], DV_OP_MATMUL, MOST_BETWEEN) : 0;
    return scores ? (DvAttentionNodes){scores, weights, mixed} : (DvAttentionNodes){0};
}

static void add_input(DvVertex *vertex, int input)
{
    for (int k = 0; k < vertex->n_inputs; k++)
        if (vertex->inputs[k] == input)
            return;
    if (input != NO_VERTEX)
        vertex->inputs[vertex->n_inputs++] = input;
}

static int skip_activations(const DvGraph *graph, int node)
{
    while (node < graph->output && graph->nodes[node + 1].inputs[0] == node &&
           dv_node_get_role(&graph->nodes[node + 1]) == DV_ROLE_ACTIVATION)
        node++;
    return node;
}

/* `sources` holds the vertex that each node before `index` belongs to. */
static DvVertex make_vertex(const DvGraph *graph, int index, const int *sources)
{
    const DvNode *node = &graph->nodes[index];
    DvVertex vertex = {node->name, index, index, -1, .attention = find_attention(graph, index)};
    for (int k = 0; k < dv_op_count_inputs(node->op); k++)
        add_input(&vertex, sources[node->inputs[k]]);
    if (dv_vertex_is_attention(&vertex)) {
        add_input(&vertex, sources[graph->nodes[vertex.attention.scores].inputs[1]]);
        vertex.node = vertex.attention.weights;
    } else if (dv_node_get_role(node) == DV_ROLE_LAYER) {
        vertex.node = skip_activations(graph, index);
    }
    return vertex;
}

GArray *dv_vertices_list(const DvGraph *graph, const DvLayers *layers)
{
    g_autofree bool *are_scores = g_new0(bool, graph->n_nodes);
    for (int i = 0; i < graph->n_nodes; i++)
        are_scores[find_attention(graph, i).scores] = true;

    GArray *vertices = g_array_new(false, false, sizeof(DvVertex));
    g_autofree int *sources = g_new0(int, graph->n_nodes);
    for (int i = 0, next_layer = 0; i < graph->n_nodes; i++) {
        DvVertex vertex = make_vertex(graph, i, sources);
        if (next_layer < layers->n_layers && layers->layers[next_layer].name == vertex.name) {
            vertex.node = layers->layers[next_layer].node;
            vertex.layer = next_layer++;
        }
        const bool stands_out = dv_vertex_is_attention(&vertex) || (vertex.n_inputs > 1 && !are_scores[i]) ||
                                (vertex.n_inputs > 0 && dv_op_is_trainable(graph->nodes[i].op));
        sources[i] = vertex.n_inputs > 0 ? vertex.inputs[0] : NO_VERTEX;
        if (i == 0 || vertex.layer >= 0 || (stands_out && i <= graph->output)) {
            sources[i] = (int)vertices->len;
            g_array_append_val(vertices, vertex);
        }
    }
    return vertices;
}

const char *dv_vertex_get_kind(const DvVertex *vertex, const DvGraph *graph)
{
    const DvNode *node = &graph->nodes[vertex->operator_node];
    return dv_vertex_is_attention(vertex)                                      ? "attention"
           : node->op == DV_OP_COMBINE && node->combine == DV_COMBINE_MULTIPLY ? "multiply"
                                                                               : dv_node_get_kind(node);
}

char *dv_vertex_describe(const DvVertex *vertex, const DvGraph *graph)
{
    const DvNode *node = &graph->nodes[vertex->operator_node];
    const DvWindow *window = &node->window;
    GString *text = g_string_new(dv_vertex_get_kind(vertex, graph));
    if (dv_op_has_window(node->op))
        g_string_append_printf(text, " %d×%d", window->y.size, window->x.size);
    if (vertex->node > vertex->operator_node)
        g_string_append_printf(text, ", %s", dv_node_get_kind(&graph->nodes[vertex->node]));
    return g_string_free(text, FALSE);
}
