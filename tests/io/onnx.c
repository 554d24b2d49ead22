#include "io/onnx/onnx.h"
#include "io/model.h"
#include "support/support.h"

static DvGraph *build_sample(void)
{
    return dv_test_build_graph(
        (DvShape){7, 6, 3},
        "[{'type': 'conv', 'name': 'a', 'units': 2, 'size': 2, 'padding': 'same', 'activation': 'tanh'},"
        " {'type': 'conv', 'units': 2, 'size': 1, 'activation': 'relu'}, {'type': 'add', 'with': 'a'},"
        " {'type': 'max_pool', 'size': 2, 'stride': 1}, {'type': 'average_pool', 'size': 2},"
        " {'type': 'dense', 'units': 3, 'activation': 'sigmoid'}, {'type': 'dense', 'units': 3},"
        " {'type': 'softmax'}]");
}

static DvGraph *decode(GBytes *bytes, GError **error)
{
    g_auto(DvModelFile) file = {0};
    return dv_model_file_decode(&file, g_bytes_ref(bytes), NULL, error) ? g_steal_pointer(&file.graph) : NULL;
}

static const float *run(const DvGraph *graph)
{
    g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
    float *output = dv_test_random_floats(dv_shape_size(graph->nodes[graph->output].shape), 0, 0, 0);
    g_assert_true(dv_pass_forward(pass, dv_test_random_floats(dv_shape_size(graph->nodes[0].shape), -1, 1, 1),
                                  1, NULL, NULL));
    dv_pass_read(pass, 0, graph->output, output, NULL);
    return output;
}

static void test_round_trip(void)
{
    const DvGraph *graph = build_sample();
    g_autoptr(GBytes) bytes = dv_onnx_encode(graph, "sample", NULL, false);

    g_autoptr(DvGraph) read = decode(bytes, NULL);
    g_assert_nonnull(read);

    const float *actual = run(read);
    const float *expected = run(graph);
    g_assert_cmpmem(actual, 3 * sizeof(float), expected, 3 * sizeof(float));
}

static void test_cut(void)
{
    g_autoptr(GBytes) whole = dv_onnx_encode(build_sample(), "sample", NULL, false);
    for (gsize size = 0; size < g_bytes_get_size(whole); size++) {
        g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(whole, NULL), size);
        GError *error = NULL;

        g_assert_null(decode(cut, &error));
        dv_test_assert_refused(&error, "", "");
    }
}

static void test_damage(void)
{
    g_autoptr(GBytes) whole = dv_onnx_encode(build_sample(), "sample", NULL, false);
    const gsize size = g_bytes_get_size(whole);
    DvRandom random = dv_random_stream(1, 0);
    int refused = 0;
    for (gsize probe = 0; probe < 4 * size; probe++) {
        guint8 *data = g_memdup2(g_bytes_get_data(whole, NULL), size);
        data[probe % size] = dv_random_below(&random, probe < 2 * size ? 8 : 256);
        g_autoptr(GBytes) damaged = g_bytes_new_take(data, size);
        GError *error = NULL;

        g_autoptr(DvGraph) graph = decode(damaged, &error);
        refused += !graph;
        if (graph)
            run(graph);
        else
            dv_test_assert_refused(&error, "", "");
    }
    g_assert_cmpint(refused, >, size);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/onnx/a-written-model-reads-back-the-same", test_round_trip);
    g_test_add_func("/onnx/a-model-cut-anywhere-is-refused", test_cut);
    g_test_add_func("/onnx/a-damaged-model-is-refused-or-runs", test_damage);

    return g_test_run();
}
