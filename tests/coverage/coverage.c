#include "support/support.h"

static DvCoverage *cover(DvTestSuite on, int first)
{
    DvCoverage *coverage = dv_coverage_new(on.suite);
    g_autofree float *neurons = dv_neurons_new(on.suite);
    for (int seed = 0; seed < first; seed++) {
        g_assert_true(dv_seeds_read(on.seeds, seed, dv_runner_get_input(on.runner, 0), NULL));
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        dv_neurons_measure(on.runner, 0, neurons);
        dv_coverage_add(coverage, neurons, NULL, seed);
    }
    return coverage;
}

static void test_counts(void)
{
    const char *path = dv_test_outside("lenet/expected.json");
    if (!path)
        return;
    const cJSON *models = dv_test_at(dv_test_parse(dv_test_read(path)), "models");
    const DvTestSuite on = dv_test_open(dv_test_outside("lenet"));
    for (int k = 0; k < 3; k++) {
        const cJSON *model = cJSON_GetArrayItem(models, k);
        const DvLayers *layers = on.suite->models[k].layers;
        g_assert_cmpint(layers->n_layers, ==, cJSON_GetArraySize(dv_test_at(model, "layers")));
        for (int i = 0; i < layers->n_layers; i++)
            g_assert_cmpint(layers->layers[i].shape.channels, ==,
                            cJSON_GetArrayItem(dv_test_at(model, "layers"), i)->valueint);

        for (int i = 0; i < 12; i++) {
            const cJSON *row = dv_test_at(model, dv_test_format("covered.%d", i));
            g_autoptr(DvCoverage) coverage = cover(on, (int)dv_test_number(row, "first"));
            const DvCoverageRule rule = {dv_test_number(row, "threshold"), .scale = DV_SCALE_LAYER};
            g_assert_cmpfloat(dv_coverage_count(coverage, rule, k), ==, dv_test_number(row, "neurons"));
        }
    }
}

static void test_raw(void)
{
    const DvTestSuite on = dv_test_open("digits");
    g_autoptr(DvCoverage) coverage = cover(on, 1);
    const DvLayer *layer = dv_layers_find(on.suite->models[0].layers, "pool2");
    float values[49][12];
    dv_pass_read(on.runner->passes[0], 0, layer->node, &values[0][0], NULL);
    for (int c = 0; c < 12; c++) {
        double mean = 0;
        for (int p = 0; p < 49; p++)
            mean += values[p][c] / 49;
        g_assert_true(dv_coverage_covers(coverage, (DvCoverageRule){mean - 1e-4, .scale = DV_SCALE_NONE},
                                         layer->first_neuron + c));
        g_assert_false(dv_coverage_covers(coverage, (DvCoverageRule){mean + 1e-4, .scale = DV_SCALE_NONE},
                                          layer->first_neuron + c));
    }
}

static void test_sources(void)
{
    /* The first four test digits are 7, 2, 1 and 0. */
    const DvTestSuite on = dv_test_open("digits");
    g_autoptr(DvCoverage) coverage = cover(on, 4);
    const int *sources =
        coverage->sources + dv_layers_find(on.suite->models[0].layers, "softmax")->first_neuron;
    for (int seed = 0; seed < 4; seed++)
        g_assert_cmpint(sources[((const int[]){7, 2, 1, 0})[seed]], ==, seed);
}

/* The float nearest to 0.1 lies above it, and that nearest to 0.7 below. */
static void test_float_threshold(void)
{
    g_assert_true(0.1F > dv_rule_get_float_threshold((DvCoverageRule){.threshold = 0.1}));
    g_assert_false(nextafterf(0.1F, 0) > dv_rule_get_float_threshold((DvCoverageRule){.threshold = 0.1}));
    g_assert_cmpfloat(dv_rule_get_float_threshold((DvCoverageRule){.threshold = 0.7}), ==, 0.7F);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/coverage/layers-and-counts-are-pytorchs", test_counts);
    g_test_add_func("/coverage/an-unscaled-neuron-is-its-channels-mean", test_raw);
    g_test_add_func("/coverage/each-neuron-remembers-its-best-input", test_sources);
    g_test_add_func("/coverage/a-threshold-as-a-float-counts-the-same-neurons", test_float_threshold);
    return g_test_run();
}
