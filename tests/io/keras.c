/* Keras's files. The expected outputs are those of the Keras that wrote each: see samples/keras/make.py. */
#include <math.h>

#include "base/file.h"
#include "io/architecture.h"
#include "io/archive.h"
#include "io/image.h"
#include "io/keras/keras.h"
#include "io/model.h"
#include "support/halves.h"
#include "support/runs.h"
#include "support/zip.h"

#define MOST_OUTPUTS 10

static void assert_output(const DvGraph *graph, const float *input, const cJSON *expected)
{
    float actual[MOST_OUTPUTS];
    float values[MOST_OUTPUTS];
    int count = 0;
    for (const cJSON *value = expected->child; value; value = value->next)
        values[count++] = (float)value->valuedouble;
    g_assert_cmpint(dv_shape_size(graph->nodes[graph->output].shape), ==, count);
    g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
    g_assert_true(dv_pass_forward(pass, input, 1, NULL, NULL));
    dv_pass_read(pass, 0, graph->output, actual, NULL);
    dv_test_assert_close(actual, values, count, 1e-5F);
}

static void check_file(const char *path, const char *architecture, const float *input, const cJSON *expected)
{
    g_autoptr(GError) error = NULL;
    g_auto(DvModelFile) file = {.architecture = architecture};
    g_test_message("%s", path);
    dv_model_file_load(&file, path, &error);
    g_assert_no_error(error);
    assert_output(file.graph, input, expected);
}

