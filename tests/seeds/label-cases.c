/* The labels in tests/cases, through the commands that people give them to. */
#include <math.h>

#include "base/file.h"
#include "findings/replay.h"
#include "support/halves.h"
#include "support/runs.h"

#define CONTRADICTED "The models contradict most of the labels"

/* Writes suite.json, for a lone model that is right on every seed. */
static const cJSON *make_suite(const char *seeds, const char *labels, const char *more)
{
    return dv_test_json("suite '%s' --preprocessing 0..1 --oracle seed --seeds '%s' --labels '%s' %s "
                        "--replace --out suite.json",
                        dv_test_case("models/plain.onnx"), dv_test_case(seeds), dv_test_case(labels), more);
}

static const char *get_warnings(const cJSON *json)
{
    const char *all = "";
    for (const cJSON *warning = dv_test_at(json, "warnings")->child; warning; warning = warning->next)
        all = dv_test_format("%s%s\n", all, warning->valuestring);
    return all;
}

static double get_true_label(const DvSeeds *seeds, int index)
{
    g_autofree char *name = g_path_get_basename(dv_seeds_get_file(seeds, index));
    const int number = g_ascii_isdigit(*name) ? (int)g_ascii_strtoll(name, NULL, 10) : index;
    return dv_test_number(dv_test_parse(dv_test_read(dv_test_case("expected.json"))),
                          dv_test_format("labels.%d", number));
}

static int count_right(const DvSeeds *seeds)
{
    int right = 0;
    for (int i = 0; i < dv_seeds_count(seeds); i++)
        right += dv_seeds_get_label(seeds, i) == get_true_label(seeds, i);
    return right;
}

