#include <math.h>

#include "graph/twin.h"
#include "support/runs.h"

#define N_WEIGHTS 2000

static const DvNode *make_layer(const char *kind)
{
    DvGraph *graph = dv_test_build_graph((DvShape){1, 1, 100}, "[{'type': 'dense', 'units': 20}]");
    DvTwin twin = {0};
    g_assert_true(!kind || dv_twin_parse(kind, &twin, NULL));
    dv_twin_apply(twin, graph);
    return &graph->nodes[1];
}

static void test_int8(void)
{
    const DvNode *original = make_layer(NULL);
    const DvNode *twin = make_layer("int8");
    double level = 0;
    for (int i = 0; i < N_WEIGHTS; i++)
        level = MAX(level, fabsf(original->weights[i]) / 127.0);
    for (int i = 0; i < N_WEIGHTS; i++) {
        g_assert_cmpfloat_with_epsilon(twin->weights[i] / level, round(twin->weights[i] / level), 1e-4);
        g_assert_cmpfloat_with_epsilon(twin->weights[i], original->weights[i], 0.5001 * level);
    }
    g_assert_cmpmem(twin->bias, 20 * sizeof(float), original->bias, 20 * sizeof(float));
}

static void test_float16(void)
{
    const DvNode *original = make_layer(NULL);
    const DvNode *twin = make_layer("float16");
    for (int i = 0; i < N_WEIGHTS; i++) {
        const double digits = 2048 * frexpf(twin->weights[i], &(int){0});
        g_assert_cmpfloat(digits, ==, round(digits));
        g_assert_cmpfloat_with_epsilon(twin->weights[i], original->weights[i],
                                       fabsf(original->weights[i]) / 2048 + 3e-8);
    }
}

static void test_pruned(void)
{
    const DvNode *original = make_layer(NULL);
    const DvNode *twin = make_layer("pruned:0.3");
    float largest_gone = 0;
    float least_kept = 1;
    int gone = 0;
    for (int i = 0; i < N_WEIGHTS; i++) {
        g_assert_true(twin->weights[i] == 0 || twin->weights[i] == original->weights[i]);
        gone += twin->weights[i] == 0;
        if (twin->weights[i] == 0)
            largest_gone = MAX(largest_gone, fabsf(original->weights[i]));
        else
            least_kept = MIN(least_kept, fabsf(original->weights[i]));
    }
    g_assert_cmpint(gone, ==, 600);
    g_assert_cmpfloat(largest_gone, <, least_kept);
}

static void test_saved(void)
{
    const char *model = dv_test_sample("functional.h5");
    dv_test_json("twin '%s' --kind pruned --out twin.onnx", model);
    dv_test_json("suite '%s' twin.onnx --twin pruned --out suite.json", model);
    const cJSON *models =
        dv_test_at(dv_test_json("predict suite.json '%s'", dv_test_sample("noise.png")), "results.0.models");
    g_assert_cmpfloat_with_epsilon(dv_test_number(models, "1.logits.0"), dv_test_number(models, "2.logits.0"),
                                   1e-6);
    g_assert_cmpfloat(fabs(dv_test_number(models, "1.logits.0") - dv_test_number(models, "0.logits.0")), >,
                      1e-3);
    dv_test_assert_bad(dv_test_format("twin '%s' --out twin.onnx", model), "--replace");
    dv_test_assert_bad(dv_test_format("twin '%s' --kind int4 --out other.onnx", model), "int8");
}

static void test_found_near(void)
{
    dv_test_json("suite '%s' --seeds '%s' --out suite.json", dv_test_source("models/digits/lenet5.onnx"),
                 dv_test_source("data/mnist/t10k-images-idx3-ubyte.gz"));
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run suite.json --first 20 --max-steps 10 --out run"), "found"), >=, 18);
    /* At the first boundary, one of the two still has the seed's class. */
    for (const cJSON *finding = dv_test_read_lines("run/findings.jsonl")->child; finding;
         finding = finding->next) {
        const double first = dv_test_number(finding, "seed_class");
        g_assert_true(dv_test_number(finding, "classes.0") == first ||
                      dv_test_number(finding, "classes.1") == first);
    }
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/twin/int8-takes-the-nearest-of-255-levels", test_int8);
    g_test_add_func("/twin/float16-keeps-eleven-bits", test_float16);
    g_test_add_func("/twin/pruning-takes-the-smallest", test_pruned);
    g_test_add_func("/twin/a-saved-twin-answers-as-the-suites-own", test_saved);
    g_test_add_func("/twin/models-that-cross-in-one-step-are-parted-within-it", test_found_near);
    return g_test_run();
}