static void test_cases(void)
{
    const cJSON *outputs = dv_test_at(dv_test_parse(dv_test_read(dv_test_case("expected.json"))), "outputs");
    float input[28 * 28];
    g_assert_true(dv_image_decode(dv_test_read_bytes(dv_test_case("seeds/probe.png")), "probe",
                                  (DvShape){8, 8, 1}, DV_FIT_CROP, input, NULL));
    for (int i = 0; i < 64; i++)
        input[i] /= 255;
    const char *const names[] = {"times-constant.h5", "one-minus.h5", "maximum.h5", "used-twice.h5",
                                 "archive.keras"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        check_file(dv_test_case(dv_test_format("models/%s", names[i])), NULL, input,
                   cJSON_GetObjectItem(outputs, names[i]));

    for (gsize i = 0; i < G_N_ELEMENTS(input); i++)
        input[i] = 1;
    g_autofree char *recipe = dv_architecture_locate(NULL, "lenet1");
    check_file(dv_test_case("models/lenet1.weights.h5"), recipe, input,
               cJSON_GetObjectItem(outputs, "lenet1.weights.h5"));
}

/* ---- Files from each version ---- */

static const char *unpack(const char *version, const char *name)
{
    GBytes *zip = dv_test_read_bytes(dv_test_sample(dv_test_format("keras/%s.zip", version)));
    g_autoptr(GBytes) bytes = dv_archive_read(zip, name, G_MAXINT, NULL);
    g_assert_nonnull(bytes);
    return dv_test_write_bytes(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void check_sample(const char *version, const char *name, const char *architecture)
{
    float input[60];
    for (int i = 0; i < 60; i++)
        input[i] = (float)sin(i);
    const cJSON *expected = dv_test_parse(dv_test_read(unpack(version, "expected.json")));
    check_file(unpack(version, name), architecture, input, cJSON_GetObjectItem(expected, name));
}

static void test_version(gconstpointer version)
{
    const cJSON *expected = dv_test_parse(dv_test_read(unpack(version, "expected.json")));
    g_assert_cmpint(cJSON_GetArraySize(expected), >=, 3);
    for (const cJSON *model = expected->child; model; model = model->next) {
        const char *name = model->string;
        const char *json = dv_test_format("%.*s.json", (int)strcspn(name, "."), name);
        check_sample(version, name, g_str_has_suffix(name, ".weights.h5") ? unpack(version, json) : NULL);
    }
}

static const char *write_recipe(const char *layers)
{
    return dv_test_write_json(
        "recipe.json",
        dv_test_format("{'format': 1, 'input': {'type': 'image', 'width': 4, 'height': 5, 'channels': 3}, "
                       "'layers': [%s, {'type': 'dense', 'units': 3}]}",
                       layers));
}

#define POINTWISE "{'type': 'conv', 'units': 2, 'size': 1}"

static void test_recipes(void)
{
    const char *const versions[] = {"3.16-torch", "2.2-theano", "1.2-theano", "1.2-tensorflow"};
    for (gsize i = 0; i < G_N_ELEMENTS(versions); i++)
        check_sample(versions[i], "plain.weights.h5",
                     write_recipe("{'type': 'conv', 'units': 2, 'size': 3}"));
    check_sample("3.16-torch", "normed.weights.h5",
                 write_recipe(POINTWISE ", {'type': 'batch_norm', 'epsilon': 0.001}, " POINTWISE));
}

static void test_wrong_recipes(void)
{
    write_recipe(POINTWISE ", " POINTWISE);
    unpack("3.16-torch", "nested.weights.h5");
    dv_test_assert_bad("inspect nested.weights.h5 --architecture recipe.json", "comes first");
    unpack("3.16-torch", "normed.weights.h5");
    dv_test_assert_bad("inspect normed.weights.h5 --architecture recipe.json",
                       "no layer for the tensor “layers/batch_normalization/vars/0”");
    unpack("3.16-torch", "plain.json");
    dv_test_assert_bad("inspect nested.weights.h5 --architecture plain.json",
                       "no layer for the tensor “layers/sequential/");
}

static void test_theano_warning(void)
{
    dv_test_assert_contains(dv_test_cli("inspect '%s'", unpack("1.2-theano", "tf.h5")).err, "Theano");
    g_assert_cmpstr(dv_test_cli("inspect '%s'", unpack("1.2-tensorflow", "th.h5")).err, ==, "");
}

static void test_names(void)
{
    const char *out = dv_test_cli("inspect '%s'", unpack("3.16-torch", "reused.keras")).out;
    dv_test_assert_contains(out, "shared ");
    dv_test_assert_contains(out, "shared#2 ");
}

static void test_search(void)
{
    dv_test_json("suite '%s' --seeds '%s' --preprocessing 0..1 --out suite.json",
                 dv_test_case("models/used-twice.h5"), dv_test_case("seeds/images.npy"));
    const double found =
        dv_test_number(dv_test_json("run suite.json --constraint free --max-findings 1 --out run"), "found");
    g_assert_cmpfloat(found, >, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, found);
}

/* ---- Refusals ---- */

static DvWeights *decode(const char *path)
{
    GBytes *bytes = dv_test_read_bytes(path);
    DvWeights *weights = (dv_archive_is_zip(bytes) ? dv_keras_decode_archive : dv_hdf5_decode)(bytes, NULL);
    g_assert_nonnull(weights);
    return weights;
}

/* Replaces each `old` in the configuration. In both, ' stands for ". */
static void edit(DvWeights *weights, const char *old, const char *new)
{
    g_autofree char *from = g_strdelimit(g_strdup(old), "'", '"');
    g_autofree char *to = g_strdelimit(g_strdup(new), "'", '"');
    GString *text = g_string_new(weights->configuration);
    g_assert_cmpuint(g_string_replace(text, from, to, 0), >, 0);
    g_free(weights->configuration);
    weights->configuration = g_string_free(text, FALSE);
}

static void assert_refused(const DvWeights *weights, const char *part)
{
    GError *error = NULL;
    g_auto(DvModelFile) file = {0};
    g_test_message("%s", part);
    g_assert_false(dv_keras_build(&file, weights, &error));
    dv_test_assert_refused(&error, part, "");
}

static void test_strict(void)
{
    static const struct {
        const char *model, *old, *new, *message;
    } edits[] = {
        {"activations.keras", "'kwargs': {}", "'kwargs': {'training': true}", "Dropout(training=true)"},
        {"activations.keras", "'kwargs': {}", "'kwargs': {'training': true}", "RandomFlip(training=true)"},
        {"activations.keras", "'kwargs': {}", "'kwargs': {'mask': [1]}", "Dense(mask=[1])"},
        {"activations.keras", "}}], 'kwargs'", "}}, true], 'kwargs'", "Dropout(args=true)"},
        {"activations.keras", "'rate'", "'always': 1, 'rate'", "Dropout(always=1)"},
        {"activations.keras", "'valid'", "'causal'", "Conv2D(padding=causal)"},
        {"activations.keras", "'strides': [1, 1]", "'strides': 'two'", "Conv2D(strides=two)"},
        {"activations.keras", "'hard_sigmoid'", "'glu'", "Dense(activation=glu)"},
        {"activations.keras", "'negative_slope'", "'slope'", "activation=LeakyReLU(slope=0.15)"},
        {"activations.keras", "'keras.ops'", "'mine'", "Activation(activation=mine.gelu)"},
        {"activations.keras", "'keras.layers', 'class_name': 'Dense'", "'mine', 'class_name': 'Dense'",
         "Dense(module=mine)"},
        {"activations.keras", "'Flatten'", "'Sigmoid'", "Sigmoid (node"},
        {"activations.keras", "{'name': 'float32'}", "{'name': 'int8_from_float32'}",
         "dtype=int8_from_float32"},
        {"activations.keras", "'filters': 2", "'filters': 5", "“filters”"},
        {"activations.keras", "'use_bias': true", "'use_bias': false", "more weights"},
        {"constants.keras", "'threshold': 0.0", "'threshold': 0.5", "ReLU(threshold=0.5)"},
        {"constants.keras", "[0.5, -1.5, 2.0]", "[0.5, [-1.5], 2.0]", "“args”"},
        {"constants.keras", "'stem'", "'other'", "lacks some of its weights"},
        {"operations.keras", "'axis': [1, 2], 'keepdims'", "'axis': null, 'keepdims'", "Mean(axis=null)"},
        {"operations.keras", "'axis': [1, 2], 'keepdims'", "'axis': [0], 'keepdims'", "“axis”"},
        {"operations.keras", "'axis': [1, 2], 'epsilon'", "'axis': [2, 1], 'epsilon'", "“axis”"},
        {"reused.keras", "['shared', 1, 0]", "['shared', 7, 0]", "is connected"},
        {"reused.keras", "['functional_3', 0, 0]", "['functional_3', 1, 0]", "is connected"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(DvWeights) weights = decode(unpack("3.16-torch", edits[i].model));
        edit(weights, edits[i].old, edits[i].new);
        assert_refused(weights, edits[i].message);
    }
}

static void test_all_at_once(void)
{
    g_autoptr(DvWeights) weights = decode(unpack("2.15-tensorflow", "tensorflow_operations.h5"));
    edit(weights, "'math.reduce_mean'", "'math.reduce_std'");
    edit(weights, "'Flatten'", "'Lambda'");
    edit(weights, "'units'", "'a': 1, 'b': null, 'units'");
    const char *const parts[] = {"tf.math.reduce_std (", "Lambda (", "Dense(a=1, b=null) (",
                                 "export it as ONNX"};
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_refused(weights, parts[i]);
}

static void test_origin(void)
{
    g_autoptr(DvWeights) weights = decode(unpack("1.2-tensorflow", "tf.h5"));
    dv_weights_set_origin(weights, NULL, "cntk");
    assert_refused(weights, "padding");
    dv_weights_set_origin(weights, "", "tensorflow");
    assert_refused(weights, "hard_sigmoid");
    dv_weights_set_origin(weights, "1.2.2", NULL);
    edit(weights, "'mode': 0", "'mode': 2");
    edit(weights, "'concat'", "'dot'");
    assert_refused(weights, "BatchNormalization(mode=2)");
    assert_refused(weights, "Merge (");
}

static void test_not_finite(void)
{
    g_autoptr(DvWeights) weights = decode(dv_test_case("models/lenet1.weights.h5"));
    const char *const paths[] = {dv_test_case("models/lenet1.weights.h5"), dv_test_sample("functional.h5")};
    g_autoptr(DvWeights) whole = decode(paths[1]);
    const DvWeight *const tensors[] = {&g_array_index(weights->list, DvWeight, 0),
                                       &g_array_index(whole->list, DvWeight, 2)};
    for (int i = 0; i < 2; i++) {
        gsize size = 0;
        const guint8 *original = g_bytes_get_data(dv_test_read_bytes(paths[i]), &size);
        g_autofree guint8 *data = g_memdup2(original, size);
        guint8 *place = memmem(data, size, tensors[i]->data, 16);
        g_assert_nonnull(place);
        memcpy(place, &(float){NAN}, sizeof(float));
        dv_test_write_bytes("model.h5", data, size);
        dv_test_assert_bad(i ? "inspect model.h5" : "inspect model.h5 --architecture lenet1",
                           i ? "“norm/gamma”" : "“layers/conv2d/vars/0”");
    }
}

/* Each model calls the one inside it eight times. */
static void test_huge(void)
{
    g_autofree char *model = g_strdup("'class_name': 'Identity', 'config': {}");
    for (int depth = 0; depth < 12; depth++) {
        g_autoptr(GString) calls = g_string_new("{'args': [['in', 0, 0]]}");
        for (int call = 0; call < 7; call++)
            g_string_append_printf(calls, ", {'args': [['inner', %d, 0]]}", call);
        g_autofree char *inner = model;
        model = g_strdup_printf(
            "'class_name': 'Functional', 'config': {'layers': [{'class_name': 'InputLayer', 'name': 'in', "
            "'config': {'batch_shape': [null, 2]}}, {%s, 'name': 'inner', 'inbound_nodes': [%s]}], "
            "'input_layers': ['in', 0, 0], 'output_layers': ['inner', 7, 0]}",
            inner, calls->str);
    }
    g_autoptr(DvWeights) weights = decode(dv_test_sample("functional.h5"));
    g_free(weights->configuration);
    weights->configuration = g_strdelimit(g_strdup_printf("{%s}", model), "'", '"');
    assert_refused(weights, "at most 100000 nodes");
}

static void test_bombs(void)
{
#ifdef __SANITIZE_ADDRESS__
    const char *cap = "true"; /* ASan reserves terabytes */
#else
    const char *cap = "ulimit -v 1000000";
#endif
    static const struct {
        int member, mebibytes;
        guint32 declared;
        const char *message;
    } bombs[] = {
        {1, 3000, 0, "limit"},      {2, 3000, 0, "limit"},       {0, 3000, 0, "limit"},
        {1, 3000, 9000, "damaged"}, {2, 3000, 90000, "damaged"},
#ifndef __SANITIZE_ADDRESS__
        {2, 1500, 0, "memory"},
#endif
    };
    GBytes *whole = dv_test_read_bytes(dv_test_case("models/archive.keras"));
    for (gsize i = 0; i < G_N_ELEMENTS(bombs); i++) {
        DvTestMember members[] = {
            {.name = "metadata.json"}, {.name = "config.json"}, {.name = "model.weights.h5"}, {0}};
        for (DvTestMember *member = members; member->name; member++) {
            member->data = dv_archive_read(whole, member->name, G_MAXINT, NULL);
            g_test_queue_destroy((GDestroyNotify)g_bytes_unref, member->data);
        }
        members[bombs[i].member].zero_mebibytes = bombs[i].mebibytes;
        members[bombs[i].member].declared = bombs[i].declared;
        dv_test_write_zip("bomb.keras", members);
        const DvTestCall call = dv_test_shell("%s && $CLI inspect bomb.keras", cap);
        g_assert_cmpint(call.status, ==, 2);
        dv_test_assert_contains(call.err, bombs[i].message);
    }
}

int main(int argc, char **argv)
{
    static const char *const versions[] = {"3.16-torch", "3.6-torch",  "2.15-tensorflow",
                                           "2.2-theano", "1.2-theano", "1.2-tensorflow"};
    dv_test_init(&argc, &argv);
    g_test_add_func("/keras/constants-second-calls-and-new-formats-give-keras-output", test_cases);
    for (gsize i = 0; i < G_N_ELEMENTS(versions); i++) {
        g_autofree char *name = g_strdup_printf("/keras/files-from-%s-give-its-output", versions[i]);
        g_test_add_data_func(name, versions[i], test_version);
    }
    g_test_add_func("/keras/weights-with-a-recipe-give-keras-output", test_recipes);
    g_test_add_func("/keras/weights-in-no-known-order-or-left-over-are-refused", test_wrong_recipes);
    g_test_add_func("/keras/taking-a-file-for-theanos-gets-a-warning", test_theano_warning);
    g_test_add_func("/keras/each-call-of-a-layer-has-its-own-name", test_names);
    g_test_add_func("/keras/a-model-with-shared-layers-differs-from-its-int8-twin", test_search);
    g_test_add_func("/keras/what-is-not-understood-is-refused-by-name", test_strict);
    g_test_add_func("/keras/all-that-is-missing-is-listed-with-the-way-on", test_all_at_once);
    g_test_add_func("/keras/what-depends-on-an-unknown-version-or-mode-is-refused", test_origin);
    g_test_add_func("/keras/a-tensor-that-is-not-finite-is-named", test_not_finite);
    g_test_add_func("/keras/calls-that-multiply-without-end-are-refused", test_huge);
    g_test_add_func("/keras/an-archive-that-unpacks-past-the-limits-is-refused-in-a-gigabyte", test_bombs);
    return g_test_run();
}
