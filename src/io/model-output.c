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
#define ROUNDING 1e-6F
#define FAR 16 /* A probability by itself must stay in 0..1 however far it is driven */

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

/* What the trials so far have shown of the output. */
typedef struct {
    double least, greatest; /* Of the sum of its values */
    int count;
    bool is_no_distribution;
    float lowest, highest; /* Of its values */
} Trials;

/* False if the output cannot be a distribution. The probabilities of several classes may be scaled alike, as
 * votes or percentages are, and a clipping may have moved their sum a little from 1. */
static bool take_trial(Trials *trials, const float *values, int size)
{
    double sum = 0;
    for (int i = 0; i < size; i++) {
        trials->lowest = fminf(trials->lowest, values[i]);
        trials->highest = fmaxf(trials->highest, values[i]);
        sum += values[i];
    }
    if (trials->lowest < -ROUNDING)
        return false;
    if (!isfinite(sum) || (size > 1 && sum == 0))
        return true; /* An exponential has run out of range */
    trials->least = MIN(trials->least, sum);
    trials->greatest = MAX(trials->greatest, sum);
    trials->count++;
    return size == 1 ? sum <= 1 + 1e-6
                     : trials->greatest <= 1.0001 * trials->least ||
                           (trials->least > 0.98 && trials->greatest < 1.02);
}

/* The random values reach up to the fifth power of `growth`. A tail that is too large gets no trials. */
static bool try_tail(const DvGraph *graph, float growth, Trials *trials, GError **error)
{
    *trials = (Trials){.least = INFINITY, .lowest = INFINITY, .highest = -INFINITY};
    if (starts_tail(&graph->nodes[graph->output]))
        return true;
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(int));
    g_autoptr(DvGraph) tail = copy_tail(graph, starts, error);
    if (!tail || tail->work > MOST_WORK)
        return tail != NULL;

    const DvBackend *backends[DV_MAX_BACKENDS];
    dv_backends_list(backends);
    const int size = dv_shape_size(tail->nodes[tail->output].shape);
    g_autoptr(DvNetwork) network = dv_network_new(backends[0], tail, error);
    g_autoptr(DvPass) pass = network ? dv_pass_new(network, 1, error) : NULL;
    g_autofree float *values = g_new0(float, size);
    DvRandom random = dv_random_stream(1, 0);
    for (int trial = 0; pass && trials->lowest >= -ROUNDING && trial < N_TRIALS; trial++) {
        randomise(tail, starts, powf(growth, (float)(trial % 6)), &random);
        dv_network_reload(network);
        if (!dv_pass_forward(pass, values, 1, NULL, error))
            return false;
        dv_pass_read(pass, 0, tail->output, values, NULL);
        trials->is_no_distribution |= !take_trial(trials, values, size);
    }
    return pass != NULL;
}

