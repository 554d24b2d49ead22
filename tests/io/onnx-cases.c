/* ONNX models as the command line meets them: those of tests/cases, and those that must be refused. */
#include <math.h>

#include "io/model.h"
#include "support/halves.h"
#include "support/sketch.h"

static const char *get_model(const char *name)
{
    return dv_test_case(dv_test_format("models/%s.onnx", name));
}

static const cJSON *get_expected(const char *key)
{
    return dv_test_at(dv_test_parse(dv_test_read(dv_test_case("expected.json"))), key);
}

/* What the first model says about the probe. */
static const cJSON *predict(const char *path)
{
    dv_test_json("suite '%s' --preprocessing 0..1 --out suite.json --replace", path);
    return dv_test_at(dv_test_json("predict suite.json '%s'", dv_test_case("seeds/probe.png")),
                      "results.0.models.0");
}

static void assert_output(const cJSON *answer, const char *name)
{
    const cJSON *actual = dv_test_at(answer, "output")->child;
    const cJSON *expected = cJSON_GetObjectItem(get_expected("outputs"), dv_test_format("%s.onnx", name));
    for (const cJSON *value = expected->child; value; value = value->next, actual = actual->next)
        g_assert_cmpfloat_with_epsilon(actual->valuedouble, value->valuedouble, 1e-5);
}

static void test_output(gconstpointer name)
{
    assert_output(predict(get_model(name)), name);
    const cJSON *json = dv_test_json("twin '%s' --kind none --out twin.onnx", get_model(name));
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(json, "warnings")), ==, 0);
    assert_output(predict("twin.onnx"), name);
}

static void test_column(void)
{
    dv_test_json("suite '%s' --seeds '%s' --preprocessing 0..1 --out suite.json", get_model("column-input"),
                 dv_test_case("seeds/images.npy"));
    const cJSON *results = dv_test_json("predict suite.json '%s'", dv_test_case("seeds/images.npy"));
    for (int i = 0; i < 14; i++)
        g_assert_cmpfloat(dv_test_number(results, dv_test_format("results.%d.models.0.class", i)), ==,
                          cJSON_GetArrayItem(get_expected("labels"), i)->valuedouble);
}

static void test_table(void)
{
    const cJSON *results[2];
    for (int k = 0; k < 2; k++) {
        dv_test_json("suite '%s' --seeds '%s' --preprocessing none --out %d.json",
                     get_model(k ? "table-spare-axes" : "table"), dv_test_case("tables/colours.csv"), k);
        results[k] = dv_test_json("predict %d.json '%s'", k, dv_test_case("tables/colours.csv"));
    }
    const int count = cJSON_GetArraySize(dv_test_at(results[0], "results"));
    g_assert_cmpint(count, >, 10);
    for (int i = 0; i < count; i++) {
        const char *path = dv_test_format("results.%d.models.0.output", i);
        g_assert_true(cJSON_Compare(dv_test_at(results[0], path), dv_test_at(results[1], path), true));
    }
}

