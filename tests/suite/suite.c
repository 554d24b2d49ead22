#include "io/onnx/onnx.h"
#include "suite/preview.h"
#include "support/runs.h"

/* A model whose logits are the first `units` channels of its left pixel. */
static void write_identity(const char *name, int units)
{
    DvGraph *graph = dv_test_build_graph(
        (DvShape){1, 2, 3}, dv_test_format("[{'type': 'conv', 'size': 1, 'stride': 2, 'units': %d}]", units));
    for (int i = 0; i < 3 * units; i++) {
        graph->nodes[1].weights[i] = i % 4 == 0;
        graph->nodes[1].bias[i / 3] = 0;
    }
    g_autoptr(GBytes) bytes = dv_onnx_encode(graph, name, NULL, false);
    dv_test_write_bytes(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static const char *write_suite(const char *rest)
{
    write_identity("three.onnx", 3);
    write_identity("one.onnx", 1);
    return dv_test_write_json(
        "suite.json",
        dv_test_format(
            "{'format': 1, 'input': {'type': 'image', 'width': 2, 'height': 1, 'channels': 3}, %s}", rest));
}

static void assert_logits(DvTestSuite on, int model, int count, const float *expected)
{
    memcpy(dv_runner_get_input(on.runner, 0), (const float[]){10, 20, 40}, 3 * sizeof(float));
    g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
    g_assert_cmpint(on.suite->n_classes, ==, count);
    for (int i = 0; i < count; i++)
        g_assert_cmpfloat_with_epsilon(dv_runner_get_logits(on.runner, 0, model)[i], expected[i], 1e-5);
}

static void test_preprocessing(void)
{
    const DvTestSuite on =
        dv_test_open(write_suite("'models': [{'file': 'three.onnx', 'mean': [2], 'std': [1, 2, 4]},"
                                 " {'file': 'three.onnx', 'mean': [1, 2, 3], 'channel_order': 'bgr'}]"));
    assert_logits(on, 0, 3, (const float[]){8, 9, 9.5F});
    assert_logits(on, 1, 3, (const float[]){39, 18, 7});
}

static void test_lone_logit(void)
{
    const DvTestSuite on = dv_test_open(write_suite("'models': [{'file': 'one.onnx'}]"));
    assert_logits(on, 0, 2, (const float[]){0, 10});
}

static void test_mistakes(void)
{
    static const char *const cases[][2] = {
        {"'name': 'x'", "models"},
        {"'models': []", "from 1 to"},
        {"'models': [3]", "models[0]"},
        {"'models': [{'file': 'gone.onnx'}]", "gone.onnx"},
        {"'models': [{'file': 'suite.json'}]", "ONNX"},
        {"'models': [{'file': 'three.onnx'}, {'file': 'one.onnx'}]", "one.onnx"},
        {"'models': [{'file': 'three.onnx', 'std': [0]}]", "std"},
        {"'models': [{'file': 'three.onnx', 'mean': [1, 2]}]", "mean"},
        {"'models': [{'file': 'three.onnx', 'leave_out': ['x']}]", "inspect"},
        {"'models': [{'file': 'three.onnx'}], 'classes': ['a']", "classes"},
        {"'models': [{'file': '" DV_SOURCE_DIR "/models/digits/lenet1.onnx'}]", "28×28×1"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_assert_null(dv_suite_load(write_suite(cases[i][0]), &error));
        dv_test_assert_refused(&error, "suite.json", cases[i][1]);
    }
}

static void test_preview(void)
{
    const DvTestSuite on = dv_test_open("driving");
    g_auto(DvInput) preview = dv_suite_preview("driving");
    g_auto(DvInput) seed = dv_input_make(on.suite->input, NULL);
    g_assert_true(dv_seeds_read_input(on.seeds, on.suite->first_seed, &seed, NULL));
    g_assert_true(dv_inputs_equal(preview, seed));
    for (const char *const *name = DV_NAMES("digits", "pdf", "missing"); *name; name++)
        g_assert_null(dv_suite_preview(*name).pixels);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/suite/each-model-gets-its-own-preprocessing", test_preprocessing);
    g_test_add_func("/suite/a-lone-logit-stands-for-two-classes", test_lone_logit);
    g_test_add_func("/suite/a-mistake-is-named-with-its-file", test_mistakes);
    g_test_add_func("/suite/one-of-large-images-shows-its-first-seed-without-its-models", test_preview);
    return g_test_run();
}