static int count_outputs(const DvGraph *graph)
{
    return dv_shape_size(graph->nodes[graph->output].shape);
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

/* log p − log (1 − p) for each of the output's values. */
static bool add_log_odds(DvGraph *graph, int output, GError **error)
{
    const int logarithm = add_logarithm(graph, output, error);
    const int rest = logarithm < 0 ? -1 : add_node(graph, (DvNode){.op = DV_OP_AFFINE}, output, error);
    for (int c = 0; rest >= 0 && c < graph->nodes[rest].n_weights; c++) {
        graph->nodes[rest].weights[c] = -1;
        graph->nodes[rest].bias[c] = 1;
    }
    const int other = add_logarithm(graph, rest, error);
    const DvNode odds = {.op = DV_OP_COMBINE, .combine = DV_COMBINE_SUBTRACT, .inputs[1] = other};
    return other >= 0 && add_node(graph, odds, logarithm, error) >= 0;
}

bool dv_output_add_logits(DvGraph *graph, GError **error)
{
    const int output = graph->output;
    const bool is_lone = count_outputs(graph) == 1;
    Trials trials;
    if (dv_graph_get_logits(graph) != output)
        return true;
    if (!try_tail(graph, is_lone ? FAR : 1.5F, &trials, error))
        return false;
    if (trials.is_no_distribution || trials.count < N_TRIALS / 2 ||
        (is_lone && !(trials.least < 0.5 && trials.greatest > 0.5)))
        return true;
    const bool done = is_lone ? add_log_odds(graph, output, error) : add_logarithm(graph, output, error) >= 0;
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

/* ---- Tags ---- */

/* What a last sigmoid reads, or −1. */
static int find_before_sigmoid(const DvGraph *graph)
{
    const DvNode *node = &graph->nodes[graph->output];
    while (node->op == DV_OP_RESHAPE ||
           (node->op == DV_OP_CURVE && node->curve.function == DV_FUNCTION_QUANTIZE))
        node = &graph->nodes[node->inputs[0]];
    return node->op == DV_OP_SIGMOID ? node->inputs[0] : -1;
}

static bool is_one_choice(const DvGraph *graph)
{
    return count_outputs(graph) > 1 && dv_graph_get_logits(graph) != graph->output;
}

static bool are_probabilities(const Trials *trials)
{
    return trials->lowest >= -ROUNDING && trials->lowest < 0.5F && trials->highest > 0.5F &&
           trials->highest <= 1 + ROUNDING;
}

DvOutputKind dv_output_get_kind(const DvGraph *graph)
{
    Trials trials;
    if (is_one_choice(graph))
        return DV_OUTPUT_DISTRIBUTION;
    if (count_outputs(graph) == 1 || find_map(graph))
        return DV_OUTPUT_OTHER;
    return find_before_sigmoid(graph) >= 0 ||
                   (try_tail(graph, FAR, &trials, NULL) && are_probabilities(&trials))
               ? DV_OUTPUT_TAGS
               : DV_OUTPUT_OTHER;
}

bool dv_output_has_unlike_parts(const DvGraph *graph)
{
    const DvNode *joint = &graph->nodes[graph->output];
    if (joint->op != DV_OP_CONCAT)
        return false;
    const DvOp ops[] = {graph->nodes[joint->inputs[0]].op, graph->nodes[joint->inputs[1]].op};
    return (ops[0] == DV_OP_SIGMOID && ops[1] == DV_OP_DENSE) ||
           (ops[0] == DV_OP_DENSE && ops[1] == DV_OP_SIGMOID);
}

void dv_output_warn_of_tags(const DvGraph *graph, const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    if (dv_output_get_kind(graph) == DV_OUTPUT_TAGS)
        dv_warn(
            _("%s ends in %d sigmoids, as a model of tags does. It is read as one choice among classes, so "
              "a finding may change no tag. To compare tags, set the suite's “task” to “tags”."),
            name, count_outputs(graph));
}

int dv_output_find_tags(DvGraph *graph, const char *path, GError **error)
{
    const int output = graph->output;
    Trials trials;
    if (is_one_choice(graph)) {
        dv_set_input_error(error,
                           _("%s gives one choice among %d classes, and no tags. Use a model that ends in "
                             "sigmoids or in their logits, or the task “classify”."),
                           path, count_outputs(graph));
        return -1;
    }
    if (find_before_sigmoid(graph) >= 0)
        return find_before_sigmoid(graph);
    if (dv_graph_get_logits(graph) != output)
        return dv_graph_get_logits(graph);
    if (!try_tail(graph, FAR, &trials, error))
        return -1;
    if (are_probabilities(&trials)) {
        const bool done = add_log_odds(graph, output, error);
        graph->output = output;
        return done ? graph->n_nodes - 1 : -1;
    }
    if (trials.count == 0 || trials.lowest < -ROUNDING)
        return output;
    dv_set_input_error(
        error,
        _("The outputs of %s are never negative, and yet are no probabilities, so nothing says "
          "when it gives a tag. Export it with its sigmoids last, or with their logits."),
        path);
    return -1;
}
