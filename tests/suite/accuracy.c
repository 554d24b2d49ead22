/* Whole models on the MNIST test set. expected.json comes from PyTorch in float64. */
#include <math.h>

#include "search/task/answers.h"
#include "support/runs.h"

static const char *const keys[] = {"lenet1", "lenet4", "lenet5"};

static void look_at(DvTestSuite on, int seed)
{
    g_assert_true(dv_seeds_read(on.seeds, seed, dv_runner_get_input(on.runner, 0), NULL));
    g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
}

/* Returns on how many digits the models disagree. */
static int count_correct(DvTestSuite on, int correct[3])
{
    int split = 0;
    g_assert_cmpint(dv_seeds_count(on.seeds), ==, 10000);
    for (int seed = 0; seed < 10000; seed++) {
        DvAnswer answers[3];
        look_at(on, seed);
        dv_runner_get_answers(on.runner, 0, answers);
        split += dv_answers_differ(answers, 3);
        for (int k = 0; k < 3; k++)
            correct[k] += answers[k].class == dv_seeds_get_label(on.seeds, seed);
    }
    return split;
}

/* The authors' models as ONNX or, if `from_keras` is not NULL, from their own files of weights. */
static DvTestSuite open_authors(gconstpointer from_keras)
{
    if (!from_keras)
        return dv_test_open(dv_test_outside("lenet"));
    const char *folder = dv_test_outside("lenet");
    dv_test_json(
        "suite '%s/Model1.h5' '%s/Model2.h5' '%s/Model3.h5' --seeds '%s' --labels '%s' --out suite.json",
        folder, folder, folder, dv_test_source("data/mnist/t10k-images-idx3-ubyte.gz"),
        dv_test_source("data/mnist/t10k-labels-idx1-ubyte.gz"));
    return dv_test_open(dv_test_path("suite.json"));
}

static void test_logits(gconstpointer from_keras)
{
    const char *path = dv_test_outside("lenet/expected.json");
    if (!path)
        return;
    const cJSON *expected = dv_test_parse(dv_test_read(path));
    const DvTestSuite on = open_authors(from_keras);
    for (int item = 0; item < 30; item++) {
        const int k = item % 3;
        look_at(on, item / 3);
        double logits[10];
        double total = 0;
        for (int c = 0; c < 10; c++) {
            logits[c] = dv_test_number(
                expected, dv_test_format("models.%s.logits_of_first_10.%d.%d", keys[k], item / 3, c));
            total += exp(logits[c]);
        }
        float output[10];
        dv_pass_read(on.runner->passes[k], 0, on.suite->models[k].graph->output, output, NULL);
        for (int c = 0; c < 10; c++) {
            g_assert_cmpfloat_with_epsilon(dv_runner_get_logits(on.runner, 0, k)[c], logits[c], 1e-4);
            g_assert_cmpfloat_with_epsilon(output[c], exp(logits[c]) / total, 1e-5);
        }
    }
}

static void test_authors(gconstpointer from_keras)
{
    const char *path = dv_test_outside("lenet/expected.json");
    if (!path)
        return;
    const cJSON *expected = dv_test_parse(dv_test_read(path));
    int correct[3] = {0};
    const int split = count_correct(open_authors(from_keras), correct);
    g_assert_cmpfloat(split, ==, dv_test_number(expected, "seeds_that_already_disagree"));
    for (int k = 0; k < 3; k++)
        g_assert_cmpfloat(correct[k], ==,
                          dv_test_number(expected, dv_test_format("models.%s.correct_of_10000", keys[k])));
}

static void test_bundled(void)
{
    const DvTestSuite on = dv_test_open("digits");
    int correct[3] = {0};
    count_correct(on, correct);
    for (int k = 0; k < 3; k++) {
        g_assert_cmpint(correct[k], >=, ((const int[]){9833, 9859, 9896})[k]);
        g_assert_cmpint(on.suite->models[k].layers->n_neurons, ==, ((const int[]){52, 148, 268})[k]);
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_data_func("/accuracy/the-authors-models-give-pytorchs-logits", NULL, test_logits);
    g_test_add_data_func("/accuracy/the-authors-models-get-as-many-right-as-in-pytorch", NULL, test_authors);
    g_test_add_data_func("/accuracy/their-keras-files-give-those-logits-too", "", test_logits);
    g_test_add_data_func("/accuracy/their-keras-files-get-as-many-right-too", "", test_authors);
    g_test_add_func("/accuracy/the-bundled-models-are-as-good-as-the-papers", test_bundled);
    return g_test_run();
}