static void test_spare_axes(void)
{
    static const struct {
        const char *shape, *nodes;
        DvShape image;
    } cases[] = {
        {"1,1,1,16", "y = Flatten x", {4, 4, 1}},  {"1,1,16,1,1", "y = Flatten x", {4, 4, 1}},
        {"1,1,1,2,3", "y = Flatten x", {2, 3, 1}}, {"1,1,3,2,4", "y = Flatten x", {2, 4, 3}},
        {"1,1,10", "y = Flatten x", {1, 10, 1}},   {"1,1,16", "y = MaxPool x kernel_shape=[16]", {1, 16, 1}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *text = dv_test_format("input x %s; output y; %s", cases[i].shape, cases[i].nodes);
        g_auto(DvModelFile) file = {0};
        g_assert_true(dv_model_file_load(&file, dv_test_write_onnx("model.onnx", text), NULL));
        g_assert_true(dv_shape_equal(dv_model_file_guess_image(&file), cases[i].image));
    }
}

static void test_voting(void)
{
    g_assert_cmpfloat_with_epsilon(dv_test_number(predict(get_model("voting")), "top.0.probability"),
                                   0.9994406, 1e-6);
    dv_test_json("suite '%s' '%s' --seeds '%s' --preprocessing 0..1 --out pair.json", get_model("voting"),
                 get_model("cnn"), dv_test_case("seeds/images.npy"));
    const double found = dv_test_number(dv_test_json("run pair.json --constraint free --out run"), "found");
    g_assert_cmpfloat(found, >, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, found);
}

static bool warns_of_map(const char *command)
{
    const DvTestCall call = dv_test_cli("%s", command);
    g_assert_cmpint(call.status, ==, 0);
    return strstr(call.err, "detector's or segmenter's map") != NULL;
}

static void test_map(void)
{
    static const struct {
        const char *nodes;
        bool is_map;
    } cases[] = {
        {"s = Sigmoid p; y = Flatten s", true},
        {"s = Softmax p axis=1; t = Transpose s perm=[0,2,3,1]; y = Flatten t", true},
        {"m = ReduceMax p axes=[1]; y = Flatten m", true},
        {"a = Flatten p; g = GlobalMaxPool p; b = Flatten g; y = Concat b a axis=1", true},
        {"y = GlobalAveragePool p", false},
        {"y = MaxPool p kernel_shape=[2,1]", false},
        {"ints at - 0; y = Gather p at axis=2", false},
    };
    g_assert_true(warns_of_map(dv_test_format("suite '%s' --out suite.json", get_model("flat-map"))));
    g_assert_true(warns_of_map(dv_test_format("predict suite.json '%s'", dv_test_case("seeds/probe.png"))));
    g_assert_false(warns_of_map(dv_test_format("inspect '%s'", get_model("cnn"))));
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        dv_test_write_onnx("model.onnx", dv_test_format("input x 1,3,4,2; output y;"
                                                        "p = MaxPool x kernel_shape=[2,2] strides=[2,2]; %s",
                                                        cases[i].nodes));
        g_assert_cmpint(warns_of_map("inspect model.onnx"), ==, cases[i].is_map);
    }
}

/* ---- Refusals ---- */

typedef struct {
    const char *nodes, *cause, *more;
} Refusal;

static void assert_refused(const char *path, const char *cause, const char *more)
{
    GError *error = NULL;
    g_auto(DvModelFile) file = {0};
    g_assert_false(dv_model_file_load(&file, path, &error));
    dv_test_assert_refused(&error, cause, more);
}

static void test_refusals(gconstpointer table)
{
    for (const Refusal *refusal = table; refusal->nodes; refusal++) {
        const char *text = dv_test_format("input x 1,2,1,2; output y; floats one 2 1,1; %s", refusal->nodes);
        g_test_message("%s", text);
        assert_refused(dv_test_write_onnx("model.onnx", text), refusal->cause, refusal->more);
    }
}

