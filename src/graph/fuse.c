#include "graph/fuse.h"

#include <math.h>

#include "graph/formulas.h"

/* ---- Activations that are spelt out ----
 * Exporters order the factors of GELU and its kin in many ways. So no pattern is matched: any run of
 * operators that treats every value of one tensor alike is evaluated at many points, and compared with each
 * function. */

#define N_SAMPLES 96

typedef struct {
    int root; /* The node that this one is a function of */
    float values[N_SAMPLES];
} Samples;

/* Dense near 0, and out to about ±75,000. */
static float get_point(int i)
{
    const float from_middle = (float)i - (N_SAMPLES - 1) / 2.0F;
    return fabsf(from_middle) < 32 ? from_middle / 5
                                   : copysignf(6.5F * powf(1.83F, fabsf(from_middle) - 32), from_middle);
}

static bool is_uniform(const DvNode *affine)
{
    for (int c = 1; c < affine->n_weights; c++)
        if (affine->weights[c] != affine->weights[0] || affine->bias[c] != affine->bias[0])
            return false;
    return true;
}

static float apply(const DvNode *node, float x, float other)
{
    switch (node->op) {
    case DV_OP_TANH:
        return tanhf(x);
    case DV_OP_SIGMOID:
        return 1 / (1 + expf(-x));
    case DV_OP_AFFINE:
        return x * node->weights[0] + node->bias[0];
    case DV_OP_CURVE:
        return dv_formula_value(&node->curve, x);
    default:
        return (float)dv_formula_combine(node->combine, x, other);
    }
}

static bool continues(const DvNode *node, const Samples *samples)
{
    if (node->op == DV_OP_ADD || node->op == DV_OP_COMBINE)
        return node->combine <= DV_COMBINE_POWER && /* A comparison's jumps could fall between the points */
               samples[node->inputs[0]].root == samples[node->inputs[1]].root;
    return node->op == DV_OP_TANH || node->op == DV_OP_SIGMOID ||
           (node->op == DV_OP_AFFINE && is_uniform(node)) ||
           (node->op == DV_OP_CURVE && node->curve.function != DV_FUNCTION_QUANTIZE);
}

static bool recognise(const Samples *samples, DvCurve *curve)
{
    const float gain = samples->values[N_SAMPLES - 1] / get_point(N_SAMPLES - 1);
    for (DvFunction function = DV_FUNCTION_HARD_SWISH; isnormal(gain) && function <= DV_FUNCTION_MISH;
         function++) {
        *curve = (DvCurve){function, .gain = gain};
        int i = 0;
        while (i < N_SAMPLES && fabsf(dv_formula_value(curve, get_point(i)) - samples->values[i]) <=
                                    2e-6F * fabsf(gain * get_point(i)))
            i++;
        if (i == N_SAMPLES)
            return true;
    }
    return false;
}

static void join_activations(DvGraph *graph)
{
    g_autofree Samples *samples = g_new0(Samples, graph->n_nodes);
    for (int n = 0; n < graph->n_nodes; n++) {
        DvNode *node = &graph->nodes[n];
        const bool goes_on = continues(node, samples);
        const bool has_two = dv_op_count_inputs(node->op) == 2;
        samples[n].root = goes_on ? samples[node->inputs[0]].root : n;
        for (int i = 0; i < N_SAMPLES; i++)
            samples[n].values[i] = goes_on ? apply(node, samples[node->inputs[0]].values[i],
                                                   samples[node->inputs[has_two]].values[i])
                                           : get_point(i);
        if (goes_on && has_two && recognise(&samples[n], &node->curve)) {
            node->op = DV_OP_CURVE;
            node->inputs[0] = samples[n].root;
        }
    }
}

/* ---- Scalings ---- */

static bool is_identity(const DvNode *node)
{
    return node->op == DV_OP_AFFINE && is_uniform(node) && fabsf(node->weights[0] - 1) < 3e-7F &&
           node->bias[0] == 0;
}

