/* `diverge-cli suite`, whose advice the window's assistant shares. */
#include "io/model.h"
#include "io/onnx/onnx.h"
#include "support/runs.h"
#include "support/tables.h"

#define DIGITS "--seeds '%s'", dv_test_source("data/mnist/t10k-images-idx3-ubyte.gz")

static const char *get_text(const cJSON *json, const char *path)
{
    return dv_test_at(json, path)->valuestring;
}

/* LeNet-4, changed to want value · gain + offset in place of value / 255. */
static void write_lenet(const char *name, float gain, float offset)
{
    g_auto(DvModelFile) file = {0};
    g_assert_true(dv_model_file_load(&file, dv_test_source("models/digits/lenet4.onnx"), NULL));
    const DvNode *conv = &file.graph->nodes[1];
    g_assert_cmpint(conv->op, ==, DV_OP_CONV);
    for (int i = 0; i < conv->n_weights; i++) {
        conv->weights[i] /= 255 * gain;
        conv->bias[i / 25] -= conv->weights[i] * offset;
    }
    g_autoptr(GBytes) bytes = dv_onnx_encode(file.graph, "changed", NULL, false);
    dv_test_write_bytes(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void check_choices(const char *labels, const char *evidence)
{
    write_lenet("unit.onnx", 1 / 255.0F, 0);
    write_lenet("raw.onnx", 1, 0);
    write_lenet("signed.onnx", 1 / 127.5F, -1);
    const cJSON *json =
        dv_test_json("suite unit.onnx raw.onnx signed.onnx %s --out s %s", labels, dv_test_format(DIGITS));
    g_assert_cmpstr(get_text(json, "evidence"), ==, evidence);
    g_assert_cmpstr(get_text(json, "models.0.preprocessing"), ==, "0..1");
    g_assert_cmpstr(get_text(json, "models.1.preprocessing"), ==, "0..255");
    g_assert_null(dv_test_at(json, "models.1.as_good")->child);
    /* On digits, MNIST's own scaling is too like -1..1 to tell them apart, and the advice must say so. */
    const char *two = dv_test_format("%s %s", get_text(json, "models.2.preprocessing"),
                                     get_text(json, "models.2.as_good.0"));
    g_assert_true(g_str_equal(two, "-1..1 mnist") || g_str_equal(two, "mnist -1..1"));
    for (int k = 0; k < 3; k++)
        g_assert_true(cJSON_IsNull(dv_test_at(json, dv_test_format("models.%d.warning", k))));
    const cJSON *run = dv_test_json("run s --first 20 --max-steps 1 --out run");
    g_assert_cmpfloat(dv_test_number(run, "already_disagreed"), <=, 1);
}

static void test_by_accuracy(void)
{
    check_choices(dv_test_format("--labels '%s'", dv_test_source("data/mnist/t10k-labels-idx1-ubyte.gz")),
                  "accuracy");
}

static void test_by_agreement(void)
{
    check_choices("", "agreement");
}

static const char *get_warning(const char *preprocessing)
{
    return get_text(dv_test_json("suite '%s' --preprocessing=%s --labels '%s' %s",
                                 dv_test_source("models/digits/lenet1.onnx"), preprocessing,
                                 dv_test_source("data/mnist/t10k-labels-idx1-ubyte.gz"),
                                 dv_test_format(DIGITS)),
                    "models.0.warning");
}

static void test_warnings(void)
{
    dv_test_assert_contains(get_warning("0/100000"), "for every seed");
    dv_test_assert_contains(get_warning("0..255"), "huge");
    dv_test_assert_contains(get_warning("-1..1"), "better with 0..1");
}

static void test_saved(void)
{
    dv_test_copy(dv_test_sample("residual.safetensors"), "a/weights.safetensors", G_MAXSIZE);
    dv_test_copy(dv_test_sample("residual.recipe.json"), "a/recipe.json", G_MAXSIZE);
    for (const char *const *name = (const char *const[]){"ant", "bee", "fly", NULL}; *name; name++)
        dv_test_copy(dv_test_sample("noise.png"), dv_test_format("a/seeds/%s/1.png", *name), G_MAXSIZE);
    const char *line =
        "suite a/weights.safetensors a/recipe.json a/seeds --preprocessing caffe --resize crop --out a";
    const cJSON *said = dv_test_json("%s", line);
    dv_test_assert_bad(line, "--replace");

    g_assert_cmpint(dv_test_shell("mv a moved").status, ==, 0);
    const DvTestSuite on = dv_test_open(dv_test_path("moved"));
    g_assert_cmpstr(on.suite->classes[1], ==, "bee");
    g_assert_cmpstr(on.suite->models[1].name, ==, "int8-per-channel twin");
    g_assert_cmpint(dv_seeds_get_label(on.seeds, 2), ==, 2);
    const cJSON *model = dv_test_at(dv_test_json("predict moved moved/seeds"), "results.0.models.0");
    g_assert_cmpfloat(dv_test_number(model, "class"), ==, dv_test_number(said, "models.0.classes.0"));
    g_assert_cmpstr(get_text(dv_test_read_json("moved/suite.json"), "models.1.channel_order"), ==, "bgr");
}

static void test_refusals(void)
{
    dv_test_copy(dv_test_source("models/digits/lenet1.onnx"), "a.onnx", G_MAXSIZE);
    dv_test_write_json("two.txt", "a\nb\n");
    dv_test_assert_bad(dv_test_format("suite a.onnx '%s' --out s", dv_test_sample("residual.onnx")),
                       "same input");
    dv_test_assert_bad(dv_test_format("suite '%s' --out s", dv_test_sample("residual.safetensors")),
                       "recipe");
    dv_test_assert_bad("suite a.onnx two.txt --out s", "10 classes");
    dv_test_assert_bad("suite a.onnx --seeds nowhere --out s", "nowhere");
    dv_test_assert_bad("suite a.onnx --preprocessing imagnet --out s", "imagenet");
    dv_test_assert_bad("suite a.onnx --preprocessing 0/0 --out s", "above 0");
    dv_test_assert_bad(dv_test_format("suite a.onnx --oracle label --out s %s", dv_test_format(DIGITS)),
                       "no labels");
    g_assert_false(dv_test_exists("s"));
}

static void test_table(void)
{
    dv_test_write_loans();
    const cJSON *report =
        dv_test_json("suite loans/a.onnx loans/b.onnx loans/rows.csv --out made --preprocessing none --rule "
                     "'*:may=stay' --rule AGE:may=increase,max=99");
    g_assert_cmpstr(dv_test_at(report, "evidence")->valuestring, ==, "accuracy");
    const DvFeature *all = dv_test_open(dv_test_path("made")).suite->features->all;
    g_assert_true(all[0].type == DV_FEATURE_INTEGER && all[0].may == DV_MAY_INCREASE && all[0].high == 99);
    g_assert_true(all[1].type == DV_FEATURE_REAL && all[1].may == DV_MAY_STAY && all[1].low == 0);
    g_assert_true(all[2].type == DV_FEATURE_BINARY && all[2].deviation == 0.5 && all[4].low < -1e300);
    dv_test_assert_bad("suite loans/a.onnx --seeds loans/rows.csv --rule agee:may=stay", "agee");
    dv_test_assert_bad("suite loans/a.onnx --seeds loans/rows.csv --rule age:may=grow", "Choose from");
    dv_test_assert_bad("suite loans/a.onnx --seeds loans/rows.csv --preprocessing imagenet", "for images");
}

static void test_standardised_values(void)
{
    /* x has a mean of 100 and a deviation of √50, and the model turns it back into x. */
    dv_test_write_linear("model.onnx", 1, 1, (const float[]){7.0710678F, 100});
    dv_test_write_json("rows.csv", "id;x;target\n1;90;90,5\n2;95;95\n3;100;100\n4;105;105\n5;110;110\n");
    g_assert_cmpstr(dv_test_at(dv_test_json("suite model.onnx rows.csv --out made --oracle label"),
                               "models.0.preprocessing")
                        ->valuestring,
                    ==, "standard");
    g_assert_cmpfloat_with_epsilon(
        dv_test_number(dv_test_json("predict made rows.csv"), "results.1.models.0.value"), 95, 1e-3);
    g_assert_cmpfloat(dv_test_number(dv_test_json("run made --out run"), "found"), ==, 5);
}

static void test_valued_images(void)
{
    const char *model = dv_test_source("models/driving/dave-dropout.onnx");
    dv_test_json("synthesize roads --count 3 --out roads");
    dv_test_json("suite '%s' --seeds roads --preprocessing 0..1 --out suite.json", model);
    g_assert_cmpstr(get_text(dv_test_read_json("suite.json"), "task"), ==, "regress");
    g_assert_cmpint(dv_test_cli("suite '%s' --seeds roads --task classify", model).status, ==, 2);
}

/* It gives a steering angle, and beside that the probability of a collision. */
static void test_dronet(void)
{
    const char *model = dv_test_outside("foreign/dronet_steering.onnx");
    if (!model)
        return;
    dv_test_json("synthesize roads --count 3 --out labelled");
    dv_test_shell("mkdir bare && cp labelled/*.[pj]* bare");
    for (const char *const *seeds = DV_NAMES("labelled", "bare"); *seeds; seeds++) {
        const DvTestCall call = dv_test_cli("suite '%s' --seeds %s --out %s.json", model, *seeds, *seeds);
        g_assert_cmpint(call.status, ==, 0);
        dv_test_assert_contains(call.err, "several values");
        g_assert_cmpstr(get_text(dv_test_read_json(dv_test_format("%s.json", *seeds)), "task"), ==,
                        "regress");
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/trial/labels-show-each-models-preprocessing", test_by_accuracy);
    g_test_add_func("/trial/without-labels-agreement-does", test_by_agreement);
    g_test_add_func("/trial/wrong-preprocessing-gets-a-warning", test_warnings);
    g_test_add_func("/trial/the-saved-suite-is-the-one-tried-and-can-be-moved", test_saved);
    g_test_add_func("/trial/files-that-do-not-belong-together-are-refused", test_refusals);
    g_test_add_func("/trial/a-csv-file-becomes-features-with-rules", test_table);
    g_test_add_func("/trial/true-values-reveal-a-regression-and-its-scaling", test_standardised_values);
    g_test_add_func("/trial/true-values-of-images-reveal-a-regression-too", test_valued_images);
    g_test_add_func("/trial/a-model-that-steers-and-warns-gives-values-and-not-two-classes", test_dronet);
    return g_test_run();
}
