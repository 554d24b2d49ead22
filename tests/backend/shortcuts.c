/* What `cpu` does only in large networks: fusing, threads, groups of items, and leaving out areas. The last
 * three must not change a bit. */
#include <math.h>

#include "base/numbers.h"
#include "support/support.h"

typedef struct {
    const DvGraph *graph;
    DvPass *pass;
    float *gradient;
} Run;

static int count_inputs(const DvGraph *graph)
{
    return dv_shape_size(graph->nodes[0].shape);
}

static DvGraph *scale_weights(DvGraph *graph)
{
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
        for (int i = 0; dv_op_is_trainable(node->op) && i < node->n_weights; i++)
            node->weights[i] *= 4 * sqrtf((float)node->units / (float)node->n_weights);
    return graph;
}

/* It has each kind of convolution, a branch that meets again, and sizes that fill no tile. */
static const DvGraph *build_network(void)
{
    DvGraph *graph = dv_test_build_graph(
        (DvShape){46, 50, 3}, "[{'type': 'conv', 'units': 4, 'size': 3, 'padding': 1, 'activation': 'relu'},"
                              " {'type': 'conv', 'units': 64, 'size': 2, 'padding': 1, 'activation': 'relu'},"
                              " {'type': 'max_pool', 'size': 2, 'name': 'a'},"
                              " {'type': 'conv', 'units': 64, 'size': 3, 'padding': 1},"
                              " {'type': 'add', 'with': 'a', 'activation': 'relu'},"
                              " {'type': 'conv', 'units': 64, 'size': 1, 'activation': 'relu'},"
                              " {'type': 'max_pool', 'size': 3, 'stride': 2, 'padding': 1},"
                              " {'type': 'conv', 'units': 40, 'size': 3, 'stride': 2, 'activation': 'relu'},"
                              " {'type': 'conv', 'units': 400, 'size': 3, 'padding': 1}]");
    const int last = graph->output;
    const DvNode tail[] = {
        {.op = DV_OP_CONV,
         .inputs = {last},
         .units = 400,
         .groups = 400,
         .window = dv_window_square(3, 1, 1)},
        {.op = DV_OP_CURVE, .inputs = {last + 1}, .curve = DV_CURVE(HARD_SWISH)},
        {.op = DV_OP_GLOBAL_POOL, .inputs = {last + 2}, .combine = DV_COMBINE_MEAN},
        {.op = DV_OP_COMBINE, .inputs = {last + 3, last + 2}, .combine = DV_COMBINE_MULTIPLY},
        {.op = DV_OP_DENSE, .inputs = {last + 4}, .units = 170},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(tail); i++) {
        const int added = dv_graph_add(graph, "tail", &tail[i], NULL);
        const DvNode *node = &graph->nodes[added];
        if (node->n_weights > 0)
            memcpy(node->weights, dv_test_random_floats(node->n_weights, -0.5F, 0.5F, added),
                   sizeof(float) * node->n_weights);
    }
    return scale_weights(graph);
}

static Run start(const DvBackend *backend, const DvGraph *graph, int threads)
{
    DvNetwork *network = dv_network_new(backend, graph, NULL);
    const Run run = {graph, dv_pass_new(network, 1, NULL),
                     dv_test_random_floats(count_inputs(graph), 0, 0, 0)};
    g_test_queue_destroy((GDestroyNotify)dv_network_free, network);
    g_test_queue_destroy((GDestroyNotify)dv_pass_free, run.pass);
    if (threads > 1)
        g_test_queue_destroy((GDestroyNotify)dv_pool_free, run.pass->pool = dv_pool_new(threads, NULL));
    return run;
}

/* `node` gets a term beside the output's. */
static void step(Run run, const float *input, int node, DvRect window)
{
    const DvTerm terms[] = {{0, run.graph->output, 1, 0, 1}, {0, node, 1, DV_WHOLE_MAP, 0.5F}};
    memset(run.gradient, 0, sizeof(float) * count_inputs(run.graph));
    g_assert_true(dv_pass_forward(run.pass, input, 1, NULL, NULL));
    g_assert_true(
        dv_pass_backward(run.pass, terms, 2, (DvGradients){run.gradient, .windows = &window}, NULL, NULL));
}

