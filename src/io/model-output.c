#include "io/model-output.h"

#include <math.h>

#include "backend/devices.h"
#include "base/random.h"

/* ---- Distributions ----
 * A model can spell one in many ways: a mean of softmaxes, exponentials over their sum, or p beside 1 − p. So
 * no pattern is matched. The graph's tail, which is all that follows its last layers, is run on random values
 * in place of those layers'. */

#define N_TRIALS 24
#define MOST_WORK 1e9 /* No tail that makes a distribution comes near it */
#define LEAST_PROBABILITY 1e-30F

/* A layer with no negative weight can keep a distribution, as when it merges classes. */
static bool starts_tail(const DvNode *node)
{
    for (int i = 0; dv_op_is_trainable(node->op) && i < node->n_weights; i++)
        if (node->weights[i] < 0)
            return true;
    return node->op == DV_OP_INPUT;
}

/* The tail, with a constant for each node that it starts from. Their indices go into `starts`. */
static DvGraph *copy_tail(const DvGraph *graph, GArray *starts, GError **error)
{
    g_autofree bool *needed = g_new0(bool, graph->n_nodes);
    g_autofree int *places = g_new0(int, graph->n_nodes);
    needed[graph->output] = true;
    for (int n = graph->output; n > 0; n--)
        for (int k = 0; needed[n] && k < dv_op_count_inputs(graph->nodes[n].op); k++)
            needed[graph->nodes[n].inputs[k]] |= !starts_tail(&graph->nodes[n]);

    g_autoptr(DvGraph) tail = dv_graph_new(dv_shape_flat(1), error);
    for (int n = 0; tail && n <= graph->output; n++) {
        if (!needed[n])
            continue;
        const bool is_start = starts_tail(&graph->nodes[n]);
        DvNode spec =
            is_start ? (DvNode){.op = DV_OP_CONSTANT, .shape = graph->nodes[n].shape} : graph->nodes[n];
        if (spec.op == DV_OP_CURVE && spec.curve.function == DV_FUNCTION_QUANTIZE)
            spec.op = DV_OP_RESHAPE; /* Rounding would spoil the sum */
        for (int k = 0; k < dv_op_count_inputs(spec.op); k++)
            spec.inputs[k] = places[spec.inputs[k]];
        places[n] = dv_graph_add(tail, "", &spec, error);
        if (places[n] < 0)
            return NULL;
        dv_node_copy_weights(&tail->nodes[places[n]], &spec);
        if (is_start)
            g_array_append_val(starts, places[n]);
    }
    return g_steal_pointer(&tail);
}

/* The values of a trial share an offset, or a mean of many sigmoids would always be near a half. */
static void randomise(DvGraph *tail, const GArray *starts, float reach, DvRandom *random)
{
    const float offset = dv_random_between(random, -reach, reach);
    for (guint k = 0; k < starts->len; k++) {
        const DvNode *node = &tail->nodes[g_array_index(starts, int, k)];
        for (int i = 0; i < node->n_weights; i++)
            node->weights[i] = offset + dv_random_between(random, -reach, reach);
    }
}

/* The least and the greatest sum of the output's values in the trials so far. */
typedef struct {
    double least, greatest;
    int count;
} Sums;

/* False once the output cannot be probabilities. Those of several classes may be scaled alike, as votes or
 * percentages are, and a clipping may have moved their sum a little from 1. */
static bool take_trial(Sums *sums, const float *values, int size)
{
    double sum = 0;
    for (int i = 0; i < size; i++) {
        if (values[i] < -1e-6F)
            return false;
        sum += values[i];
    }
    if (!isfinite(sum) || (size > 1 && sum == 0))
        return true; /* An exponential has run out of range */
    *sums = (Sums){MIN(sums->least, sum), MAX(sums->greatest, sum), sums->count + 1};
    return size == 1
               ? sum <= 1 + 1e-6
               : sums->greatest <= 1.0001 * sums->least || (sums->least > 0.98 && sums->greatest < 1.02);
}

