#include "explain/sites.h"

#include "graph/cut.h"

/* A map with fewer cells shows little, so an earlier layer is taken if there is one. */
#define LEAST_CELLS 25

static bool mixes_positions(DvOp op)
{
    return op == DV_OP_MATMUL || op == DV_OP_GLOBAL_POOL || op == DV_OP_AVERAGE_POOL || op == DV_OP_MAX_POOL;
}

/* After a transformer's last attention, only its class token bears on the answer. */
static bool is_left_behind(const DvSuite *suite, int model, int node)
{
    const DvModel *own = &suite->models[model];
    const int cells = dv_grid_count(dv_places_get_grid(dv_suite_get_places(suite, model), node));
    if (cells == 0 || cells == dv_shape_positions(own->graph->nodes[node].shape))
        return false;
    for (int i = node + 1; i <= own->logits; i++)
        if (mixes_positions(own->graph->nodes[i].op))
            return false;
    return true;
}

static bool has_weights_among(const DvGraph *graph, int first, int last)
{
    for (int i = first; i <= last; i++)
        if (dv_op_is_trainable(graph->nodes[i].op))
            return true;
    return false;
}

/* Those that only pool or move values give way to the node that made them. */
static bool makes_values(const DvNode *node)
{
    return dv_node_get_role(node) != DV_ROLE_POOL && node->op != DV_OP_GATHER && node->op != DV_OP_RESHAPE &&
           node->op != DV_OP_DROPOUT;
}

/* A few tokens of a transformer's residual stream are far larger than the rest, whatever they show. So there
 * it is the norm that the next attention reads. */
static int follow_to_norm(const DvGraph *graph, int node)
{
    for (int i = node + 1; i < graph->n_nodes; i++)
        if (graph->nodes[i].op == DV_OP_LAYER_NORM && graph->nodes[i].inputs[0] == node)
            return i;
    return node;
}

static int choose_looking(const DvSuite *suite, int model, const bool *necks)
{
    const DvGraph *graph = suite->models[model].graph;
    int best = 0;
    for (int i = suite->models[model].logits, most = 0; i > 0 && most < LEAST_CELLS; i--) {
        const int cells = dv_grid_count(dv_places_get_grid(dv_suite_get_places(suite, model), i));
        if (cells > most && necks[i] && makes_values(&graph->nodes[i]) && has_weights_among(graph, 1, i) &&
            !is_left_behind(suite, model, i)) {
            best = cells < dv_shape_positions(graph->nodes[i].shape) ? follow_to_norm(graph, i) : i;
            most = cells;
        }
    }
    return best;
}

static const DvLayer *choose_carrier(const DvSuite *suite, int model, const bool *necks)
{
    const DvModel *own = &suite->models[model];
    const DvLayer *pool = NULL;
    for (int i = own->layers->n_layers - 1; i >= 0; i--) {
        const DvLayer *layer = &own->layers->layers[i];
        if (!has_weights_among(own->graph, layer->node + 1, own->logits) ||
            !has_weights_among(own->graph, 1, layer->node))
            continue;
        if (pool && (!necks[layer->node] || layer->shape.channels != pool->shape.channels))
            break;
        if (!necks[layer->node] || is_left_behind(suite, model, layer->node))
            continue;
        if (makes_values(&own->graph->nodes[layer->node]))
            return layer;
        pool = layer;
    }
    return pool;
}

DvSites dv_sites_choose(const DvSuite *suite, int model)
{
    g_autofree bool *necks = dv_graph_find_necks(suite->models[model].graph, suite->models[model].logits);
    return (DvSites){choose_looking(suite, model, necks), choose_carrier(suite, model, necks)};
}
