#include "graph/cut.h"

DvGraph *dv_graph_cut(const DvGraph *graph, int from, int to, GError **error)
{
    g_autoptr(DvGraph) part = dv_graph_new(graph->nodes[from].shape, error);
    for (int i = from + 1; part && i <= to; i++) {
        DvNode spec = graph->nodes[i];
        for (int input = 0; input < dv_op_count_inputs(spec.op); input++)
            spec.inputs[input] -= from;
        if (dv_graph_add(part, spec.name, &spec, error) < 0)
            return NULL;
        dv_node_copy_weights(&part->nodes[i - from], &graph->nodes[i]);
    }
    if (part)
        part->output = MIN(graph->output, to) - from;
    return g_steal_pointer(&part);
}

void dv_graph_paste(DvGraph *graph, int from, const DvGraph *part)
{
    for (int i = 1; i < part->n_nodes; i++)
        dv_node_copy_weights(&graph->nodes[from + i], &part->nodes[i]);
}

bool *dv_graph_find_necks(const DvGraph *graph, int end)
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

int dv_graph_find_head(const DvGraph *graph, int end, gsize most)
{
    int head = -1;
    int earliest = end; /* That any node so far reads */
    gsize parameters = 0;
    bool grown = false;
    for (int i = end; i > 0; i--) {
        const DvNode *node = &graph->nodes[i];
        if (dv_op_is_trainable(node->op)) {
            parameters += (gsize)node->n_weights + node->n_bias;
            if (head >= 0 && (node->op != DV_OP_DENSE || parameters > most))
                break;
            grown = true;
        }
        for (int input = 0; input < dv_op_count_inputs(node->op); input++)
            earliest = MIN(earliest, node->inputs[input]);
        if (grown && earliest == i - 1) {
            head = i - 1;
            grown = false;
        }
    }
    return head;
}