static void assert_same_nodes(Run a, Run b, float tolerance)
{
    for (int node = 1; node < a.graph->n_nodes; node++) {
        const DvShape shape = a.graph->nodes[node].shape;
        const int size = dv_shape_size(shape);
        const int count = size + shape.channels + 2;
        g_autofree float *both = g_new(float, 2 * count);
        for (int side = 0; side < 2; side++) {
            float *own = both + side * count;
            dv_pass_read((side ? b : a).pass, 0, node, own, NULL);
            const DvRange range = dv_pass_reduce((side ? b : a).pass, 0, node, own + size);
            own[count - 2] = range.low;
            own[count - 1] = range.high;
        }
        dv_test_assert_close(both, both + count, count, tolerance);
    }
}

static void check_against_plain(const DvGraph *graph, const float *input, int node)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    const int count = dv_backends_list(backends);
    const Run plain = start(backends[0], graph, 1);
    step(plain, input, node, (DvRect){0});
    for (int i = 1; i < count; i++) {
        const Run run = start(backends[i], graph, 1);
        step(run, input, node, (DvRect){0});
        assert_same_nodes(run, plain, 1e-5F);
        dv_test_assert_close(run.gradient, plain.gradient, count_inputs(graph), 1e-5F);
    }
}

static void test_network(void)
{
    const DvGraph *graph = build_network();
    check_against_plain(graph, dv_test_random_floats(count_inputs(graph), -1, 1, 1), 4);
}

static void test_halves(void)
{
    DvGraph *graph = scale_weights(dv_test_build_graph(
        (DvShape){1, 1, 9},
        "[{'type': 'dense', 'units': 300, 'activation': 'relu'}, {'type': 'dense', 'units': 251}]"));
    const DvNode *layer = &graph->nodes[graph->output];
    const float *input = dv_test_random_floats(9, -1, 1, 1);
    for (int i = 0; i < layer->n_weights; i++)
        layer->weights[i] = dv_number_round_to_half(layer->weights[i]);
    check_against_plain(graph, input, 1);

    /* One that float16 would round off rules it out. */
    for (int i = layer->n_weights - 300; i < layer->n_weights; i++)
        layer->weights[i] = 1.0004F;
    check_against_plain(graph, input, 1);
}

/* A ReLU's zeros have gradients too, which `cpu` otherwise leaves out. */
static void test_taps(void)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    const int count = dv_backends_list(backends);
    const DvGraph *graph = build_network();
    const float *input = dv_test_random_floats(count_inputs(graph), -1, 1, 1);
    const Run runs[] = {start(backends[0], graph, 1), start(backends[count - 1], graph, 1)};
    for (int r = 0; r < 2; r++)
        g_assert_true(dv_pass_forward(runs[r].pass, input, 1, NULL, NULL));
    for (int node = 8; node < graph->output; node++) {
        const int size = dv_shape_size(graph->nodes[node].shape);
        float *tapped[2];
        for (int r = 0; graph->nodes[node].op == DV_OP_RELU && r < 2; r++) {
            tapped[r] = dv_test_random_floats(size, 0, 1, r);
            g_assert_true(dv_pass_backward(runs[r].pass, &(DvTerm){0, graph->output, 1, 0, 1}, 1,
                                           (DvGradients){.tap = &(DvTap){node, tapped[r]}}, NULL, NULL));
        }
        if (graph->nodes[node].op == DV_OP_RELU)
            dv_test_assert_close(tapped[1], tapped[0], size, 1e-5F);
    }
}

