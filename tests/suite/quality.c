/* How well each bundled suite does, over many seeds. */
#include "support/runs.h"

#include <math.h>

static void assert_yield(const char *arguments)
{
    const cJSON *totals = dv_test_json("run %s --first 40 --out run", arguments);
    const double split = dv_test_number(totals, "already_disagreed");
    g_assert_cmpfloat(dv_test_number(totals, "seeds"), ==, 40);
    g_assert_cmpfloat(split, <=, 40.0 / 3);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), >=, 0.8 * (40 - split));
}

static void test_yield(gconstpointer suite)
{
    assert_yield(suite);
}

static void test_real_rows(void)
{
    const char *seeds = dv_test_outside("pdf/virustotal-mal.csv.gz");
    if (seeds)
        assert_yield(dv_test_format("pdf --seeds '%s'", seeds));
}

static void test_real_frames(void)
{
    const char *seeds = dv_test_outside("driving/full");
    if (seeds)
        assert_yield(dv_test_format("driving --seeds '%s'", seeds));
}

/* Each model's share of right classes, or its RMS error over that of always answering 0. No constant does
 * well by either. */
static void assert_quality(const char *name, const char *seeds, const char *labels, double bar)
{
    const DvTestSuite on = dv_test_open(name);
    g_autoptr(DvSeeds) data =
        dv_suite_open_seeds(on.suite, &(DvSource){(char *)seeds, .labels = (char *)labels}, NULL);
    const bool regress = on.suite->task.regress;
    double sums[3] = {0};
    double whole = 0;
    for (int i = 0; i < dv_seeds_count(data); i++) {
        DvAnswer answers[DV_MAX_MODELS];
        g_assert_true(dv_seeds_read(data, i, dv_runner_get_input(on.runner, 0), NULL));
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        dv_runner_get_answers(on.runner, 0, answers);
        whole += regress ? pow(dv_seeds_get_truth(data, i), 2) : 1;
        for (int k = 0; k < 3; k++)
            sums[k] += regress ? pow(answers[k].value - dv_seeds_get_truth(data, i), 2)
                               : answers[k].class == dv_seeds_get_label(data, i);
    }
    for (int k = 0; k < 3; k++)
        g_assert_cmpfloat(regress ? bar - sqrt(sums[k] / whole) : sums[k] / whole - bar, >=, 0);
}

static void test_quality(void)
{
    assert_quality("fashion", NULL, NULL, 0.9);
    assert_quality("driving", NULL, NULL, 0.5);
    assert_quality("pdf", NULL, NULL, 0.8);
    assert_quality("android", NULL, NULL, 0.8);
}

static void test_real_quality(void)
{
    if (!dv_test_outside("pdf"))
        return;
    dv_test_shell("cd '%s' && cat google-ben.csv.gz virustotal-mal.csv.gz >'%s'", dv_test_outside("pdf"),
                  dv_test_path("test.csv.gz"));
    assert_quality("pdf", dv_test_path("test.csv.gz"), NULL, 0.96);
    assert_quality("driving", dv_test_outside("driving/full"),
                   dv_test_outside("driving/CH2_final_evaluation.csv"), 0.99);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    static const char *const suites[] = {"digits", "fashion", "driving", "pdf", "android"};
    for (gsize i = 0; i < G_N_ELEMENTS(suites); i++) {
        g_autofree char *name =
            g_strdup_printf("/quality/%s/most-seeds-become-confirmed-findings", suites[i]);
        g_test_add_data_func(name, suites[i], test_yield);
    }
    g_test_add_func("/quality/so-do-real-pdf-rows", test_real_rows);
    g_test_add_func("/quality/so-do-real-frames", test_real_frames);
    g_test_add_func("/quality/the-models-have-learnt", test_quality);
    g_test_add_func("/quality/also-by-real-test-data", test_real_quality);
    return g_test_run();
}
