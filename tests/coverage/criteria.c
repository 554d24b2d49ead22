#include "coverage/census.h"
#include "coverage/reference.h"
#include "search/strategy/coverage-target.h"
#include "support/runs.h"
#include "support/tables.h"

/* Its three neurons are its three features, which range in training over 0..4, 1..3 and 5..5. */
static void write_identity(void)
{
    dv_test_write_linear("paper/same.onnx", 3, 3, (const float[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0});
    dv_test_write_json("paper/training.csv", "a,b,c\n0,1,5\n4,3,5\n2,2,5\n");
    dv_test_write_json("paper/rows.csv", "a,b,c\n4,0,5\n1,2.5,6\n5,2,5\n");
    dv_test_write_json(
        "paper/suite.json",
        "{'format': 1, 'input': {'type': 'features', 'features': ['a', 'b', 'c']}, 'seeds': 'rows.csv',"
        " 'training': 'training.csv', 'models': [{'file': 'same.onnx'}]}");
}

static void test_on_paper(void)
{
    static const struct {
        const char *flags;
        int covered, total;
    } cases[] = {
        {"nc --threshold 0.5", 2, 3},
        {"nc --threshold 0.25", 3, 3},
        {"nc --scale none --threshold 5", 1, 3},
        {"kmnc --k 4", 4, 12},
        {"kmnc --k 4 --first 1", 1, 12},
        {"kmnc --k 1", 2, 3},
        {"nbc", 3, 6},
        {"snac", 2, 3},
        {"snac --first 1", 0, 3},
        {"tknc --k 1", 2, 3},
        {"tknc --k 1 --first 2", 1, 3},
        {"tknc --k 2", 3, 3},
        {"tknc --k 7 --first 1", 3, 3},
    };
    write_identity();
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        const gsize c = i / 2;
        const cJSON *json =
            dv_test_json("coverage paper --criterion %s --unit %s", cases[c].flags, dv_unit_names[i % 2]);
        g_test_message("%s", cases[c].flags);
        g_assert_cmpfloat(dv_test_number(json, "coverage.0.covered"), ==, cases[c].covered);
        g_assert_cmpfloat(dv_test_number(json, "coverage.0.total"), ==, cases[c].total);
    }
}

static void test_details(void)
{
    write_identity();
    const DvTestSuite on = dv_test_open(dv_test_path("paper"));
    const char *layer = on.suite->models[0].layers->layers[0].name;
    const cJSON *json = dv_test_json(
        "coverage paper --threshold 0.5 --layers --uncovered --thresholds --shared 0,1 --neuron '0:%s:0'",
        layer);
    g_assert_true(
        cJSON_Compare(dv_test_at(json, "neuron"),
                      dv_test_parse("{\"training_range\": [0, 4], \"exciters\": [{\"input\": 2, \"value\": "
                                    "5}, {\"input\": 0, \"value\": 4}, {\"input\": 1, \"value\": 1}]}"),
                      true));
    g_assert_true(cJSON_Compare(dv_test_at(json, "coverage.0.shared"),
                                dv_test_parse("{\"first\": 2, \"second\": 1, \"both\": 1}"), true));
    g_assert_cmpfloat(dv_test_number(dv_test_at(json, "coverage.0.uncovered")->child, "0"), ==, 1);
    g_assert_cmpfloat(dv_test_number(json, "coverage.0.layers.0.covered"), ==, 2);
    g_assert_cmpfloat(dv_test_number(json, "by_threshold.5.1"), ==, 1);
    g_assert_cmpfloat(dv_test_number(json, "by_threshold.20.1"), ==, 0);

    /* The model puts the first two rows in class 2, with scaled means of 0.4, 0.15 and 1. */
    json = dv_test_json("coverage paper --threshold 0.5 --shared-classes 2,0");
    g_assert_true(cJSON_Compare(dv_test_at(json, "coverage.0.shared_classes"),
                                dv_test_parse("{\"first\": 1, \"second\": 2, \"both\": 1}"), true));
    dv_test_assert_bad("coverage paper --shared-classes 1,0", "None of these inputs");
    dv_test_assert_bad("coverage paper --shared 0,3", "no seed 3");
    dv_test_assert_bad("coverage paper --shared 0", "no pair");
    dv_test_assert_bad("coverage paper --neuron 0:none:0", "no neuron");
}