static const Refusal misunderstood[] = {
    {"y = Relu x slope=0.1", "Relu with the attribute “slope”", "node “y”"},
    {"y = LeakyRelu x alpha=1", "LeakyRelu with the attribute “alpha”", ""},
    {"y = LeakyRelu x alpha=0.1 alpha=0.2", "“alpha”", ""},
    {"y = Gelu x approximate=sigmoid", "“approximate”", "Gelu"},
    {"y = MaxPool x kernel_shape=[1,1] auto_pad=SAME", "“auto_pad”", "MaxPool"},
    {"y = MaxPool x kernel_shape=[1,1] strides=[2]", "“strides”", ""},
    {"y = MaxPool x kernel_shape=[1,1] pads=[0,0]", "“pads”", ""},
    {"p,y = MaxPool x kernel_shape=[1,1]", "first output of MaxPool", "“y”"},
    {"ints p 8 0,0,0,1,0,0,0,0; y = Pad x p mode=symmetric", "“mode”", "Pad"},
    {"ints r 2 1,2; y = Tile x r", "“repeats”", ""},
    {"ints s 1 1; y = Split x s axis=1", "“split”", ""},
    {"y = Slice x starts=[0,0] ends=[1]", "“ends”", ""},
    {"y,m,v = BatchNormalization x one one one one", "training_mode", ""},
    {"y = Relu x one", "more inputs", "Relu"},
    {"y = Add x one one", "more inputs", "Add"},
    {"y = Sub x", "lacks an input", "Sub"},
    {"i = Cast x to=7; y = Cast i to=1", "whole numbers", "Node “i” (Cast)"},
    {"q = QuantizeLinear x one; i = Cast q to=3; y = Cast i to=1", "wraps", "Node “i” (Cast)"},
    {"q = QuantizeLinear x one; s = Add q q; y = Cast s to=1", "wraps", "Node “s” (Add)"},
    {"c = Greater x one; i = Cast c to=7; ints two - 2; d = Div i two; y = Cast d to=1", "whole", "(Div)"},
    {0},
};

static const Refusal malformed[] = {
    {"y = Add x nothing", "“nothing”", "Node “y”"},
    {"a = Relu y; y = Add a x", "cycle", "Node “y”"},
    {"y = Relu x; y = Tanh x", "“y” is defined twice", ""},
    {"input z 1,2; y = Add x z", "several: x, z", "Export"},
    {"output z; y = Relu x; z = Tanh x", "could be the scores: y, z", "--output-name"},
    {"y = Greater x one", "no scores", "Export"},
    {"y = local/F x; function F a b; b = local/F a", "call itself", ""},
    {"y = local/F x gain=2; function F a b; b = Relu a", "no attribute “gain”", ""},
    {"y = local/F x x; function F a b; b = Relu a", "more inputs", ""},
    {"y = local/F x; function F a b; b = Add a one", "Nothing in the file gives “one", ""},
    {0},
};

static const Refusal missing[] = {
    {"a = Tan x; b = com.example/Relu a; c = Tanh b fast=1; y = local/F c; function F p q; q = Sinh p",
     "Tan (node “a”), com.example.Relu (node “b”), Tanh with the attribute “fast” (node “c”), Sinh (node "
     "“y/q”)",
     "manual"},
    {"y = com.microsoft/FusedConv x", "com.microsoft.FusedConv", "as it was exported"},
    {"y = ai.onnx.ml/TreeEnsembleRegressor x", "ai.onnx.ml.TreeEnsembleRegressor", "neural network"},
    {"c = Tan x; y = ArgMax c", "scores as its output", "manual"},
    {0},
};

static const Refusal not_finite[] = {
    {"floats w 1,2,1,1 1,inf; y = Conv x w", "“w”", "not all finite"},
    {"floats w 1,2,1,1 1,1; floats b 1 nan; y = Conv x w b", "“b”", "not all finite"},
    {"floats w 1,2 1,nan; t = Transpose w; h = Cast t to=10; s = Mul one h; y = MatMul x s", "“w”", "finite"},
    {"floats v 2 1,inf; y = BatchNormalization x one one one v", "“v”", "finite"},
    {"floats v 2 1,-3; y = BatchNormalization x one one one v", "“v”", "finite"},
    {"floats s 2 inf,1; y = Div x s", "“s”", "finite"},
    {"floats s 2,1,1 0,1; d = Div x s; y = ReduceSum d", "“d”", "finite"},
    {"floats s 1 nan; y = PRelu x s", "“s”", "finite"},
    {"floats s 1 nan; y = Max x s", "“s”", "finite"},
    {"floats s 1 nan; y = QuantizeLinear x s", "“s”", "finite"},
    {"floats s 1,1,1,2 1,nan; y = Concat x s axis=1", "“s”", "finite"},
    {"floats s - nan; y = Clip x s", "“min”", "Clip"},
    {"y = LeakyRelu x alpha=nan", "“alpha”", "LeakyRelu"},
    {0},
};

