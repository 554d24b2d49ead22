/* One list of cases: `plain` is checked against finite differences, and each other back end against `plain`.
 */
#include <math.h>

#include "backend/cases.h"
#include "graph/formulas.h"
#include "support/support.h"

/* The objective is a random weighting of every value and every channel mean of every node. */
typedef struct {
    DvGraph *graph;
    float *input;
    GArray *terms;
    int size, n_parameters;
} Problem;

typedef struct {
    double objective;
    float *output, *input_gradient;
    float *means;              /* Of the output: its range, and then its channels above the low end */
    float *parameter_gradient; /* NULL on a card */
} Result;

/* Values lie on a shuffled grid that leaves out 0, so that no small nudge crosses a kink. */
static float *make_input(int size)
{
    float *input = dv_test_random_floats(size, 0, 1, 1);
    DvRandom random = dv_random_stream(3, 0);
    for (int i = 0; i < size; i++) {
        const int other = dv_random_below(&random, i + 1);
        const int from_middle = i - size / 2;
        input[i] = input[other];
        input[other] = ((float)from_middle + 0.5F) / 64;
    }
    /* Only a dense layer is this long. It has no kink, and a smaller sum loses less to rounding. */
    for (int i = 0; size > 16384 && i < size; i++)
        input[i] /= 1024;
    return input;
}

static Problem pose(DvGraph *graph)
{
    Problem problem = {graph, NULL, g_array_new(false, false, sizeof(DvTerm)),
                       dv_shape_size(graph->nodes[0].shape), (int)dv_graph_count_parameters(graph)};
    problem.input = make_input(problem.size);
    g_test_queue_destroy((GDestroyNotify)g_array_unref, problem.terms);
    DvRandom random = dv_random_stream(5, 0);
    for (int node = 1; node < graph->n_nodes; node++) {
        const DvShape shape = graph->nodes[node].shape;
        for (int position = DV_WHOLE_MAP; position < dv_shape_positions(shape); position++) {
            for (int channel = 0; channel < shape.channels; channel++) {
                const DvTerm term = {0, node, channel, position, dv_random_between(&random, -1, 1)};
                g_array_append_val(problem.terms, term);
            }
        }
    }
    return problem;
}

/* If the case gives the shape of a second input, that is made of the first one's values. */
static Problem pose_case(const Case *of)
{
    DvGraph *graph = dv_graph_new(of->input, NULL);
    g_test_queue_destroy((GDestroyNotify)dv_graph_free, graph);
    DvNode spec = of->spec;
    const int count = dv_shape_size(spec.other_shape);
    g_autofree int *indices = g_new(int, count + 1);
    for (int i = 0; i < count; i++)
        indices[i] = (7 * i + 3) % dv_shape_size(of->input);
    if (count > 0)
        spec.inputs[1] = dv_graph_add(
            graph, "other",
            &(DvNode){.op = DV_OP_GATHER, .shape = spec.other_shape, .n_indices = count, .indices = indices},
            NULL);
    g_assert_cmpint(dv_graph_add(graph, of->name, &spec, NULL), >, 0);
    const DvNode *node = &graph->nodes[graph->output];
    const float *values =
        dv_test_random_floats(node->n_weights + node->n_bias, node->op == DV_OP_NORMALIZE ? 0.5F : -1, 1, 2);
    for (int i = 0; i < node->n_weights + node->n_bias; i++)
        *(i < node->n_weights ? &node->weights[i] : &node->bias[i - node->n_weights]) = values[i];
    return pose(graph);
}

static double read_objective(const Problem *problem, DvPass *pass, int item)
{
    double sum = 0;
    const DvTerm *term = &g_array_index(problem->terms, DvTerm, 0);
    const DvTerm *end = term + problem->terms->len;
    for (int node = 1; node < problem->graph->n_nodes; node++) {
        const DvShape shape = problem->graph->nodes[node].shape;
        g_autofree float *values = g_new(float, dv_shape_size(shape));
        dv_pass_read(pass, item, node, values, NULL);
        for (; term < end && term->node == node; term++) {
            const bool whole = term->position == DV_WHOLE_MAP;
            const int count = whole ? dv_shape_positions(shape) : 1;
            for (int p = 0; p < count; p++)
                sum += (double)term->weight *
                       values[(whole ? p : term->position) * shape.channels + term->channel] / count;
        }
    }
    return sum;
}

static float *zeros(gsize count)
{
    return dv_test_random_floats(count, 0, 0, 0);
}

