/* Every experiment at its quick size, on digits. */
#include "experiment/lab.h"
#include "support/runs.h"

/* Each side is a number, or a row and a column. The first must be the smaller. */
static const struct {
    const char *experiment, *less, *more;
} claims[] = {
    {"differences", "0", "found/0.paper"},
    {"differences", "found/1.paper", "found/1.guided"},
    {"differences", "1967", "found/1.published"},
    {"code-coverage", "0.1", "neurons/2.ours"},
    {"code-coverage", "neurons/2.ours", "0.6"},
#ifndef __clang__
    {"code-coverage", "0.9", "lines/2.ours"},
#endif
    {"diversity", "0", "diversity/0.paper"},
    {"diversity", "diversity/0.guided", "diversity/1.guided"},
    {"overlap", "shared/different.ours", "shared/same.ours"},
    {"overlap", "shared/same.ours", "active/same.ours"},
    {"rivals", "coverage/75.guided", "coverage/0.guided"},
    {"rivals", "coverage/75.fgsm", "coverage/25.random"},
    {"full-coverage", "0.9", "coverage/0.guided"},
    {"full-coverage", "coverage/2.guided", "1"},
    {"first-finding", "0", "step/10.guided"},
    {"similar-models", "samples/0/found.guided", "0.001"},
    {"similar-models", "0.5", "filters/1/found.guided"},
    {"retraining", "held_out/0/guided.before", "held_out/0/guided.findings"},
    {"retraining", "0.95", "test/0/paper.fgsm"},
    {"pollution", "0.956", "margin.guided"},
    {"pollution", "ssim.guided", "contrast.guided"},
    {"claims", "0", "seconds.paper"},
    {"claims", "-1", "over_fgsm.guided"},
    {"one", "all/0.seeds", "all/0.paper"},
    {"one", "past.paper", "past.guided"},
    {"top-k", "0", "each/0.top-k/paper"},
    {"top-k", "each/0.top-k/paper", "all/0.top-k/paper"},
    {"multi-top-k", "0", "mean/0.multi-top-k/paper"},
    {"multi-top-k", "0", "range/0.deepxplore/paper"},
    {"maxplore-retraining", "0.95", "test/0/guided.findings"},
    {"maxplore-retraining", "held_out/1/guided.before", "held_out/1/guided.findings"},
};

static double read_side(const cJSON *json, const char *side)
{
    return g_ascii_isalpha(*side) ? dv_test_number(dv_test_at(json, "rows"), side)
                                  : g_ascii_strtod(side, NULL);
}

static void test_experiment(gconstpointer data)
{
    const char *name = data;
    const cJSON *json = dv_test_json("experiment %s", name);
    int checked = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(claims); i++) {
        if (!g_str_equal(claims[i].experiment, name))
            continue;
        g_test_message("%s < %s", claims[i].less, claims[i].more);
        g_assert_cmpfloat(read_side(json, claims[i].less), <, read_side(json, claims[i].more));
        checked++;
    }
    g_assert_cmpint(checked, >, 0);
    g_assert_cmpuint(g_bytes_get_size(dv_test_read_bytes(dv_test_path(dv_test_format("%s.png", name)))), >,
                     5000);
}

static void test_other_suites(void)
{
    const DvTestCall call = dv_test_cli("experiment differences pdf --size 4 --plot own.svg");
    dv_test_assert_contains(call.out, "| 1103 ");
    dv_test_assert_contains(call.out, "The seeds are synthetic");
    dv_test_assert_bad("experiment differences --plot own.svg", "The file exists");
    dv_test_write_suite("own", "14", "");
    g_assert_true(
        cJSON_IsNull(dv_test_at(dv_test_json("experiment overlap own"), "rows.shared/same.published")));
    g_assert_cmpstr(dv_test_at(dv_test_json("experiment overlap own"), "plot")->valuestring, ==,
                    "overlap-2.png");
    dv_test_assert_bad("experiment one own", "Add \"training\"");
    dv_test_assert_bad("experiment similar-models own", "model0.recipe.json");
    dv_test_assert_bad("experiment overlap driving", "no classes");
    dv_test_assert_bad("experiment one --target 2 --layer dense2", "chooses “target” itself");
    dv_test_write_json("own/published.json", "{'format': 1, 'settings': {'step': 'x'}}");
    dv_test_assert_bad("experiment overlap own", "published.json");
    dv_test_assert_bad("experiment none", "no experiment");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (const DvExperiment *experiment = dv_experiments; experiment->name; experiment++) {
        g_autofree char *path = g_strconcat("/experiments/", experiment->name, NULL);
        g_test_add_data_func(path, experiment->name, test_experiment);
    }
    g_test_add_func("/experiments/other-suites-get-what-they-have-the-data-for", test_other_suites);
    return g_test_run();
}