static GPtrArray *measure_all(const DvModel *model, const DvSeeds *seeds, int count, DvUnit unit, bool scaled)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(all, dv_reference_measure(model, seeds, i, unit, scaled));
    return all;
}

static void test_lenets(gconstpointer data)
{
    const int count = 20;
    const DvUnit unit = GPOINTER_TO_INT(data);
    const DvTestSuite on = dv_test_open(dv_test_write_trained("lenets", "145", 30));
    g_autoptr(DvSeeds) training = dv_suite_open_training(on.suite, false, NULL);
    for (int k = 0; k < on.suite->n_models; k++) {
        const DvModel *model = &on.suite->models[k];
        g_autoptr(GPtrArray) ranges = measure_all(model, training, 30, unit, false);
        g_autoptr(GPtrArray) raw = measure_all(model, on.seeds, count, unit, false);
        g_autoptr(GPtrArray) scaled = measure_all(model, on.seeds, count, unit, true);
        for (DvCriterion criterion = 0; criterion <= DV_CRITERION_TKNC; criterion++) {
            const DvCoverageRule rule = {0.4, DV_SCALE_LAYER, criterion, unit,
                                         criterion == DV_CRITERION_KMNC ? 7 : 3};
            g_autoptr(DvCensus) census =
                dv_census_take(on.runner, on.seeds, count, rule, &(DvRunContext){.threads = 2}, NULL);
            const int expected =
                dv_reference_count(ranges, criterion == DV_CRITERION_NC ? scaled : raw, rule);
            g_test_message("%s, %s: %d", model->name, dv_criterion_names[criterion], expected);
            g_assert_cmpint(expected, >, 5);
            g_assert_cmpint(ABS(dv_coverage_count(census->coverage, rule, k) - expected), <=, 2);
        }
    }
}

static double count_snac(const char *flags)
{
    return dv_test_number(dv_test_json("coverage own --criterion snac --unit element %s", flags),
                          "coverage.0.covered");
}

static int count_profiles(void)
{
    return (int)g_ascii_strtoll(dv_test_shell("ls profiles | wc -l").out, NULL, 10);
}

static void test_folder_and_cache(void)
{
    const DvTestSuite on = dv_test_open("digits");
    float pixels[28 * 28];
    for (int i = 0; i < 6; i++) {
        g_assert_true(dv_seeds_read(on.seeds, i, pixels, NULL));
        dv_test_write_png(dv_test_format(i < 5 ? "own/pictures/%d.png" : "spare/%d.png", i), on.suite->input,
                          pixels);
    }
    dv_test_write_suite("own", "1", "'training': 'pictures',");
    dv_test_keep_profiles();
    g_assert_cmpfloat(count_snac("--first 5"), ==, 0);
    const double beyond = count_snac("--first 6 --threads 1");
    g_assert_cmpfloat(beyond, >, 0);
    g_assert_cmpint(count_profiles(), ==, 1);

    /* It is read and not written again, unless it is damaged. */
    dv_test_shell("touch -d 2001-01-01 profiles/*");
    g_assert_cmpfloat(count_snac("--first 6 --threads 3"), ==, beyond);
    g_assert_cmpstr(dv_test_shell("find profiles -type f -mtime -1").out, ==, "");
    dv_test_shell("dd if=/dev/zero of=$(ls profiles/*) bs=4000 count=1 conv=notrunc");
    g_assert_cmpfloat(count_snac("--first 6"), ==, beyond);

    dv_test_shell("cp spare/5.png own/pictures/0.png");
    g_assert_cmpfloat(count_snac("--seeds spare"), ==, 0);
    dv_test_edit(dv_test_path("own/suite.json"), "255", "100");
    g_assert_cmpfloat(count_snac("--seeds spare"), ==, 0);
    g_assert_cmpint(count_profiles(), ==, 3);
}

static void test_no_training(void)
{
    dv_test_write_suite("bare", "14", "");
    dv_test_assert_bad("coverage bare --criterion kmnc", "Add \"training\"");
    dv_test_assert_bad("run bare --objective one --out found", "Add \"training\"");
    g_assert_false(dv_test_exists("found"));
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("coverage bare --criterion tknc --first 1"), "coverage.0.covered"), ==,
        2 * 6);
}