static void test_large_dense(void)
{
    const DvGraph *graph =
        dv_test_build_graph(dv_shape_flat(4099), "[{'type': 'dense', 'units': 4101, 'activation': 'relu'}]");
    float *input = dv_test_random_floats(4099, -1, 1, 1);
    check_against_plain(graph, input, 1);
    for (int i = 0; i < 4099; i++)
        input[i] = (float)(i % 97 == 24);
    check_against_plain(graph, input, 1);
}

static DvRect draw_rect(DvRandom *random, DvShape shape)
{
    const int width = 1 + dv_random_below(random, 9);
    const int height = 1 + dv_random_below(random, 9);
    const int x = dv_random_below(random, shape.width + 20) - 10;
    const int y = dv_random_below(random, shape.height + 20) - 10;
    return (DvRect){CLAMP(x, 0, shape.width - width), CLAMP(y, 0, shape.height - height), width, height};
}

static void test_areas(void)
{
    const DvGraph *graph = build_network();
    const DvShape shape = graph->nodes[0].shape;
    const DvBackend *backend = dv_backend_get_cpu(NULL);
    const Run runs[] = {start(backend, graph, 1), start(backend, graph, 3)};
    float *input = dv_test_random_floats(count_inputs(graph), -1, 1, 1);
    DvRandom random = dv_random_stream(2, 0);
    for (int turn = 0; turn < 12; turn++) {
        const DvRect change = draw_rect(&random, shape);
        const DvRect window = turn % 4 ? draw_rect(&random, shape) : (DvRect){0};
        for (int i = 0; turn != 5 && i < count_inputs(graph); i++)
            input[i] = dv_rect_contains(change, i / 3 % shape.width, i / 3 / shape.width)
                           ? dv_random_between(&random, -1, 1)
                           : input[i];

        const Run whole = start(backend, graph, 1);
        step(whole, input, turn + 1, (DvRect){0});
        for (int i = 0; window.width > 0 && i < count_inputs(graph); i++)
            whole.gradient[i] =
                dv_rect_contains(window, i / 3 % shape.width, i / 3 / shape.width) ? whole.gradient[i] : 0;
        for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
            step(runs[i], input, turn + 1, window);
            assert_same_nodes(runs[i], whole, 0);
            dv_test_assert_close(runs[i].gradient, whole.gradient, count_inputs(graph), 0);
        }
    }
}

/* Its layers are large enough to be cut into blocks. They read sparse, rectified and full inputs. */
static void test_groups(void)
{
    enum {
        SIZE = 3001,
        BATCH = DV_GROUP_OF_ITEMS + 3,
        IDLE = 2
    };
    const DvGraph *graph = scale_weights(dv_test_build_graph(
        dv_shape_flat(SIZE),
        "[{'type': 'dense', 'units': 1403, 'activation': 'relu'}, {'type': 'dense', 'units': 1501},"
        " {'type': 'dense', 'units': 1405, 'activation': 'relu'}, {'type': 'dense', 'units': 2}]"));
    float *inputs = dv_test_random_floats(BATCH * SIZE, -1, 1, 1);
    DvTerm terms[2 * BATCH];
    int n_terms = 0;
    for (int item = 0; item < BATCH; item++) {
        for (int i = 0; i < SIZE; i++)
            inputs[item * SIZE + i] *= (float)(i % (1 + 5 * item) == 0);
        terms[n_terms] = (DvTerm){item, graph->output, 1, 0, 1};
        terms[n_terms + 1] = (DvTerm){item, 1 + item % 5, 1, DV_WHOLE_MAP, 0.5F};
        n_terms += item == IDLE ? 0 : 2;
    }
    check_against_plain(graph, inputs, 1);

    const Run alone = start(dv_backend_get_cpu(NULL), graph, 1);
    for (int threads = 1; threads <= 3; threads += 2) {
        g_autoptr(DvPool) pool = threads > 1 ? dv_pool_new(threads, NULL) : NULL;
        g_autoptr(DvPass) pass = dv_pass_new(alone.pass->network, BATCH, NULL);
        float *gradients = dv_test_random_floats(BATCH * SIZE, 0, 0, 0);
        pass->pool = pool;
        g_assert_true(dv_pass_forward(pass, inputs, BATCH, NULL, NULL));
        g_assert_true(dv_pass_backward(pass, terms, n_terms, (DvGradients){.inputs = gradients}, NULL, NULL));
        for (int item = 0; item < BATCH; item++) {
            float outputs[2][2];
            step(alone, inputs + item * SIZE, 1 + item % 5, (DvRect){0});
            dv_pass_read(alone.pass, 0, graph->output, outputs[0], NULL);
            dv_pass_read(pass, item, graph->output, outputs[1], NULL);
            dv_test_assert_close(outputs[1], outputs[0], 2, 0);
            if (item == IDLE)
                memset(alone.gradient, 0, sizeof(float) * SIZE);
            g_assert_cmpmem(gradients + item * SIZE, sizeof(float) * SIZE, alone.gradient,
                            sizeof(float) * SIZE);
        }
    }
}