/* Runs the problem as the last of `batch` items. */
static Result solve(const Problem *problem, const DvBackend *backend, int batch)
{
    const int item = batch - 1;
    const DvGraph *graph = problem->graph;
    g_autoptr(DvNetwork) network = dv_network_new(backend, graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, batch, NULL);
    g_autofree DvWatch *watches = g_new0(DvWatch, graph->n_nodes);
    watches[graph->output].means = true;
    g_assert_true(dv_passes_join(&pass, (const DvWatch *const[]){watches}, 1, NULL));
    float *inputs = dv_test_random_floats((gsize)batch * problem->size, -9, 9, 4);
    memcpy(inputs + item * problem->size, problem->input, sizeof(float) * problem->size);
    for (guint i = 0; i < problem->terms->len; i++)
        g_array_index(problem->terms, DvTerm, i).item = item;

    /* Twice, since the second pass must not see anything that the first left behind. */
    Result result = {.output = zeros(dv_shape_size(graph->nodes[graph->output].shape))};
    for (int repeat = 0; repeat < 2; repeat++) {
        const DvGradients gradients = {zeros((gsize)batch * problem->size),
                                       .parameters =
                                           backend->network_reload ? zeros(problem->n_parameters) : NULL};
        g_assert_true(dv_pass_forward(pass, inputs, batch, NULL, NULL));
        g_assert_true(dv_pass_backward(pass, &g_array_index(problem->terms, DvTerm, 0),
                                       (int)problem->terms->len, gradients, NULL, NULL));
        result.input_gradient = gradients.inputs + item * problem->size;
        result.parameter_gradient = gradients.parameters;
    }
    dv_pass_read(pass, item, graph->output, result.output, NULL);
    result.means = zeros(2 + graph->nodes[graph->output].shape.channels);
    const DvRange range = dv_pass_reduce(pass, item, graph->output, result.means + 2);
    result.means[0] = range.low;
    result.means[1] = range.high;
    result.objective = read_objective(problem, pass, item);
    return result;
}

static const DvBackend *get_plain(void)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    dv_backends_list(backends);
    g_assert_cmpstr(backends[0]->kernels, ==, "plain");
    return backends[0];
}

static void check_slope(const Problem *problem, float *value, float slope)
{
    const float nudge = 1.0F / 256;
    const float start = *value;
    double ends[2];
    for (int side = 0; side < 2; side++) {
        *value = start + (side ? nudge : -nudge);
        g_autoptr(DvNetwork) network = dv_network_new(get_plain(), problem->graph, NULL);
        g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
        g_assert_true(dv_pass_forward(pass, problem->input, 1, NULL, NULL));
        ends[side] = read_objective(problem, pass, 0);
    }
    *value = start;
    g_assert_cmpfloat_with_epsilon(slope, (ends[1] - ends[0]) / (2 * nudge), 2e-3 * (1 + fabsf(slope)));
}

static void check_finite_differences(const Problem *problem)
{
    if (dv_test_has_gpu())
        return; /* `plain` has a run of its own */
    const Result result = solve(problem, get_plain(), 1);
    for (int i = 0; i < problem->size; i += 1 + problem->size / 60)
        check_slope(problem, &problem->input[i], result.input_gradient[i]);

    const float *slopes = result.parameter_gradient;
    for (const DvNode *node = problem->graph->nodes; node < problem->graph->nodes + problem->graph->n_nodes;
         node++) {
        if (!dv_op_is_trainable(node->op))
            continue;
        for (int i = 0; i < node->n_weights; i += 1 + node->n_weights / 40)
            check_slope(problem, &node->weights[i], slopes[i]);
        for (int i = 0; i < node->n_bias; i += 1 + node->n_bias / 10)
            check_slope(problem, &node->bias[i], slopes[node->n_weights + i]);
        slopes += node->n_weights + node->n_bias;
    }
}

static void assert_same(const Problem *problem, Result actual, Result expected, float tolerance)
{
    dv_test_assert_close(actual.output, expected.output,
                         dv_shape_size(problem->graph->nodes[problem->graph->output].shape), tolerance);
    dv_test_assert_close(actual.input_gradient, expected.input_gradient, problem->size, tolerance);
    dv_test_assert_close(actual.means, expected.means,
                         2 + problem->graph->nodes[problem->graph->output].shape.channels, tolerance);
    if (actual.parameter_gradient)
        dv_test_assert_close(actual.parameter_gradient, expected.parameter_gradient, problem->n_parameters,
                             tolerance);
}

static void check_back_ends(const Problem *problem)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    const int count = dv_test_list_backends(backends);
    g_assert_cmpint(count, >=, 2);
    const Result oracle = solve(problem, backends[0], 1);
    for (int i = 1; i < count; i++) {
        const Result alone = solve(problem, backends[i], 1);
        assert_same(problem, alone, oracle, 5e-6F);
        assert_same(problem, solve(problem, backends[i], 3), alone, 0);
    }
}

