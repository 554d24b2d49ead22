/* The search on the plug-in that DIVERGE_CUDA_PLUGIN names: the emulation, or in tests/gpu/pack the real one.
 */
#include <math.h>

#include "search/step.h"
#include "support/runs.h"

typedef struct {
    DvAscent *ascent;
    const float *gradient;
} Step;

static Step take_step(DvTestSuite on, DvDevice device)
{
    g_autoptr(GError) error = NULL;
    const DvSettings settings = dv_test_settings(on.suite, "target=0");
    g_autoptr(DvRunner) runner = dv_runner_new(on.suite, device, (DvLoad){0}, 1, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(runner->backend->device, ==, dv_device_names[device]);
    g_autoptr(DvStepper) stepper = dv_stepper_new(runner, 1, 1, NULL, NULL);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(on.suite);
    DvAscent *ascent = dv_ascent_new(on.suite);
    g_test_queue_destroy((GDestroyNotify)dv_ascent_free, ascent);
    g_assert_true(dv_ascent_begin_from(ascent, on.seeds, 1, 0, 0, NULL));
    g_assert_true(dv_step_evaluate(stepper, &ascent, 1, &settings, NULL));
    ascent->state = DV_ASCENT_CLIMBING;
    g_assert_true(dv_step_compute_gradient(stepper, &ascent, 1, &settings, coverage, NULL));

    float *gradient =
        g_memdup2(dv_stepper_get_gradient(stepper, 0), sizeof(float) * dv_shape_size(on.suite->input));
    g_test_queue_free(gradient);
    return (Step){ascent, gradient};
}

/* The share of the values that are off by more than `tolerance` times the largest. */
static double count_strays(const float *actual, const float *expected, int count, float tolerance)
{
    float largest = 0;
    int strays = 0;
    for (int i = 0; i < count; i++)
        largest = MAX(largest, fabsf(expected[i]));
    g_assert_cmpfloat(largest, >, 0);
    for (int i = 0; i < count; i++)
        strays += !(fabsf(actual[i] - expected[i]) <= tolerance * largest);
    return (double)strays / count;
}

static void test_step(gconstpointer name)
{
    const DvTestSuite on = dv_test_open(name);
    const Step gpu = take_step(on, DV_DEVICE_CUDA);
    const Step cpu = take_step(on, DV_DEVICE_CPU);
    const int count = on.suite->n_neurons;
    for (int k = 0; k < on.suite->n_models; k++)
        g_assert_cmpint(gpu.ascent->answers[k].class, ==, cpu.ascent->answers[k].class);
    for (int scale = 0; scale < 2; scale++)
        g_assert_cmpfloat(count_strays(gpu.ascent->neurons + scale * count,
                                       cpu.ascent->neurons + scale * count, count, 1e-4F),
                          ==, 0);

    /* In a large network, rounding flips a few ReLUs and poolings, and each moves a part of the gradient. */
    const bool is_large = on.suite->models[0].graph->work > 1e7;
    g_assert_cmpfloat(
        count_strays(gpu.gradient, cpu.gradient, dv_shape_size(on.suite->input), is_large ? 1e-3F : 1e-4F),
        <=, is_large ? 0.5 : 0);
}

static void test_ascent(gconstpointer name)
{
    const cJSON *totals = dv_test_json("run %s --first 1 --device cuda --out run", (const char *)name);
    g_assert_cmpfloat(dv_test_number(totals, "found"), >=, 1);
    g_assert_cmpstr(dv_test_at(dv_test_read_json("run/run.json"), "device")->valuestring, ==, "cuda");
    g_assert_cmpint(dv_test_cli("verify run --device cpu").status, ==, 0);
    g_assert_cmpint(dv_test_cli("verify run --device cuda").status, ==, 0);
}

static void test_repeats(void)
{
    g_assert_cmpint(dv_test_cli("run pdf --first 7 --device cuda --threads 1 --batch 1 --out a").status, ==,
                    0);
    g_assert_cmpint(dv_test_cli("run pdf --first 7 --device cuda --threads 2 --out b").status, ==, 0);
    dv_test_assert_same_run("a", "b");
}

static void add_suite(const char *label, const char *name, bool ascends)
{
    g_autofree char *step = g_strdup_printf("/cuda/a-step-of-%s-is-that-of-the-cpu", label);
    g_autofree char *ascent = g_strdup_printf("/cuda/findings-in-%s-verify-on-the-cpu", label);
    g_test_add_data_func(step, name, test_step);
    if (ascends)
        g_test_add_data_func(ascent, name, test_ascent);
}

/* An argument names a suite of the photo trio. It is for a real card, like the driving suite. */
static void test_elements(void)
{
    dv_test_write_trained("small", "1", 3);
    for (int i = 0; i < 2; i++) {
        const char *flags = i == 0 ? "--objective top-k"
                                   : "--oracle seed --criterion kmnc --unit element --lambda2 1 --step 40";
        g_assert_cmpfloat(
            dv_test_number(
                dv_test_json("run small %s --constraint free --first 2 --max-steps 3 --device cuda --out %d",
                             flags, i),
                "found"),
            >, 0);
        g_assert_cmpint(dv_test_cli("verify %d --device cpu", i).status, ==, 0);
    }
}

static void test_second_pass(void)
{
    const cJSON *totals = dv_test_json("run pdf --preset confident --first 3 --device cuda --out gpu");
    g_assert_cmpfloat(dv_test_number(totals, "found"), >, 0);
    g_assert_cmpint(dv_test_cli("verify gpu --device cpu").status, ==, 0);
    dv_test_json("run pdf --preset confident --first 3 --device cpu --out cpu");
    g_assert_cmpfloat_with_epsilon(dv_test_number(dv_test_read_lines("gpu/findings.jsonl"), "0.distances.l2"),
                                   dv_test_number(dv_test_read_lines("cpu/findings.jsonl"), "0.distances.l2"),
                                   0.01);
}

static void test_strategy(gconstpointer flags)
{
    const cJSON *gpu = dv_test_json("run %s --device cuda --out gpu", (const char *)flags);
    const cJSON *cpu = dv_test_json("run %s --device cpu --out cpu", (const char *)flags);
    g_assert_cmpfloat(dv_test_number(gpu, "found"), >, 0);
    g_assert_cmpfloat_with_epsilon(dv_test_number(gpu, "found"), dv_test_number(cpu, "found"), 1.5);
    g_assert_cmpint(dv_test_cli("verify gpu --device cpu").status, ==, 0);
    g_assert_cmpfloat_with_epsilon(dv_test_number(dv_test_read_lines("gpu/findings.jsonl"), "0.distances.l2"),
                                   dv_test_number(dv_test_read_lines("cpu/findings.jsonl"), "0.distances.l2"),
                                   0.05);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    const char *const names[] = {"digits", "fashion", "pdf", "android"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        add_suite(names[i], names[i], true);
    if (argc > 1) {
        add_suite("driving", "driving", true);
        add_suite("photos", argv[1], false);
    }
    g_test_add_func("/cuda/findings-depend-on-neither-batch-nor-threads", test_repeats);
    g_test_add_func("/cuda/elements-can-be-profiled-and-pushed", test_elements);
    g_test_add_func("/cuda/the-soft-count-s-second-backward-pass-leads-where-the-cpu-s-does",
                    test_second_pass);
    g_test_add_data_func("/cuda/so-does-nearest", "pdf --strategy nearest --passes 30 --first 2",
                         test_strategy);
    g_test_add_data_func("/cuda/so-does-cover",
                         "digits --strategy cover --constraint free --passes 20 --first 1", test_strategy);
    g_test_add_data_func("/cuda/so-does-variety", "pdf --strategy variety --passes 45 --first 2",
                         test_strategy);
    return g_test_run();
}
