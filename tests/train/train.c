#include "support/support.h"

/* Which half of a noisy 4×4 image is brighter. */
static void write_data(const char *name, int count, int stream)
{
    g_autoptr(GByteArray) images = g_byte_array_new();
    g_autoptr(GByteArray) labels = g_byte_array_new();
    g_byte_array_append(images, (const guint8[]){0, 0, 8, 3, 0, 0, 0, count, 0, 0, 0, 4, 0, 0, 0, 4}, 16);
    g_byte_array_append(labels, (const guint8[]){0, 0, 8, 1, 0, 0, 0, count}, 8);
    DvRandom random = dv_random_stream(2, stream);
    for (int i = 0; i < count; i++) {
        const guint8 label = dv_random_below(&random, 2);
        g_byte_array_append(labels, &label, 1);
        for (int p = 0; p < 16; p++)
            g_byte_array_append(images,
                                &(const guint8){dv_random_below(&random, 150) + 100 * (p / 8 == label)}, 1);
    }
    dv_test_write_bytes(name, images->data, images->len);
    dv_test_write_bytes(dv_test_format("%s-labels", name), labels->data, labels->len);
}

static void write_recipe(void)
{
    write_data("train", 250, 0);
    write_data("test", 100, 1);
    dv_test_write_json(
        "recipe.json",
        "{'format': 1, 'input': {'type': 'image', 'width': 4, 'height': 4, 'channels': 1}, 'mean': 128, "
        "'std': 64,"
        " 'layers': [{'type': 'conv', 'units': 4, 'size': 3, 'activation': 'relu'}, {'type': 'dense', "
        "'units': 2}],"
        " 'training': {'data': {'path': 'train', 'labels': 'train-labels'}, 'epochs': 6, 'batch': 20,"
        "              'test': {'path': 'test', 'labels': 'test-labels'}, 'learning_rate': 0.02}}");
}

static void test_learns(void)
{
    write_recipe();
    const cJSON *report = dv_test_parse(dv_test_cli("train recipe.json --out model.onnx --json").out);
    g_assert_cmpfloat(dv_test_number(report, "correct"), >=, 95);

    /* The file that was written does as well as the report says. */
    const DvTestSuite on = dv_test_open(dv_test_write_json(
        "suite.json", "{'format': 1, 'input': {'type': 'image', 'width': 4, 'height': 4, 'channels': 1},"
                      " 'models': [{'file': 'model.onnx', 'mean': 128, 'std': 64}], 'seeds': {'path': "
                      "'test', 'labels': 'test-labels'}}"));
    int correct = 0;
    for (int i = 0; i < 100; i++) {
        DvAnswer answer;
        g_assert_true(dv_seeds_read(on.seeds, i, dv_runner_get_input(on.runner, 0), NULL));
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        dv_runner_get_answers(on.runner, 0, &answer);
        correct += answer.class == dv_seeds_get_label(on.seeds, i);
    }
    g_assert_cmpfloat(correct, ==, dv_test_number(report, "correct"));
}

static void test_threads(void)
{
    write_recipe();
    g_assert_cmpint(dv_test_cli("train recipe.json --out 1.onnx --threads 1").status, ==, 0);
    g_assert_cmpint(dv_test_cli("train recipe.json --out 3.onnx --threads 3").status, ==, 0);
    g_assert_true(g_bytes_equal(dv_test_read_bytes(dv_test_path("1.onnx")),
                                dv_test_read_bytes(dv_test_path("3.onnx"))));
}

static void test_keeps_file(void)
{
    write_recipe();
    const char *path = dv_test_write_json("model.onnx", "precious");
    const DvTestCall call = dv_test_cli("train recipe.json --out model.onnx");
    g_assert_cmpint(call.status, ==, 2);
    dv_test_assert_contains(call.err, "--replace");
    g_assert_cmpstr(dv_test_read(path), ==, "precious");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/train/a-recipe-gives-a-model-that-has-learnt", test_learns);
    g_test_add_func("/train/the-model-does-not-depend-on-the-threads", test_threads);
    g_test_add_func("/train/an-existing-file-is-kept", test_keeps_file);
    return g_test_run();
}
