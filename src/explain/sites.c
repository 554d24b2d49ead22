#include "explain/sites.h"

/* For each node up to `end`: whether no later one reads past it, constants aside. Free the result. */
static bool *find_necks(const DvGraph *graph, int end)
{
    g_autofree bool *varies = g_new0(bool, end + 1);
    bool *necks = g_new0(bool, end + 1);
    varies[0] = true;
    for (int i = 1; i <= end; i++)
        for (int k = 0; k < dv_op_count_inputs(graph->nodes[i].op); k++)
            varies[i] |= varies[graph->nodes[i].inputs[k]];
    for (int i = end, earliest = end; i >= 0; i--) {
        necks[i] = varies[i] && earliest == i;
        for (int k = 0; k < dv_op_count_inputs(graph->nodes[i].op); k++)
            if (varies[graph->nodes[i].inputs[k]])
                earliest = MIN(earliest, graph->nodes[i].inputs[k]);
    }
    return necks;
}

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

static int choose_looking(const DvSuite *suite, int model, const bool *necks)
{
    const DvGraph *graph = suite->models[model].graph;
    for (int i = suite->models[model].logits; i > 0; i--)
        if (necks[i] && makes_values(&graph->nodes[i]) &&
            dv_grid_count(dv_places_get_grid(dv_suite_get_places(suite, model), i)) > 0 &&
            !is_left_behind(suite, model, i))
            return has_weights_among(graph, 1, i) ? i : 0;
    return 0;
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
    g_autofree bool *necks = find_necks(suite->models[model].graph, suite->models[model].logits);
    return (DvSites){choose_looking(suite, model, necks), choose_carrier(suite, model, necks)};
}
