#include "graph/layers.h"

#include "base/text.h"

/* For each node, the last activation in the run of activations and norms that alone reads it, or else itself.
 */
static int *find_activations(const DvGraph *graph)
{
    g_autofree int *readers = dv_graph_count_readers(graph);
    int *activations = g_new0(int, graph->n_nodes);
    for (int i = 0; i < graph->n_nodes; i++)
        activations[i] = i;
    for (int i = graph->n_nodes - 1; i > 0; i--) {
        const DvNode *node = &graph->nodes[i];
        const bool is_norm = node->op == DV_OP_AFFINE || node->op == DV_OP_LAYER_NORM;
        if ((dv_node_get_role(node) == DV_ROLE_ACTIVATION || (is_norm && activations[i] != i)) &&
            readers[node->inputs[0]] == 1)
            activations[node->inputs[0]] = activations[i];
    }
    return activations;
}

static bool changes_nothing(const DvNode *pool)
{
    return pool->window.y.size <= 1 && pool->window.x.size <= 1 &&
           dv_shape_equal(pool->shape, pool->input_shape);
}

static bool is_counted(const DvGraph *graph, int index)
{
    const DvNode *node = &graph->nodes[index];
    const DvRole role = dv_node_get_role(node);
    return node->shape.channels >= 2 &&
           (role == DV_ROLE_LAYER || (role == DV_ROLE_POOL && !changes_nothing(node)) ||
            (role == DV_ROLE_SOFTMAX && index == graph->output));
}

DvLayers *dv_layers_new(const DvGraph *graph, const char *const *left_out)
{
    g_autofree int *activations = find_activations(graph);
    DvLayers *layers = g_malloc0(sizeof(DvLayers) + sizeof(DvLayer) * graph->n_nodes);

    for (int i = 0; i < graph->n_nodes; i++) {
        const DvNode *node = &graph->nodes[i];
        if (!is_counted(graph, i) || (left_out && dv_text_index(left_out, node->name) >= 0))
            continue;
        layers->layers[layers->n_layers++] = (DvLayer){
            .name = node->name,
            .op = node->op,
            .shape = node->shape,
            .node = dv_node_get_role(node) == DV_ROLE_LAYER ? activations[i] : i,
            .before = dv_node_get_role(node) == DV_ROLE_SOFTMAX ? node->inputs[0] : i,
            .first_neuron = layers->n_neurons,
            .first_element = layers->n_elements,
        };
        layers->n_elements += dv_shape_size(node->shape);
        layers->n_neurons += node->shape.channels;
    }
    return layers;
}

const DvLayer *dv_layers_find(const DvLayers *layers, const char *name)
{
    for (int i = 0; i < layers->n_layers; i++)
        if (g_str_equal(layers->layers[i].name, name))
            return &layers->layers[i];
    return NULL;
}

const DvLayer *dv_layers_locate(const DvLayers *layers, int neuron)
{
    g_assert(neuron >= 0 && neuron < layers->n_neurons);
    const DvLayer *layer = &layers->layers[layers->n_layers - 1];
    while (layer->first_neuron > neuron)
        layer--;
    return layer;
}
