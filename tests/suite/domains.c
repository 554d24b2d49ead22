/* What each bundled suite must do. */
#include "suite/download-manifest.h"
#include "support/runs.h"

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
                  {"photos-vit/vit-tiny.recipe.json", 26536},
                  {"photos-paper/vgg16.recipe.json", 14888},
                  {"photos-paper/vgg19.recipe.json", 16168}};
    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++)
        g_assert_cmpfloat(
            dv_test_number(dv_test_json("inspect '%s/%s'", dv_test_source("models"), counts[i].model),
                           "neurons"),
            ==, counts[i].neurons);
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
        g_autoptr(DvDownloadManifest) manifest = dv_download_manifest_load(*name, NULL);
        g_assert_true(!manifest == !dv_download_manifest_exists(*name));
        offers += manifest != NULL;
    }
    g_assert_cmpint(offers, ==, 6);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    static const char *const suites[] = {"driving", "pdf", "android"};
    for (gsize i = 0; i < G_N_ELEMENTS(suites); i++) {
        g_autofree char *campaign =
            g_strdup_printf("/domains/%s/a-campaign-repeats-resumes-and-merges", suites[i]);
        g_autofree char *exports = g_strdup_printf("/domains/%s/its-findings-export-and-replay", suites[i]);
        g_test_add_data_func(campaign, suites[i], test_campaign);
        g_test_add_data_func(exports, suites[i], test_exports);
    }
    g_test_add_func("/domains/the-models-have-the-papers-neurons", test_neurons);
    g_test_add_func("/domains/each-list-of-downloads-can-be-read", test_offers);
    return g_test_run();
}
