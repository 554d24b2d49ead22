/* The forms in which ONNX models come, and their twins. It runs on the CPU and on the emulation of CUDA.
 * samples/onnx/expected.json holds what PyTorch and ONNX Runtime computed; the rest is worked out by hand. */
#include <math.h>

#include "io/model.h"
#include "io/onnx/onnx.h"
#include "onnx.pb-c.h"
#include "support/sketch.h"

#define FLOATS(...) ((const float[]){__VA_ARGS__})

static const DvGraph *sketch(const char *text)
{
    return dv_test_load_graph(dv_test_write_onnx("model.onnx", text));
}

static int count_outputs(const DvGraph *graph)
{
    return dv_shape_size(graph->nodes[graph->output].shape);
}

static void assert_pool_is_portable(const Pb__Node *node, gint64 opset)
{
    const int64_t *kernel = node->attribute[0]->ints;
    for (gsize k = 0; k < node->n_attribute; k++) {
        const Pb__Attribute *attribute = node->attribute[k];
        g_assert_cmpstr(attribute->name, !=, "ceil_mode");
        for (gsize i = 0; g_str_equal(attribute->name, "pads") && i < attribute->n_ints; i++)
            g_assert_cmpint(attribute->ints[i], <, kernel[i % 2]);
        if (g_str_equal(attribute->name, "dilations") && g_str_equal(node->op_type, "AveragePool"))
            g_assert_cmpint(opset, >=, 19);
    }
}

/* These are the rules that ONNX's checker and ONNX Runtime hold a twin to in tests/bench/pytorch_models.py.
 */
