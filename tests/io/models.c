/* Whole models from other libraries. samples/expected.json holds what those libraries computed. */
#include <math.h>

#include "io/model.h"
#include "support/runs.h"

static void assert_values(const float *actual, const cJSON *expected)
{
    double largest = 0;
    for (const cJSON *value = expected->child; value; value = value->next)
        largest = MAX(largest, fabs(value->valuedouble));
    g_assert_cmpfloat(largest, >, 0);
    for (const cJSON *value = expected->child; value; value = value->next)
        g_assert_cmpfloat_with_epsilon(*actual++, value->valuedouble, 1e-5 * largest);
}

static const DvGraph *check_model(const char *name, const char *recipe, const char *key)
{
    g_autoptr(GError) error = NULL;
    g_auto(DvModelFile) file = {.architecture = recipe ? dv_test_sample(recipe) : NULL};
    dv_model_file_load(&file, dv_test_sample(name), &error);
    g_assert_no_error(error);
    const cJSON *expected = dv_test_at(dv_test_parse(dv_test_read(dv_test_sample("expected.json"))), key);
    g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), file.graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
    float input[108];
    float output[3];
    float gradient[108] = {0};
    for (int i = 0; i < 108; i++)
        input[i] = (float)sin(i);
    g_assert_true(dv_pass_forward(pass, input, 1, NULL, NULL));
    g_assert_true(dv_pass_backward(pass, &(DvTerm){0, file.graph->output, 0, 0, 1}, 1,
                                   (DvGradients){.inputs = gradient}, NULL, NULL));
    dv_pass_read(pass, 0, file.graph->output, output, NULL);
    assert_values(output, dv_test_at(expected, "output"));
    assert_values(gradient, dv_test_at(expected, "gradient"));
    g_test_queue_destroy((GDestroyNotify)dv_graph_free, file.graph);
    return g_steal_pointer(&file.graph);
}

static void assert_fused(const DvGraph *graph)
{
    g_autofree DvLayers *layers = dv_layers_new(graph, NULL);
    g_assert_nonnull(dv_layers_find(layers, "stem"));
    for (int i = 0; i < graph->n_nodes; i++)
        g_assert_cmpint(graph->nodes[i].op, !=, DV_OP_AFFINE);
}

static void test_formats(void)
{
    assert_fused(check_model("residual.onnx", NULL, "residual"));
    assert_fused(check_model("external.onnx", NULL, "residual"));
    assert_fused(check_model("residual.safetensors", "residual.recipe.json", "residual"));
    assert_fused(check_model("functional.h5", NULL, "functional"));
}

static void test_quantised(void)
{
    check_model("quantised.onnx", NULL, "quantised");
}

static void assert_refused(const char *path, const char *part)
{
    GError *error = NULL;
    g_auto(DvModelFile) file = {0};
    g_assert_false(dv_model_file_load(&file, path, &error));
    dv_test_assert_refused(&error, path, part);
}

static void test_unsupported(void)
{
    assert_refused(dv_test_sample("unsupported.onnx"), "Tan (node “to_b” and 1 more), Hardmax (node “to_y”)");
}

static void test_refusals(void)
{
    assert_refused(dv_test_sample("cycle.onnx"), "“to_y” (Relu): It reads its own result");
    assert_refused(dv_test_sample("absurd-input.onnx"), "values");
    assert_refused(dv_test_sample("absurd-expansion.onnx"), "values");
    assert_refused(dv_test_sample("residual.safetensors"), "recipe");
    dv_test_assert_bad(
        dv_test_format("inspect '%s' --architecture lenet1", dv_test_sample("residual.safetensors")),
        "conv1.weight");
}

static void test_outside(void)
{
    dv_test_copy(dv_test_sample("external.data"), "external.data", G_MAXSIZE);
    assert_refused(dv_test_copy(dv_test_sample("outside.onnx"), "inner/outside.onnx", G_MAXSIZE),
                   "../external.data");
    const char *model = dv_test_copy(dv_test_sample("external.onnx"), "inner/model.onnx", G_MAXSIZE);
    assert_refused(model, "external.data");
    g_assert_cmpint(dv_test_shell("ln -s ../external.data inner/external.data").status, ==, 0);
    assert_refused(model, "outside");
}

typedef struct {
    const char *file, *options;
    bool takes_digits;
} Foreign;

static const Foreign foreign[] = {
    {"zoo_mnist_cntk.onnx", "", true},
    {"deephunter_lenet5.h5", "", true},
    {"cifar_winml_pytorch.onnx", "--preprocessing=-1..1", false},
    {"deephunter_cifar_resnet20.h5", "--preprocessing 0..1", false},
    {"ppocr_cls_mobile.onnx", "--preprocessing=-1..1 --size 192x48", false},
    {"squeezenet_fp16.onnx", "--preprocessing caffe", false},
};

static void test_foreign(gconstpointer data)
{
    const Foreign *model = data;
    const char *path = dv_test_outside(dv_test_format("foreign/%s", model->file));
    if (!path)
        return;
    const char *seeds = model->takes_digits ? dv_test_source("data/mnist/t10k-images-idx3-ubyte.gz")
                                            : dv_test_outside("photos");
    dv_test_json("suite '%s' --seeds '%s' %s --out suite.json", path, seeds, model->options);
    const double found = dv_test_number(
        dv_test_json("run suite.json --first 7 --round-size 2 --max-findings 1 --out run"), "found");
    g_assert_cmpfloat(found, >, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, found);
}

static void test_regression_loads(void)
{
    const char *path = dv_test_outside("foreign/dronet_steering.onnx");
    if (path)
        g_assert_cmpfloat(dv_test_number(dv_test_json("inspect '%s'", path), "neurons"), >, 500);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/models/each-format-gives-its-librarys-output-and-gradient", test_formats);
    g_test_add_func("/models/a-quantised-model-passes-its-gradient-straight-through", test_quantised);
    g_test_add_func("/models/missing-operators-are-listed", test_unsupported);
    g_test_add_func("/models/cycles-absurd-shapes-and-wrong-recipes-are-refused", test_refusals);
    g_test_add_func("/models/external-data-must-lie-in-the-models-folder", test_outside);
    g_test_add_func("/models/dronet-loads", test_regression_loads);
    for (gsize i = 0; i < G_N_ELEMENTS(foreign); i++) {
        g_autofree char *name = g_strdup_printf("/models/%s-differs-from-its-int8-twin", foreign[i].file);
        g_test_add_data_func(name, &foreign[i], test_foreign);
    }
    return g_test_run();
}