static void test_large_case(gconstpointer data)
{
    const Problem problem = pose_case(data);
    check_back_ends(&problem);

    /* As after a ReLU: zeros for the kernels that skip them, and ties for the pooling. */
    for (int i = 0; i < problem.size; i++)
        problem.input[i] = MAX(problem.input[i], 0);
    check_back_ends(&problem);
}

static void test_case(gconstpointer data)
{
    const Problem problem = pose_case(data);
    check_finite_differences(&problem);
    test_large_case(data);
}

/* As in a transformer's last block, where only the class token matters. */
static void test_idle_rows(void)
{
    int count = 0;
    for (const Case *of = dv_large_cases; of->name; of++) {
        for (int live = 1; of->spec.op == DV_OP_MATMUL && live <= 3; live += 2, count++) {
            const Problem problem = pose_case(of);
            const int width = problem.graph->nodes[problem.graph->output].shape.width;
            for (guint i = 0; i < problem.terms->len; i++) {
                DvTerm *term = &g_array_index(problem.terms, DvTerm, i);
                term->weight *= (float)(term->position != DV_WHOLE_MAP && term->position % width < live);
            }
            check_back_ends(&problem);
        }
    }
    g_assert_cmpint(count, >, 0);
}

/* On a card, that is more than one of cuBLAS's products takes. */
static void test_large_batch(void)
{
    const Problem problem = pose(dv_test_build_graph(
        (DvShape){1, 1, 9},
        "[{'type': 'dense', 'units': 20, 'activation': 'tanh'}, {'type': 'dense', 'units': 3}]"));
    const DvBackend *backends[DV_MAX_BACKENDS];
    for (int i = dv_test_list_backends(backends) - 1; i > 0; i--)
        for (int batch = 100; batch <= 300; batch += 100)
            assert_same(&problem, solve(&problem, backends[i], batch), solve(&problem, backends[i], 1), 0);
}

/* A card works out an activation in its layer's kernel. */
static void test_fused(void)
{
    const char *const activations[] = {"relu", "tanh", "sigmoid", "2atan"};
    for (gsize i = 0; i < G_N_ELEMENTS(activations); i++) {
        const Problem problem = pose(dv_test_build_graph(
            (DvShape){4, 4, 2},
            dv_test_format("[{'type': 'conv', 'units': 9, 'size': 2, 'activation': '%s'},"
                           " {'type': 'conv', 'units': 130, 'size': 1, 'activation': '%s'},"
                           " {'type': 'conv', 'units': 9, 'size': 2, 'activation': '%s'},"
                           " {'type': 'dense', 'units': 4, 'activation': '%s'}]",
                           activations[i], activations[i], activations[i], activations[i])));
        check_back_ends(&problem);
    }
}

static void test_branches(void)
{
    const Problem problem = pose(dv_test_build_graph(
        (DvShape){5, 5, 2},
        "[{'type': 'conv', 'name': 'a', 'units': 3, 'size': 3, 'activation': 'tanh'},"
        " {'type': 'conv', 'units': 3, 'size': 3, 'padding': 'same', 'activation': 'sigmoid'},"
        " {'type': 'add', 'with': 'a'}, {'type': 'dense', 'units': 4}, {'type': 'softmax'}]"));
    check_finite_differences(&problem);
    check_back_ends(&problem);
}

/* A card leaves a gradient uncleared unless it has terms, and takes ReLUs and additions into its layers. The
 * CPU takes a ReLU and a pooling into a narrow layer. */
static void test_few_terms(void)
{
    const Problem problem = pose(dv_test_build_graph(
        (DvShape){8, 8, 1},
        "[{'type': 'conv', 'units': 6, 'size': 3, 'padding': 'same', 'activation': 'relu'}, {'type': "
        "'max_pool', 'size': 2},"
        " {'type': 'conv', 'name': 'a', 'units': 9, 'size': 1, 'activation': 'relu'},"
        " {'type': 'conv', 'units': 9, 'size': 3, 'padding': 'same', 'activation': 'relu'},"
        " {'type': 'conv', 'units': 9, 'size': 1}, {'type': 'add', 'name': 'b', 'with': 'a', 'activation': "
        "'relu'},"
        " {'type': 'conv', 'units': 9, 'size': 1}, {'type': 'add', 'with': 'b', 'activation': 'relu'},"
        " {'type': 'max_pool', 'size': 2}, {'type': 'dense', 'units': 4}]"));
    g_autoptr(GArray) all = g_array_copy(problem.terms);
    for (int node = 1; node < problem.graph->n_nodes; node++) {
        g_array_set_size(problem.terms, 0);
        for (const DvTerm *term = &g_array_index(all, DvTerm, 0);
             term < &g_array_index(all, DvTerm, all->len); term++)
            if (term->node == node || (node % 2 && term->node == problem.graph->output))
                g_array_append_vals(problem.terms, term, 1);
        check_back_ends(&problem);
    }
}