static void test_refused_cases(void)
{
    assert_refused(get_model("not-a-number"), "“W”", "not all finite");
    assert_refused(get_model("cnn-qoperator"), "QLinearConv (node “", "com.microsoft.QGemm");
    assert_refused(get_model("cnn-dynamic"), "MatMulInteger", "QDQ");
}

/* Forty functions, each of which calls the next twice. */
static void test_many_calls(void)
{
    g_autoptr(GString) text = g_string_new("input x 1,2; output y; y = local/F0 x");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(text, "; function F%d a c; b = local/F%d a; c = local/F%d b", i, i + 1, i + 1);
    assert_refused(dv_test_write_onnx("model.onnx", text->str), "at most 100000 nodes", "");
}

static void test_inspect(void)
{
    const char *const paths[] = {
        dv_test_sample("unsupported.onnx"),        dv_test_sample("cycle.onnx"),
        dv_test_sample("residual.safetensors"),    get_model("not-a-number"),
        dv_test_case("models/header-only.tflite"), dv_test_copy(get_model("cnn"), "cut.onnx", 900)};
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        const DvTestCall call = dv_test_cli("inspect '%s' --json", paths[i]);
        g_autoptr(cJSON) json = cJSON_Parse(call.out);
        g_assert_cmpint(call.status, ==, 2);
        g_assert_cmpint(dv_test_cli("inspect '%s'", paths[i]).status, ==, 2);
        g_assert_true(cJSON_IsObject(dv_test_at(json, "input")) &&
                      cJSON_IsArray(dv_test_at(json, "layers")) && cJSON_IsNull(dv_test_at(json, "neurons")));
        dv_test_assert_contains(call.err, dv_test_at(json, "problem")->valuestring);
        if (i == 0)
            g_assert_cmpstr(dv_test_at(json, "layers.3.operator")->valuestring, ==, "Hardmax");
    }
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"plain",  "unsorted",     "softplus",       "label-and-scores",
                                        "voting", "column-input", "dilated-average"};
    dv_test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path =
            g_strdup_printf("/onnx-cases/%s-and-its-twin-give-onnx-runtimes-output", names[i]);
        g_test_add_data_func(path, names[i], test_output);
    }
    g_test_add_func("/onnx-cases/a-model-of-one-column-gets-every-seed-right", test_column);
    g_test_add_func("/onnx-cases/spare-axes-do-not-change-a-tables-answers", test_table);
    g_test_add_func("/onnx-cases/spare-axes-do-not-count-but-a-signal-stays-a-row", test_spare_axes);
    g_test_add_func("/onnx-cases/a-mean-of-softmaxes-is-a-probability-and-can-be-searched", test_voting);
    g_test_add_func("/onnx-cases/a-flattened-map-gets-a-warning", test_map);
    g_test_add_data_func("/onnx-cases/what-is-not-understood-is-refused-by-name", misunderstood,
                         test_refusals);
    g_test_add_data_func("/onnx-cases/a-malformed-or-ambiguous-graph-is-refused", malformed, test_refusals);
    g_test_add_data_func("/onnx-cases/all-that-is-missing-is-listed-with-the-way-on", missing, test_refusals);
    g_test_add_data_func("/onnx-cases/weights-that-are-not-finite-are-named", not_finite, test_refusals);
    g_test_add_func("/onnx-cases/broken-and-integer-models-are-refused", test_refused_cases);
    g_test_add_func("/onnx-cases/functions-cannot-expand-without-end", test_many_calls);
    g_test_add_func("/onnx-cases/inspect-ends-alike-for-every-model-that-cannot-run", test_inspect);
    return g_test_run();
}