/* After a layer with no ReLU, a small one keeps its rows in whole vectors. */
static void test_full(void)
{
    const DvGraph *graph = scale_weights(dv_test_build_graph(
        dv_shape_flat(9),
        "[{'type': 'dense', 'units': 135}, {'type': 'dense', 'units': 43, 'activation': 'relu'}]"));
    check_against_plain(graph, dv_test_random_floats(9, -1, 1, 1), 1);
}

/* Its channels fill no stretch of terms and no tile, and its first layer has more rows than go at once. */
static void test_zeros(void)
{
    const DvGraph *graph = scale_weights(dv_test_build_graph(
        (DvShape){19, 19, 200},
        "[{'type': 'conv', 'name': 'a', 'units': 137, 'size': 3, 'padding': 1, 'activation': 'relu'},"
        " {'type': 'conv', 'units': 70, 'size': 1, 'activation': 'relu'},"
        " {'type': 'conv', 'units': 137, 'size': 1}, {'type': 'add', 'with': 'a', 'activation': 'relu'},"
        " {'type': 'conv', 'units': 130, 'size': 3, 'stride': 2, 'activation': 'relu'}, {'type': 'dense', "
        "'units': 2}]"));
    const int size = count_inputs(graph);
    float *sparse = dv_test_random_floats(size, -2, 1, 1);
    float *full = dv_test_random_floats(size, 0, 0, 0);
    for (int i = 0; i < size; i++) {
        full[i] = MAX(sparse[i], 1e-30F); /* Too small to change a sum, and yet not left out */
        sparse[i] = MAX(sparse[i], 0);
    }
    check_against_plain(graph, sparse, 2);

    const DvBackend *backend = dv_backend_get_cpu(NULL);
    const Run runs[] = {start(backend, graph, 1), start(backend, graph, 3)};
    step(runs[0], full, 2, (DvRect){0});
    step(runs[1], sparse, 2, (DvRect){0});
    assert_same_nodes(runs[1], runs[0], 0);
    dv_test_assert_close(runs[1].gradient, runs[0].gradient, size, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/shortcuts/a-fused-network-gives-what-plain-gives", test_network);
    g_test_add_func("/shortcuts/so-does-a-dense-layer-that-is-read-in-place", test_large_dense);
    g_test_add_func("/shortcuts/areas-windows-and-threads-change-no-bit", test_areas);
    g_test_add_func("/shortcuts/a-tap-gets-the-whole-gradient-of-a-relu", test_taps);
    g_test_add_func("/shortcuts/weights-are-kept-as-float16-only-where-that-changes-none", test_halves);
    g_test_add_func("/shortcuts/a-dense-layer-with-no-zeros-to-skip-gives-what-plain-gives", test_full);
    g_test_add_func("/shortcuts/items-that-share-dense-weights-get-the-bits-that-they-get-alone",
                    test_groups);
    g_test_add_func("/shortcuts/a-convolution-that-leaves-out-zeros-changes-no-bit", test_zeros);
    return g_test_run();
}