static void test_pairing(void)
{
    static const char *const cases[][3] = {
        {"seeds/numbered", "labels/in-order.npy", "--label-order numeric"},
        {"seeds/numbered", "labels/one-hot.csv", ""},
        {"seeds/numbered", "labels/pandas-index.csv", ""},
        {"seeds/numbered", "labels/two-candidates.csv", "--label-column diagnosis"},
        {"seeds/images.npy", "labels/shuffled-ids.csv", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpstr(get_warnings(make_suite(cases[i][0], cases[i][1], cases[i][2])), ==, "");
        g_assert_cmpint(count_right(dv_test_open(dv_test_path("suite.json")).seeds), ==, 14);
    }
}

static void test_doubts(void)
{
    const char *orders = get_warnings(make_suite("seeds/numbered", "labels/in-order.npy", ""));
    dv_test_assert_contains(orders, "alphabetical order (0.png, 1.png, 10.png, 11.png, …)");
    dv_test_assert_contains(orders, "numeric order (0.png, 1.png, 2.png, 3.png, …)");
    dv_test_assert_contains(orders, CONTRADICTED ": 8 of the 14");
    dv_test_assert_contains(get_warnings(make_suite("seeds/numbered", "labels/mostly-unmatched.csv", "")),
                            "12 rows match no file");
    dv_test_assert_bad(
        dv_test_format("coverage suite.json --labels '%s'", dv_test_case("labels/two-candidates.csv")),
        "“fold”, “diagnosis”. Choose one with --label-column");
}

static void test_run_keeps_choices(void)
{
    make_suite("seeds/numbered", "labels/one-hot.csv", "");
    static const char *const cases[][2] = {{"labels/in-order.npy", "--label-order numeric"},
                                           {"labels/two-candidates.csv", "--label-column diagnosis"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const cJSON *totals =
            dv_test_json("run suite.json --labels '%s' %s --oracle label --constraint free --out run%zu",
                         dv_test_case(cases[i][0]), cases[i][1], i);
        g_assert_cmpfloat(dv_test_number(totals, "already_disagreed"), ==, 0);
        g_assert_cmpstr(get_warnings(dv_test_json("run --resume run%zu", i)), ==, "");
        g_assert_cmpstr(get_warnings(dv_test_json("verify run%zu", i)), ==, "");

        g_autoptr(DvDescription) run =
            dv_description_open_run(dv_test_path(dv_test_format("run%zu", i)), NULL);
        g_autoptr(DvExplorer) explorer = dv_replay_open(run, NULL, NULL, DV_DEVICE_CPU, NULL, NULL);
        g_assert_cmpint(count_right(dv_explorer_get_seeds(explorer)), ==, 14);
    }
}

static void test_minus_one(void)
{
    const cJSON *made = dv_test_json("suite '%s' --seeds '%s' --oracle label --out suite.json",
                                     dv_test_case("models/table.onnx"), dv_test_case("tables/minus-one.csv"));
    g_assert_cmpfloat(dv_test_number(made, "models.0.scores.none"), ==, 1);
    g_assert_true(cJSON_Compare(dv_test_at(dv_test_read_json("suite.json"), "classes"),
                                dv_test_parse("{'c': ['-1', '1']}")->child, true));
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run suite.json --max-steps 1 --out run"), "already_disagreed"), ==, 0);
}

static void test_own_column(void)
{
    const char *rows = dv_test_copy(dv_test_case("tables/colours.csv"), "rows.csv", G_MAXSIZE);
    dv_test_edit(rows, "label", "sold");
    g_assert_cmpfloat(dv_test_number(dv_test_json("suite '%s' --seeds rows.csv --label-column sold",
                                                  dv_test_case("models/table.onnx")),
                                     "models.0.scores.none"),
                      ==, 1);
}

static void test_json_classes(void)
{
    dv_test_write_json("index.json", "{'0': ['n09999999', 'left'], '1': ['n01111111', 'right']}");
    dv_test_copy(dv_test_case("seeds/numbered/1.png"), "data/val/n09999999/1.png", G_MAXSIZE);
    dv_test_copy(dv_test_case("seeds/numbered/0.png"), "data/val/n01111111/0.png", G_MAXSIZE);
    dv_test_json("suite '%s' index.json --seeds data --out suite.json", dv_test_case("models/plain.onnx"));
    const DvTestSuite on = dv_test_open(dv_test_path("suite.json"));
    g_assert_cmpstr(on.suite->classes[1], ==, "right");
    g_assert_cmpint(count_right(on.seeds), ==, 2);
}

static void test_contradictions(void)
{
    dv_test_write_trained("suite", "14", 40);
    dv_test_write_digits("tests", "t10k", 40);
    dv_test_write_digits("others", "train", 40);
    dv_test_json(
        "run suite --seeds tests-images --labels tests-labels --first 6 --constraint free --out found");
    static const char *const commands[] = {
        "run suite --seeds tests-images --first 1 --max-steps 1 --out run",
        "coverage suite --seeds tests-images",
        "sweep suite --seeds tests-images --first 1 --max-steps 1 --vary step=1,2",
        "pollution suite --score margin --data tests-images",
        ("retrain found --epochs 1 --repeats 1 --searched 0 --test others-images --test-labels others-labels "
         "--out run --data tests-images"),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        dv_file_remove_tree(dv_test_path("run"));
        dv_test_assert_contains(get_warnings(dv_test_json("%s --labels others-labels", commands[i])),
                                "others-labels: " CONTRADICTED);
        dv_file_remove_tree(dv_test_path("run"));
        g_assert_null(
            strstr(get_warnings(dv_test_json("%s --labels tests-labels", commands[i])), CONTRADICTED));
    }
}

static void test_contradicted_values(void)
{
    const DvTestSuite roads = dv_test_open("driving");
    for (int sign = -1; sign <= 1; sign += 2) {
        const char *list = "";
        for (int i = 0; i < 20; i++)
            list = dv_test_format("%s%s,%g\n", list, strrchr(dv_seeds_get_file(roads.seeds, i), '/') + 1,
                                  sign * dv_seeds_get_truth(roads.seeds, i));
        dv_test_write_bytes("angles.csv", (const guint8 *)list, strlen(list));
        const char *warnings = get_warnings(dv_test_json("coverage driving --first 1 --labels angles.csv"));
        g_assert_cmpint(strstr(warnings, CONTRADICTED) != NULL, ==, sign < 0);
    }
}

/* The release took the index of pandas-index.csv for the file's name, and "fold" for the label. */
static const char *get_released(const char *name)
{
    return dv_test_source(dv_test_format("tests/findings/released-labels/%s", name));
}

static void test_released_verifies(void)
{
    static const char *const runs[][2] = {{"index", "paired its labels with other seeds"},
                                          {"fold", "“fold”, “diagnosis”"}};
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        const cJSON *result =
            dv_test_json("verify '%s' --suite '%s'", get_released(runs[i][0]), get_released("suite.json"));
        g_assert_cmpfloat(dv_test_number(result, "confirmed"), ==, i == 0 ? 3 : 2);
        g_assert_true(cJSON_IsTrue(dv_test_at(result, "seeds_compared")));
        dv_test_assert_contains(get_warnings(result), runs[i][1]);
    }
    dv_test_assert_contains(
        get_warnings(dv_test_json("export '%s' --out findings.csv", get_released("index"))),
        "paired its labels with other seeds");
}

static void test_released_replays(void)
{
    g_test_expect_message(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, "*paired its labels with other seeds*");
    g_autoptr(DvCatalog) catalog = dv_catalog_open(get_released("index"), NULL, NULL);
    g_autoptr(DvExplorer) explorer =
        dv_replay_open(catalog->run, get_released("suite.json"), NULL, DV_DEVICE_CPU, NULL, NULL);
    g_assert_cmpint(count_right(dv_explorer_get_seeds(explorer)), ==, 14);
    g_assert_true(g_str_has_suffix(dv_seeds_get_file(dv_explorer_get_seeds(explorer), 2), "/10.png"));

    g_test_expect_message(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, "*keeps the recorded ones*");
    g_autoptr(DvCoverage) coverage = dv_coverage_new(dv_explorer_get_suite(explorer));
    g_autoptr(GPtrArray) frames = dv_replay_finding(explorer, catalog->run, catalog->findings->pdata[0],
                                                    coverage, &(bool){false}, NULL);
    g_test_assert_expected_messages();
    g_assert_cmpint(dv_frames_get_ascent(frames, 0)->label, ==, 0);
    g_assert_cmpint(dv_frames_get_ascent(frames, frames->len - 1)->state, ==, DV_ASCENT_FOUND);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/label-cases/each-file-labels-all-fourteen-seeds-rightly", test_pairing);
    g_test_add_func("/label-cases/what-can-be-read-in-two-ways-is-named", test_doubts);
    g_test_add_func("/label-cases/a-run-keeps-the-column-and-the-order", test_run_keeps_choices);
    g_test_add_func("/label-cases/minus-one-and-one-are-two-classes", test_minus_one);
    g_test_add_func("/label-cases/a-column-that-is-chosen-as-the-label-is-no-feature", test_own_column);
    g_test_add_func("/label-cases/a-suite-keeps-the-names-and-ids-of-a-json-list", test_json_classes);
    g_test_add_func("/label-cases/each-command-warns-of-another-sets-labels", test_contradictions);
    g_test_add_func("/label-cases/so-it-does-of-angles-with-the-wrong-sign", test_contradicted_values);
    g_test_add_func("/label-cases/a-released-run-with-other-labels-verifies-with-a-warning",
                    test_released_verifies);
    g_test_add_func("/label-cases/and-it-replays-with-the-labels-that-it-recorded", test_released_replays);
    return g_test_run();
}