/* A map against one value for each channel, for each position, and against a constant, each way round. */
static void test_broadcasts(void)
{
    const DvNode others[] = {{.op = DV_OP_GLOBAL_POOL, .combine = DV_COMBINE_MEAN},
                             {.op = DV_OP_REDUCE, .combine = DV_COMBINE_MEAN},
                             {.op = DV_OP_CONSTANT, .shape = {3, 1, 5}}};
    for (DvCombine how = DV_COMBINE_ADD; how <= DV_COMBINE_EITHER; how++) {
        for (gsize i = 0; i < 2 * G_N_ELEMENTS(others); i++) {
            /* Sigmoids keep both sides above 0, and the second above the first. */
            g_autoptr(DvGraph) graph = dv_graph_new((DvShape){3, 2, 5}, NULL);
            dv_graph_add(graph, "other", &others[i / 2], NULL);
            dv_graph_add(graph, "low", &(DvNode){.op = DV_OP_SIGMOID}, NULL);
            dv_graph_add(graph, "high", &(DvNode){.op = DV_OP_CURVE, .curve = DV_CURVE(EXP), .inputs = {1}},
                         NULL);
            const DvNode both = {
                .op = DV_OP_COMBINE, .combine = how, .inputs = {i % 2 ? 2 : 3, i % 2 ? 3 : 2}};
            g_assert_cmpint(dv_graph_add(graph, "both", &both, NULL), ==, 4);
            const Problem problem = pose(graph);
            check_finite_differences(&problem);
            check_back_ends(&problem);
        }
    }
}

static void test_curves(void)
{
    /* Rounding has no slope of its own. tests/io/models.c checks the one that it is given. */
    for (DvFunction function = 0; function < DV_N_FUNCTIONS; function++) {
        const DvCurve curve = {function, .gain = 1.5F, .a = 0.25F, .b = 2};
        const bool needs_positive = function == DV_FUNCTION_LOG || function == DV_FUNCTION_POWER;
        for (int i = needs_positive ? 0 : -6; function != DV_FUNCTION_QUANTIZE && i < 6; i++) {
            const float x = 0.7F * (float)i + 0.4F;
            const float expected =
                (dv_formula_value(&curve, x + 0.01F) - dv_formula_value(&curve, x - 0.01F)) / 0.02F;
            g_assert_cmpfloat_with_epsilon(dv_formula_slope(&curve, x), expected,
                                           1e-3 * (1 + fabsf(expected)));
        }
    }
}

static void test_every_operator(void)
{
    for (DvOp op = DV_OP_INPUT + 1; op < DV_N_OPS; op++) {
        bool listed = false;
        for (const Case *of = dv_small_cases; of->name; of++)
            listed |= of->spec.op == op;
        g_assert_true(listed);
    }
}

static void test_cancel(void)
{
    const Problem problem = pose_case(dv_small_cases);
    const DvBackend *backends[DV_MAX_BACKENDS];
    const int count = dv_test_list_backends(backends);
    g_autoptr(DvNetwork) network = dv_network_new(backends[count - 1], problem.graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_cancel(cancellable);
    g_assert_false(dv_pass_forward(pass, problem.input, 1, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void add_cases(const Case *cases, GTestDataFunc test)
{
    for (const Case *of = cases; of->name; of++) {
        g_autofree char *name = g_strdup_printf("/operators/%s-has-the-right-gradients-everywhere", of->name);
        g_test_add_data_func(name, of, test);
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    add_cases(dv_small_cases, test_case);
    add_cases(dv_large_cases, test_large_case);
    if (!dv_test_has_gpu())
        add_cases(dv_cpu_cases, test_large_case);
    g_test_add_func("/operators/a-product-has-the-right-gradients-where-its-last-rows-have-none",
                    test_idle_rows);
    g_test_add_func("/operators/a-large-batch-changes-no-result", test_large_batch);
    g_test_add_func("/operators/layers-and-their-activations-work-together", test_fused);
    g_test_add_func("/operators/gradients-add-up-where-branches-meet", test_branches);
    g_test_add_func("/operators/a-residual-network-takes-terms-on-any-one-node", test_few_terms);
    g_test_add_func("/operators/arithmetic-broadcasts-with-the-right-gradients", test_broadcasts);
    g_test_add_func("/operators/every-curves-slope-matches-finite-differences", test_curves);
    g_test_add_func("/operators/every-operator-has-a-case", test_every_operator);
    g_test_add_func("/operators/a-pass-can-be-cancelled", test_cancel);
    return g_test_run();
}
