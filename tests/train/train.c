#include "base/numbers.h"
#include "support/runs.h"
#include "support/support.h"
#include <math.h>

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

static void test_values(void)
{
    /* The two features differ a millionfold in size, so nothing is learnt unless they are standardised. */
    g_autoptr(GString) rows = g_string_new("big,small,y\n");
    DvRandom random = dv_random_stream(4, 0);
    for (int i = 0; i < 500; i++) {
        const int big = dv_random_below(&random, 1000);
        const int small = dv_random_below(&random, 1000);
        g_string_append_printf(rows, "%d000,%de-3,%de-3\n", big, small, big - small);
    }
    dv_test_write_json("rows.csv", rows->str);
    const char *input =
        "'format': 1, 'task': 'regress', 'input': {'type': 'features', 'features': ['big', 'small']}";
    dv_test_write_json(
        "recipe.json",
        dv_test_format("{%s, 'standardise': true, 'precision': 'float16', 'layers': [{'type': 'dense', "
                       "'units': 64, 'activation': 'relu'}, {'type': 'dropout', 'rate': 0.2}, {'type': "
                       "'dense', 'units': 1, 'activation': '2atan', 'start_deviation': 0.1}], 'training': "
                       "{'data': {'path': 'rows.csv', 'hold_out': 2, 'block': 400}, 'epochs': 30, 'batch': "
                       "20, 'learning_rate': 0.01, 'warm_up': 0.1}}",
                       input));
    const cJSON *report = dv_test_json("train recipe.json --out 1.onnx --threads 1");
    dv_test_json("train recipe.json --out 3.onnx --threads 3");
    g_assert_true(g_bytes_equal(dv_test_read_bytes(dv_test_path("1.onnx")),
                                dv_test_read_bytes(dv_test_path("3.onnx"))));
    g_assert_cmpfloat(dv_test_number(report, "tested"), ==, 100);
    g_assert_cmpfloat(dv_test_number(report, "error"), <, dv_test_number(report, "zero_error") / 5);

    /* The file takes raw values, and has the very error that was reported. */
    const DvTestSuite on = dv_test_open(dv_test_write_json(
        "suite.json", dv_test_format("{%s, 'models': [{'file': '1.onnx'}], 'seeds': 'rows.csv'}", input)));
    double squares = 0;
    for (int i = 400; i < 500; i++) {
        g_assert_true(dv_seeds_read(on.seeds, i, dv_runner_get_input(on.runner, 0), NULL));
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        squares += pow(dv_runner_get_logits(on.runner, 0, 0)[1] - dv_seeds_get_truth(on.seeds, i), 2);
    }
    g_assert_cmpfloat_with_epsilon(sqrt(squares / 100), dv_test_number(report, "error"), 1e-6);
}

static void test_dropout(void)
{
    const DvGraph *graph = dv_test_build_graph(dv_shape_flat(1000), "[{'type': 'dropout', 'rate': 0.75}]");
    g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
    const float *input = dv_test_random_floats(1000, 1, 2, 0);
    float output[1000];
    float gradient[1000] = {0};
    DvTerm terms[1000];
    for (int i = 0; i < 1000; i++)
        terms[i] = (DvTerm){0, 1, i, 0, 1};
    pass->noise = 7;
    g_assert_true(dv_pass_forward(pass, input, 1, NULL, NULL) &&
                  dv_pass_backward(pass, terms, 1000, (DvGradients){.inputs = gradient}, NULL, NULL));
    dv_pass_read(pass, 0, 1, output, NULL);
    int kept = 0;
    for (int i = 0; i < 1000; i++) {
        g_assert_true((gradient[i] == 0 || gradient[i] == 4) && output[i] == gradient[i] * input[i]);
        kept += gradient[i] != 0;
    }
    g_assert_true(kept > 200 && kept < 300);
}

static void test_halves(void)
{
    for (guint16 bits = 0; bits < 0x7c00; bits++) {
        const guint16 stored = GUINT16_TO_LE(bits);
        const float value =
            (float)dv_number_read((DvNumberType){DV_NUMBER_FLOAT, .size = 2}, (const guint8 *)&stored);
        g_assert_cmpuint(dv_number_to_half(value), ==, bits);
        g_assert_cmpuint(dv_number_to_half(-value), ==, bits ? bits | 0x8000 : 0);
    }
}

static void test_lists(void)
{
    dv_test_json("synthesize apps --out apps --count 1500 --vocabulary 600");
    const cJSON *report =
        dv_test_json("train android-50-50 --data apps --out model.onnx --epochs 6 --threads 1");
    dv_test_json("train android-50-50 --data apps --out again.onnx --epochs 6 --threads 2");
    g_assert_true(g_bytes_equal(dv_test_read_bytes(dv_test_path("model.onnx")),
                                dv_test_read_bytes(dv_test_path("again.onnx"))));
    g_assert_cmpfloat(dv_test_number(report, "features"), ==, 600);
    g_assert_cmpfloat(dv_test_number(report, "accuracy"), >, 0.75);

    /* The file and its vocabulary belong together. */
    const DvTestSuite on = dv_test_open(dv_test_write_json(
        "suite.json", "{'format': 1, 'input': {'type': 'features', 'vocabulary': 'vocabulary.txt'}, "
                      "'models': [{'file': 'model.onnx'}], 'seeds': 'apps'}"));
    int right = 0;
    for (int i = 0; i < 1500; i++) {
        DvAnswer answer;
        g_assert_true(dv_seeds_read(on.seeds, i, dv_runner_get_input(on.runner, 0), NULL));
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        dv_runner_get_answers(on.runner, 0, &answer);
        right += dv_vector_digest(dv_seeds_get_vector(on.seeds, i)) % 5 == 4 &&
                 answer.class == dv_seeds_get_label(on.seeds, i);
    }
    g_assert_cmpfloat(right, ==, dv_test_number(report, "correct"));
}

static void test_drebin(void)
{
    const char *folder = dv_test_outside("drebin");
    if (!folder)
        return;
    dv_test_json("train android-200-10 --data '%s' --out model.onnx", folder);
    g_assert_cmpint(dv_test_shell("cat '%s'/feature_vectors/* | LC_ALL=C sort -u >names && LC_ALL=C sort "
                                  "vocabulary.txt | cmp - names",
                                  folder)
                        .status,
                    ==, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/train/a-recipe-gives-a-model-that-has-learnt", test_learns);
    g_test_add_func("/train/the-model-does-not-depend-on-the-threads", test_threads);
    g_test_add_func("/train/an-existing-file-is-kept", test_keeps_file);
    g_test_add_func("/train/a-regression-is-stored-with-its-scaling-as-it-was-tested", test_values);
    g_test_add_func("/train/a-dropout-drops-the-same-values-both-ways", test_dropout);
    g_test_add_func("/train/every-float16-is-written-as-it-is-read", test_halves);
    g_test_add_func("/train/lists-train-sparsely-and-bring-their-vocabulary", test_lists);
    g_test_add_func("/train/drebins-folder-is-read-as-it-comes", test_drebin);
    return g_test_run();
}
