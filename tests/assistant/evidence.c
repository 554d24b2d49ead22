/* Choosing a preprocessing for seeds that have no labels. */
#include "support/runs.h"

#define CLASSES 4

static const char *get_text(const cJSON *json, const char *path)
{
    return dv_test_at(json, path)->valuestring;
}

/* A model whose batch norm has seen the pixels themselves with this mean and deviation. */
static void write_normed(float mean, float deviation)
{
    const struct {
        const char *name, *shape;
        int count;
        const float *values;
    } tensors[] = {
        {"stem.weight", "1,1,1,1", 1, (const float[]){1}},
        {"norm.weight", "1", 1, (const float[]){-2}},
        {"norm.bias", "1", 1, (const float[]){0.5F}},
        {"norm.running_mean", "1", 1, &mean},
        {"norm.running_var", "1", 1, (const float[]){deviation * deviation}},
        {"head.weight", "4,784", CLASSES * 784, dv_test_random_floats((gsize)CLASSES * 784, -0.1F, 0.1F, 0)},
    };
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GString) data = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(tensors); i++) {
        const gsize start = data->len;
        g_string_append_len(data, (const char *)tensors[i].values, (gssize)sizeof(float) * tensors[i].count);
        g_string_append_printf(file, "%c\"%s\":{\"dtype\":\"F32\",\"shape\":[%s],\"data_offsets\":[%zu,%zu]}",
                               i ? ',' : '{', tensors[i].name, tensors[i].shape, start, data->len);
    }
    const guint64 length = GUINT64_TO_LE(g_string_append_c(file, '}')->len);
    g_string_prepend_len(file, (const char *)&length, sizeof length);
    g_string_append_len(file, data->str, (gssize)data->len);
    dv_test_write_bytes("model.safetensors", (const guint8 *)file->str, file->len);
    dv_test_write_json(
        "recipe.json",
        "{'format': 1, 'input': {'type': 'image', 'width': 28, 'height': 28, 'channels': 1}, "
        "'layers': [{'type': 'conv', 'name': 'stem', 'units': 1, 'size': 1}, {'type': "
        "'batch_norm', 'name': 'norm', 'activation': 'relu'}, {'type': 'dense', 'name': 'head', "
        "'units': 4}]}");
}

/* MNIST's pixels have a mean of 0.1307 and a deviation of 0.3081, as shares of white. */
static void test_batch_norm(void)
{
    static const struct {
        const char *name;
        float gain, offset;
    } ways[] = {
        {"0..1", 1, 0}, {"-1..1", 2, -1}, {"0..255", 255, 0}, {"mnist", 1 / 0.3081F, -0.1307F / 0.3081F}};
    dv_test_write_digits("some", "train", 100);
    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        write_normed(0.1307F * ways[i].gain + ways[i].offset, 0.3081F * ways[i].gain);
        const cJSON *json = dv_test_json("suite model.safetensors recipe.json --seeds some-images");
        const cJSON *model = dv_test_at(json, "models.0");
        g_assert_cmpstr(get_text(model, "preprocessing"), ==, ways[i].name);
        g_assert_cmpstr(get_text(model, "chosen_by"), ==, "batch-norm");
        g_assert_cmpfloat(cJSON_GetObjectItem(dv_test_at(model, "fits"), ways[i].name)->valuedouble, >, 0.97);
        g_assert_null(dv_test_at(model, "as_good")->child);
    }
    write_normed(5000, 10);
    dv_test_assert_contains(dv_test_cli("suite model.safetensors recipe.json --seeds some-images").err,
                            "is only a guess");
}

static void test_foreign_batch_norm(void)
{
    const char *model = dv_test_outside("foreign/deephunter_cifar_resnet20.h5");
    if (!model)
        return;
    /* It was trained on pixels standardised by CIFAR's own figures, which are close to ImageNet's. */
    const cJSON *json = dv_test_json("suite '%s' --seeds '%s'", model, dv_test_outside("photos"));
    g_assert_cmpstr(get_text(json, "models.0.chosen_by"), ==, "batch-norm");
    g_assert_cmpstr(get_text(json, "models.0.preprocessing"), ==, "imagenet");

    /* DroNet takes 0..1, but these roads are unlike its own. */
    json = dv_test_json("suite '%s' --task regress --seeds '%s'",
                        dv_test_outside("foreign/dronet_steering.onnx"), dv_test_outside("driving/full"));
    g_assert_true(g_str_equal(get_text(json, "models.0.preprocessing"), "0..1") ||
                  strstr(get_text(json, "warnings.1"), "only a guess"));
}

static void test_guess(void)
{
    const char *line =
        dv_test_format("suite '%s' --seeds '%s'", dv_test_source("tests/cases/models/modest.onnx"),
                       dv_test_source("tests/cases/seeds/thirds"));
    const cJSON *json = dv_test_json("%s", line);
    g_assert_cmpstr(get_text(json, "models.0.preprocessing"), ==, "0..1");
    g_assert_cmpstr(get_text(json, "models.0.chosen_by"), ==, "guess");
    dv_test_assert_contains(get_text(json, "warnings.0"), "0..1 is only a guess");

    json = dv_test_json("%s --preprocessing 0..1", line);
    g_assert_cmpstr(get_text(json, "models.0.chosen_by"), ==, "user");
    g_assert_null(dv_test_at(json, "warnings")->child);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/evidence/the-first-batch-norm-tells-the-preprocessing", test_batch_norm);
    g_test_add_func("/evidence/real-models-get-their-own-kind-or-a-doubt", test_foreign_batch_norm);
    g_test_add_func("/evidence/without-any-the-usual-kind-is-called-a-guess", test_guess);
    return g_test_run();
}