static const DvGraph *make_twin(const DvGraph *graph)
{
    g_autoptr(GBytes) bytes = dv_onnx_encode(graph, "twin", NULL, false);
    Pb__Model *model = pb__model__unpack(NULL, g_bytes_get_size(bytes), g_bytes_get_data(bytes, NULL));
    const gint64 opset = model->opset_import[0]->version;
    for (gsize i = 0; i < model->graph->n_node; i++) {
        const Pb__Node *node = model->graph->node[i];
        if (g_str_has_suffix(node->op_type, "Pool"))
            assert_pool_is_portable(node, opset);
        if (g_str_equal(node->op_type, "LRN"))
            g_assert_cmpint(node->attribute[0]->i % 2, ==, 1);
        if (g_str_has_prefix(node->op_type, "Reduce") && opset >= 18)
            g_assert_cmpuint(node->n_input, ==, 2);
    }
    pb__model__free_unpacked(model, NULL);
    return dv_test_load_graph(
        dv_test_write_bytes("twin.onnx", g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
}

/* Of the graph and of its twin. `gradient` may be NULL. */
static void assert_gives(const DvGraph *graph, const float *input, const float *output, const float *gradient)
{
    const int size = dv_shape_size(graph->nodes[0].shape);
    const DvGraph *const both[] = {graph, make_twin(graph)};
    for (int k = 0; k < 2; k++) {
        g_autofree float *slopes = g_new0(float, size);
        dv_test_assert_close(dv_test_evaluate(both[k], both[k]->output, input, slopes), output,
                             count_outputs(graph), 1e-5F);
        if (gradient)
            dv_test_assert_close(slopes, gradient, size, 1e-5F);
    }
}

static const float *to_floats(const cJSON *array)
{
    float *values = dv_test_random_floats(cJSON_GetArraySize(array), 0, 0, 0);
    for (int i = 0; i < cJSON_GetArraySize(array); i++)
        values[i] = (float)cJSON_GetArrayItem(array, i)->valuedouble;
    return array ? values : NULL;
}

static void test_sample(gconstpointer name)
{
    const cJSON *expected =
        dv_test_at(dv_test_parse(dv_test_read(dv_test_sample("onnx/expected.json"))), name);
    float input[108];
    for (int i = 0; i < 108; i++)
        input[i] = (float)sin(i);
    assert_gives(dv_test_load_graph(dv_test_sample(dv_test_format("onnx/%s.onnx", (const char *)name))),
                 input, to_floats(dv_test_at(expected, "output")),
                 to_floats(cJSON_GetObjectItem(expected, "gradient")));
}

static void test_branch_not_taken(void)
{
    const DvGraph *graph = sketch("input x 1,4; output y; floats zero - 0; floats w 4,1 1,1,1,1; l = Log x;"
                                  "c = Greater x zero; chosen = Where c l x; y = MatMul chosen w");
    assert_gives(graph, FLOATS(-1, 0, 2, 4), FLOATS(logf(8) - 1), FLOATS(1, 1, 0.5F, 0.25F));
    graph = sketch("input x 1,3; output y; floats mask 3 1,0,1; floats low - -inf; c = Cast mask to=9;"
                   "masked = Where c x low; y = Softmax masked");
    assert_gives(graph, FLOATS(0, 9, 0), FLOATS(0.5F, 0, 0.5F), FLOATS(0.25F, 0, -0.25F));
}

static void test_reduced_weights(void)
{
    static const struct {
        const char *op;
        float first, second;
    } cases[] = {{"ReduceL2", 5, 13}, {"ReduceSum", 7, 17}, {"ReduceMean", 3.5F, 8.5F}, {"ReduceMin", 3, 5}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DvGraph *graph = sketch(dv_test_format(
            "input x 1,2; output y; floats w 2,2 3,5,4,12; floats tiny - 1e-12; ints first 1 0; n = %s w %s;"
            "safe = Clip n tiny; unit = Div w safe; y = MatMul x unit",
            cases[i].op, g_str_equal(cases[i].op, "ReduceSum") ? "first" : "axes=[0]"));
        assert_gives(graph, FLOATS(1, 2), FLOATS(11 / cases[i].first, 29 / cases[i].second), NULL);
    }
}

static void test_comparisons(void)
{
    static const struct {
        const char *nodes;
        float output[3];
    } cases[] = {
        {"c = Greater x one", {0, 0, 1}},
        {"c = GreaterOrEqual x one", {0, 1, 1}},
        {"c = Less x one", {1, 0, 0}},
        {"c = LessOrEqual one x", {0, 1, 1}},
        {"c = Equal x one", {0, 1, 0}},
        {"c = Cast x to=9", {0, 1, 1}},
        {"a = Cast x to=9; b = Less x one; c = Or a b", {1, 1, 1}},
        {"a = Cast x to=9; b = Equal x one; c = Xor a b", {0, 0, 1}},
        {"a = Cast x to=9; b = Greater x one; n = Not b; c = And a n", {0, 1, 0}},
        {"r = Div x x; c = IsNaN r", {1, 0, 0}},
        {"r = Div one x; c = IsInf r", {1, 0, 0}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_gives(sketch(dv_test_format("input x 1,3; output y; floats one - 1; %s; y = Cast c to=1",
                                           cases[i].nodes)),
                     FLOATS(0, 1, 2), cases[i].output, NULL);
}

static void test_layers(void)
{
    g_autofree DvLayers *softplus = NULL;
    const DvGraph *graph = dv_test_load_graph(dv_test_source("tests/cases/models/softplus.onnx"));
    softplus = dv_layers_new(graph, NULL);
    g_assert_cmpint(softplus->n_layers, ==, 2);
    g_assert_cmpstr(dv_node_get_kind(&graph->nodes[softplus->layers[0].node]), ==, "softplus");
    g_autofree DvLayers *choices =
        dv_layers_new(dv_test_load_graph(dv_test_sample("onnx/choices.onnx")), NULL);
    for (int i = 0; i < choices->n_layers; i++)
        g_assert_null(strstr(choices->layers[i].name, "where"));
}

/* Stored runs number their neurons by the order of the layers. */
static void test_order(void)
{
    g_autofree DvLayers *layers =
        dv_layers_new(sketch("input x 1,1; output y; floats w 1,2 1,2; a = MatMul x w; unused = Tan a;"
                             "b = MatMul x w; y = Concat b a axis=1"),
                      NULL);
    g_assert_cmpint(layers->n_layers, ==, 2);
    g_assert_cmpstr(layers->layers[0].name, ==, "a");
    assert_gives(sketch("input x 1,2; input spare 1,2; output y; y = Sub b a; b = Mul a a; a = Neg x;"
                        "other = com.example/Odd spare y"),
                 FLOATS(2, 3), FLOATS(6, 12), FLOATS(5, 0));
}

static void test_infinite_bounds(void)
{
    assert_gives(sketch("input x 1,2; output y; floats low - -inf; floats high - inf; floats one - 1;"
                        "a = Clip x low one; b = Min a high; y = Max low b"),
                 FLOATS(-5, 5), FLOATS(-5, 1), FLOATS(1, 0));
}

/* On the row 1, 2 … 6. */
static void test_poolings(void)
{
    static const struct {
        const char *node;
        int count;
        float output[6];
    } cases[] = {
        {"AveragePool x kernel_shape=[2] dilations=[2]", 4, {2, 3, 4, 5}},
        {"AveragePool x kernel_shape=[2] dilations=[3] pads=[2,0]", 5, {2, 3, 2.5F, 3.5F, 4.5F}},
        {"AveragePool x kernel_shape=[3] strides=[2] ceil_mode=1", 3, {2, 4, 5.5F}},
        {"AveragePool x kernel_shape=[3] strides=[2] pads=[1,1] ceil_mode=1 count_include_pad=1",
         4,
         {1, 3, 5, 3}},
        {"MaxPool x kernel_shape=[2] strides=[4] pads=[1,1] ceil_mode=1", 2, {1, 5}},
        {"MaxPool x kernel_shape=[2] dilations=[3] pads=[0,2]", 5, {4, 5, 6, 4, 5}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DvGraph *graph =
            sketch(dv_test_format("opset 19; input x 1,1,6; output y; y = %s", cases[i].node));
        g_assert_cmpint(count_outputs(graph), ==, cases[i].count);
        assert_gives(graph, FLOATS(1, 2, 3, 4, 5, 6), cases[i].output, NULL);
    }
    assert_gives(
        sketch(dv_test_format("opset 19; input x 1,1,6; output y; p = %s; y = ReduceMax p", cases[0].node)),
        FLOATS(1, 2, 3, 4, 5, 6), FLOATS(5), FLOATS(0, 0, 0, 0.5F, 0, 0.5F));
}

static void test_even_norm(void)
{
    assert_gives(sketch("input x 1,3,1,1; output y; y = LRN x size=2 alpha=2.0 beta=1.0 bias=1.0"),
                 FLOATS(1, 2, 3), FLOATS(1 / 6.0F, 2 / 14.0F, 3 / 10.0F), NULL);
}

/* Of two classes or of one, so that the first logit tells the probability. */
static void test_distributions(void)
{
    static const struct {
        const char *nodes;
        double probability; /* Or 0 if the output is logits */
    } cases[] = {
        {"p = Softmax x; n = Neg x; q = Softmax n; y = Mean p p q", 5 / 12.0},
        {"p = Softmax x; y = Add p p", 0.25},
        {"e = Exp x; s = ReduceSum e; y = Div e s", 0.25},
        {"l = LogSoftmax x; y = Exp l", 0.25},
        {"p = Softmax x; floats w 2,2 0,1,1,0; y = MatMul p w", 0.75},
        {"a,b = Split x axis=1; p = Sigmoid b; floats one - 1; q = Sub one p; y = Concat q p axis=1", 0.25},
        {"p = Sigmoid x; y = ReduceMean p", 0.625},
        {"p = Softmax x; q,y = Split p axis=1", 0.75},
        {"p = Softmax x; floats step - 0.125; y = QuantizeLinear p step", 0.25},
        {"y = Sigmoid x", 0},
        {"y = Relu x", 0},
        {"p = Softmax x; y = Add p x", 0},
        {"r = Relu x; y = ReduceMean r", 0},
        {"t = Tanh x; y = ReduceMean t", 0},
    };
    const float input[] = {0, logf(3)};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("%s", cases[i].nodes);
        const DvGraph *graph = sketch(dv_test_format("input x 1,2; output y; %s", cases[i].nodes));
        const int node = dv_graph_get_logits(graph);
        float gradient[2] = {0};
        const float *logits = dv_test_evaluate(graph, node, input, gradient);
        const float margin = logits[0] - (count_outputs(graph) == 2 ? logits[1] : 0);
        g_assert_true((node == graph->output) == (cases[i].probability == 0));
        if (cases[i].probability > 0) {
            g_assert_cmpfloat_with_epsilon(1 / (1 + expf(-margin)), cases[i].probability, 1e-6);
            g_assert_cmpfloat(fabsf(gradient[1]), >, 0.01);
        }
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_data_func("/onnx-forms/choices-give-pytorchs-output-and-gradient", "choices", test_sample);
    g_test_add_data_func("/onnx-forms/modules-as-functions-give-pytorchs-output", "functions", test_sample);
    g_test_add_data_func("/onnx-forms/functions-pass-on-attributes-and-defaults", "calls", test_sample);
    g_test_add_data_func("/onnx-forms/pytorchs-int8-export-gives-its-output", "int8", test_sample);
    g_test_add_func("/onnx-forms/the-branch-not-taken-may-be-infinite", test_branch_not_taken);
    g_test_add_func("/onnx-forms/weights-may-be-divided-by-their-norms", test_reduced_weights);
    g_test_add_func("/onnx-forms/comparisons-give-one-or-zero", test_comparisons);
    g_test_add_func("/onnx-forms/a-choice-is-no-layer-and-softplus-is-one-node", test_layers);
    g_test_add_func("/onnx-forms/only-needed-nodes-are-read-and-a-sorted-file-keeps-its-order", test_order);
    g_test_add_func("/onnx-forms/bounds-may-be-infinite", test_infinite_bounds);
    g_test_add_func("/onnx-forms/twins-have-only-poolings-that-runtimes-agree-on", test_poolings);
    g_test_add_func("/onnx-forms/twins-spell-out-a-norm-of-even-size", test_even_norm);
    g_test_add_func("/onnx-forms/a-distribution-gets-logits-and-other-outputs-do-not", test_distributions);
    return g_test_run();
}