static bool try_tail(DvGraph *tail, const GArray *starts, bool *is_distribution, GError **error)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    dv_backends_list(backends);
    const int size = dv_shape_size(tail->nodes[tail->output].shape);
    g_autoptr(DvNetwork) network = dv_network_new(backends[0], tail, error);
    g_autoptr(DvPass) pass = network ? dv_pass_new(network, 1, error) : NULL;
    g_autofree float *values = g_new0(float, size);
    DvRandom random = dv_random_stream(1, 0);
    Sums sums = {.least = INFINITY};
    bool may_be = true;
    for (int trial = 0; pass && may_be && trial < N_TRIALS; trial++) {
        /* One value must stay in 0..1 however far it is driven. */
        randomise(tail, starts, powf(size == 1 ? 16 : 1.5F, (float)(trial % 6)), &random);
        dv_network_reload(network);
        if (!dv_pass_forward(pass, values, 1, NULL, error))
            return false;
        dv_pass_read(pass, 0, tail->output, values, NULL);
        may_be = take_trial(&sums, values, size);
    }
    *is_distribution =
        may_be && sums.count >= N_TRIALS / 2 && (size > 1 || (sums.least < 0.5 && sums.greatest > 0.5));
    return pass != NULL;
}

/* These give the new node, or −1 if they are handed that. */
static int add_node(DvGraph *graph, DvNode spec, int input, GError **error)
{
    spec.inputs[0] = input;
    return input < 0 ? -1 : dv_graph_add(graph, "logits", &spec, error);
}

static int add_logarithm(DvGraph *graph, int input, GError **error)
{
    const DvNode raise = {.op = DV_OP_CURVE, .curve = DV_CURVE(CLIP, .a = LEAST_PROBABILITY, .b = INFINITY)};
    return add_node(graph, (DvNode){.op = DV_OP_CURVE, .curve = DV_CURVE(LOG)},
                    add_node(graph, raise, input, error), error);
}

/* log p for each class, or log p − log (1 − p) for a lone probability. */
static bool add_logits(DvGraph *graph, int output, GError **error)
{
    const int logarithm = add_logarithm(graph, output, error);
    if (logarithm < 0 || dv_shape_size(graph->nodes[output].shape) > 1)
        return logarithm >= 0;
    const int rest = add_node(graph, (DvNode){.op = DV_OP_AFFINE}, output, error);
    if (rest >= 0) {
        graph->nodes[rest].weights[0] = -1;
        graph->nodes[rest].bias[0] = 1;
    }
    const int other = add_logarithm(graph, rest, error);
    const DvNode odds = {.op = DV_OP_COMBINE, .combine = DV_COMBINE_SUBTRACT, .inputs[1] = other};
    return other >= 0 && add_node(graph, odds, logarithm, error) >= 0;
}

bool dv_output_add_logits(DvGraph *graph, GError **error)
{
    const int output = graph->output;
    if (dv_graph_get_logits(graph) != output || starts_tail(&graph->nodes[output]))
        return true;
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(int));
    g_autoptr(DvGraph) tail = copy_tail(graph, starts, error);
    bool is_distribution = false;
    const bool done = tail && (tail->work > MOST_WORK || try_tail(tail, starts, &is_distribution, error)) &&
                      (!is_distribution || add_logits(graph, output, error));
    graph->output = output;
    return done;
}

/* ---- Maps ---- */

/* The convolution or pooling whose positions the output still has, or NULL. */
static const DvNode *find_map(const DvGraph *graph)
{
    g_autofree const DvNode **maps = g_new0(const DvNode *, graph->n_nodes);
    for (int n = 1; n <= graph->output; n++) {
        const DvNode *node = &graph->nodes[n];
        const int size = dv_shape_size(node->shape);
        if (dv_op_has_window(node->op) || node->op == DV_OP_DENSE) {
            maps[n] = dv_shape_positions(node->shape) > 1 ? node : NULL;
            continue;
        }
        for (int k = 0; k < dv_op_count_inputs(node->op); k++) {
            const DvNode *map = maps[node->inputs[k]];
            const bool has_lost_positions =
                map && size < dv_shape_size(graph->nodes[node->inputs[k]].shape) &&
                (size < dv_shape_positions(map->shape) || size == map->shape.channels);
            maps[n] = map && !has_lost_positions ? map : maps[n];
        }
    }
    return maps[graph->output];
}

void dv_output_warn_of_map(const DvGraph *graph, const char *path)
{
    const DvNode *map = find_map(graph);
    g_autofree char *name = g_filename_display_basename(path);
    if (map)
        dv_warn(
            _("The output of %s looks like a detector's or segmenter's map of %d×%d positions, flattened. "
              "Its %d values are taken for classes, so findings may mean nothing. Use a model that gives "
              "one score for each class."),
            name, map->shape.width, map->shape.height, dv_shape_size(graph->nodes[graph->output].shape));
}