static bool is_factor(const DvNode *node)
{
    return node->op == DV_OP_AFFINE && is_uniform(node) && node->bias[0] == 0;
}

static bool fold_into(DvNode *before, const DvNode *affine)
{
    if (is_factor(affine) &&
        (before->op == DV_OP_MATMUL ||
         (before->op == DV_OP_CURVE && before->curve.function != DV_FUNCTION_QUANTIZE))) {
        *(before->op == DV_OP_MATMUL ? &before->gain : &before->curve.gain) *= affine->weights[0];
        return true;
    }
    if (!dv_op_is_trainable(before->op) && before->op != DV_OP_AFFINE)
        return false;
    const int depth = before->n_weights / before->n_bias;
    for (int c = 0; c < before->n_bias; c++) {
        for (int i = 0; i < depth; i++)
            before->weights[c * depth + i] *= affine->weights[c];
        before->bias[c] = (float)((double)before->bias[c] * affine->weights[c] + affine->bias[c]);
    }
    return true;
}

static void scale_statistics(const DvNormStatistics *norm, const DvNode *affine)
{
    for (int c = 0; c < affine->n_weights; c++) {
        norm->means[c] = norm->means[c] * affine->weights[c] + affine->bias[c];
        norm->deviations[c] *= fabsf(affine->weights[c]);
    }
}

static void fold_scalings(DvGraph *graph)
{
    g_autofree int *readers = dv_graph_count_readers(graph);
    g_autofree int *stand_ins = g_new(int, graph->n_nodes);
    for (int n = 0; n < graph->n_nodes; n++) {
        DvNode *node = &graph->nodes[n];
        stand_ins[n] = n;
        for (int k = 0; k < dv_op_count_inputs(node->op); k++)
            node->inputs[k] = stand_ins[node->inputs[k]];
        for (int k = 0; node->op == DV_OP_MATMUL && k < 2; k++) {
            const DvNode *factor = &graph->nodes[node->inputs[k]];
            if (is_factor(factor) && readers[node->inputs[k]] == 1) {
                node->gain *= factor->weights[0];
                node->inputs[k] = factor->inputs[0];
            }
        }
        const int before = node->inputs[0];
        if (node->op == DV_OP_AFFINE &&
            (is_identity(node) || (readers[before] == 1 && fold_into(&graph->nodes[before], node)))) {
            stand_ins[n] = before;
            readers[before] += readers[n] - 1;
            if (before > 0 && before == graph->first_norm.node)
                scale_statistics(&graph->first_norm, node);
            graph->first_norm.node = n == graph->first_norm.node ? before : graph->first_norm.node;
        }
    }
    graph->output = stand_ins[graph->output];
}

static void prune(DvGraph *graph)
{
    g_autofree bool *needed = g_new0(bool, graph->n_nodes);
    g_autofree int *places = g_new(int, graph->n_nodes);
    needed[0] = needed[graph->output] = true;
    for (int n = graph->n_nodes - 1; n > 0; n--)
        for (int k = 0; needed[n] && k < dv_op_count_inputs(graph->nodes[n].op); k++)
            needed[graph->nodes[n].inputs[k]] = true;

    int kept = 0;
    for (int n = 0; n < graph->n_nodes; n++) {
        DvNode node = graph->nodes[n];
        if (!needed[n]) {
            graph->n_weights -= (gsize)node.n_weights;
            dv_node_clear(&node);
            continue;
        }
        for (int k = 0; k < dv_op_count_inputs(node.op); k++)
            node.inputs[k] = places[node.inputs[k]];
        places[n] = kept;
        graph->nodes[kept++] = node;
    }
    graph->output = places[graph->output];
    graph->first_norm.node = needed[graph->first_norm.node] ? places[graph->first_norm.node] : 0;
    graph->n_nodes = kept;
}

void dv_graph_fuse(DvGraph *graph)
{
    join_activations(graph);
    prune(graph);
    /* Two scalings can cancel, which only a second round sees. */
    for (int round = 0; round < 2; round++) {
        fold_scalings(graph);
        prune(graph);
    }
}