/* Under the least λ2 the same cells are drawn, and hardly pushed. */
static void test_pursuit(gconstpointer rule)
{
    const DvTestSuite on = dv_test_open(dv_test_write_trained("lenets", "14", 300));
    int hit[2] = {0};
    for (int pursues = 0; pursues < 2; pursues++) {
        const char *words = dv_test_format("%s constraint=free round-size=4 lambda2=%s", (const char *)rule,
                                           pursues ? "10" : "1e-9");
        const GPtrArray *ascents = dv_test_campaign(on, words, 40).ascents;
        for (guint i = 0; i < 2 * ascents->len; i++) {
            const DvAscent *ascent = ascents->pdata[i / 2];
            hit[pursues] += ascent->state == DV_ASCENT_FOUND &&
                            dv_coverage_target_is_covered(ascent->hits, i % 2, ascent->neuron_targets[i % 2]);
        }
    }
    g_test_message("%d against %d", hit[1], hit[0]);
    g_assert_cmpint(hit[1], >, 2 * hit[0]);
}

static void test_runs(void)
{
    const char *const flags = "lenets --first 24 --round-size 4 --criterion kmnc --unit element --lambda2 3";
    dv_test_write_trained("lenets", "14", 40);
    dv_test_json("run %s --out whole --threads 1", flags);
    dv_test_json("run %s --out cut --threads 2 --batch 3", flags);
    dv_test_assert_same_run("whole", "cut");
    dv_test_shell("sed -i '10,$d' cut/findings.jsonl");
    dv_test_json("run --resume cut");
    dv_test_assert_same_run("whole", "cut");
    g_assert_cmpint(dv_test_cli("export whole --format png --out figures").status, ==,
                    0); /* Each replay is exact */

    /* Without λ2 no shard depends on another. */
    const cJSON *together = dv_test_json("run %s --lambda2 0 --out together", flags);
    for (int shard = 0; shard < 2; shard++)
        dv_test_json("run %s --lambda2 0 --shard %d/2 --out shard%d", flags, shard, shard);
    g_assert_true(cJSON_Compare(dv_test_at(dv_test_json("merge shard0 shard1 --out merged"), "coverage"),
                                dv_test_at(together, "coverage"), true));
}

static void test_rivals(void)
{
    const cJSON *json = dv_test_json("coverage digits --first 1 --compare 6 --threshold 0.5");
    for (const cJSON *curve = dv_test_at(json, "by_inputs")->child; curve; curve = curve->next) {
        g_assert_cmpint(cJSON_GetArraySize(curve), ==, 6);
        g_assert_cmpfloat(dv_test_number(curve, "5"), >, dv_test_number(curve, "0"));
    }
    g_assert_cmpfloat(dv_test_number(json, "by_inputs.generated.5"), !=,
                      dv_test_number(json, "by_inputs.random.5"));
}

int main(int argc, char **argv)
{
    static const char *const pursued[] = {"criterion=kmnc",
                                          "criterion=nbc",
                                          "criterion=snac",
                                          "criterion=tknc k=1",
                                          "criterion=snac unit=element",
                                          "unit=element threshold=0.9"};
    dv_test_init(&argc, &argv);
    g_test_add_func("/criteria/each-is-exact-on-a-network-that-fits-on-paper", test_on_paper);
    g_test_add_func("/criteria/so-are-the-details", test_details);
    g_test_add_data_func("/criteria/the-lenets-channels-match-float64", GINT_TO_POINTER(DV_UNIT_CHANNEL),
                         test_lenets);
    g_test_add_data_func("/criteria/the-lenets-elements-match-float64", GINT_TO_POINTER(DV_UNIT_ELEMENT),
                         test_lenets);
    g_test_add_func("/criteria/a-folder-is-profiled-once-and-again-when-it-changes", test_folder_and_cache);
    g_test_add_func("/criteria/a-suite-without-training-data-is-told-what-to-add", test_no_training);
    for (gsize i = 0; i < G_N_ELEMENTS(pursued); i++) {
        g_autofree char *name =
            g_strdelimit(g_strconcat("/criteria/lambda2-pursues/", pursued[i], NULL), " ", ',');
        g_test_add_data_func(name, pursued[i], test_pursuit);
    }
    g_test_add_func("/criteria/runs-resume-replay-and-merge-under-any", test_runs);
    g_test_add_func("/criteria/three-kinds-of-input-are-compared", test_rivals);
    return g_test_run();
}
