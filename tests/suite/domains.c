/* What each bundled suite must do. */
#include "suite/offer.h"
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

static void test_neurons(void)
{
    static const struct {
        const char *model;
        int neurons;
    } counts[] = {{"driving/dave-orig.onnx", 1560},
                  {"driving/dave-norminit.onnx", 1560},
                  {"driving/dave-dropout.onnx", 844},
                  {"pdf/pdf-2.onnx", 402},
                  {"pdf/pdf-3.onnx", 602},
                  {"pdf/pdf-4.onnx", 802},
                  {"android/android-200-200.onnx", 402},
                  {"android/android-50-50.onnx", 102},
                  {"android/android-200-10.onnx", 212},
                  {"photos-paper/vgg16.recipe.json", 14888},
                  {"photos-paper/vgg19.recipe.json", 16168}};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        g_assert_cmpfloat(
            dv_test_number(dv_test_json("inspect '%s/%s'", dv_test_source("models"), counts[i].model),
                           "neurons"),
            ==, counts[i].neurons);
}

/* Each model's share of right classes, or its RMS error over that of always answering 0. No constant does
 * well by either. */
static void assert_quality(const char *name, const char *seeds, const char *labels, double bar)
{
    const DvTestSuite on = dv_test_open(name);
    g_autoptr(DvSeeds) data = dv_suite_open_seeds(on.suite, seeds, labels, NULL);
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

static void test_campaign(gconstpointer suite)
{
    dv_test_json("run %s --first 6 --round-size 2 --out whole --threads 1", (const char *)suite);
    dv_test_json("run %s --first 6 --round-size 2 --out cut --threads 2 --batch 2", (const char *)suite);
    dv_test_assert_same_run("whole", "cut");
    dv_test_shell("sed -i 4,\\$d cut/findings.jsonl");
    dv_test_json("run --resume cut");
    dv_test_assert_same_run("whole", "cut");

    for (int shard = 0; shard < 2; shard++)
        dv_test_json("run %s --first 2 --shard %d/2 --out shard%d", (const char *)suite, shard, shard);
    dv_test_json("merge shard0 shard1 --out merged");
    g_assert_cmpint(dv_test_cli("verify merged").status, ==, 0);
}

static void test_exports(gconstpointer suite)
{
    const double found =
        dv_test_number(dv_test_json("run %s --first 3 --out run", (const char *)suite), "found");
    for (const char *const *form = (const char *const[]){"run", "images", "npy", "svg", NULL}; *form; form++)
        dv_test_json("export run --format %s --out as-%s", *form, *form);
    dv_test_json("export run --out report.html");
    g_assert_cmpint(dv_test_cli("verify as-run").status, ==, 0);
    dv_test_assert_contains(dv_test_read(dv_test_path("report.html")), "The seeds are");
    dv_test_assert_contains(dv_test_shell("head -c 128 as-npy/inputs.npy | tail -c 118").out,
                            dv_test_format("(%.0f, ", found));

    /* The files serve as seeds with labels, and the models still disagree on each. */
    g_assert_cmpfloat(dv_test_number(dv_test_json("run %s --seeds as-images --out again --oracle label",
                                                  (const char *)suite),
                                     "seeds"),
                      ==, found);
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run %s --seeds as-images --out split", (const char *)suite),
                       "already_disagreed"),
        ==, found);
}

static void test_offers(void)
{
    g_auto(GStrv) names = dv_suite_list_bundled();
    int offers = 0;
    for (char **name = names; *name; name++) {
        g_autoptr(DvOffer) offer = dv_offer_load(*name, NULL);
        g_assert_true(!offer == !dv_offer_exists(*name));
        offers += offer != NULL;
    }
    g_assert_cmpint(offers, ==, 5);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    static const char *const suites[] = {"digits", "fashion", "driving", "pdf", "android"};
    for (gsize i = 0; i < G_N_ELEMENTS(suites); i++) {
        g_autofree char *yield =
            g_strdup_printf("/domains/%s/most-seeds-become-confirmed-findings", suites[i]);
        g_autofree char *campaign =
            g_strdup_printf("/domains/%s/a-campaign-repeats-resumes-and-merges", suites[i]);
        g_autofree char *exports = g_strdup_printf("/domains/%s/its-findings-export-and-replay", suites[i]);
        g_test_add_data_func(yield, suites[i], test_yield);
        if (i >= 2) {
            g_test_add_data_func(campaign, suites[i], test_campaign);
            g_test_add_data_func(exports, suites[i], test_exports);
        }
    }
    g_test_add_func("/domains/so-do-real-pdf-rows", test_real_rows);
    g_test_add_func("/domains/so-do-real-frames", test_real_frames);
    g_test_add_func("/domains/the-models-have-the-papers-neurons", test_neurons);
    g_test_add_func("/domains/the-models-have-learnt", test_quality);
    g_test_add_func("/domains/also-by-real-test-data", test_real_quality);
    g_test_add_func("/domains/each-list-of-downloads-can-be-read", test_offers);
    return g_test_run();
}
