/* The mask, the bounds and the budgets under every constraint, measured from the saved files. */
#include <math.h>

#include "findings/replay.h"
#include "io/image.h"
#include "support/runs.h"

/* The rows from 7 on are open. */
#define MASK "28x28:196,588"
#define CLOSED_PIXELS 196

/* The largest over a run's findings. */
typedef struct {
    double linf, l2;
    double closed; /* Change in a pixel that the mask closes */
    double beyond; /* Grey levels that a pixel has gone outside 60..190 */
} Extent;

static void measure_pixels(const char *seed_path, const char *path, Extent *extent)
{
    float seed[784];
    float input[784];
    double squares = 0;
    g_assert_true(dv_image_load(seed_path, (DvShape){28, 28, 1}, seed, NULL));
    g_assert_true(dv_image_load(path, (DvShape){28, 28, 1}, input, NULL));
    for (int i = 0; i < 784; i++) {
        const double change = fabs((double)input[i] - seed[i]) / 255;
        squares += change * change;
        extent->linf = fmax(extent->linf, change);
        extent->closed = fmax(extent->closed, i < CLOSED_PIXELS ? change : 0);
        extent->beyond =
            fmax(extent->beyond, fmaxf(input[i] - fmaxf(seed[i], 190), fminf(seed[i], 60) - input[i]));
    }
    extent->l2 = fmax(extent->l2, sqrt(squares));
}

static GStrv read_row(const char *path)
{
    return g_strsplit(strchr(dv_test_read(path), '\n') + 1, ",", -1);
}

static void measure_row(const char *seed_path, const char *path, Extent *extent)
{
    const cJSON *feature = dv_test_at(dv_test_read_json("run/run.json"), "input.features.0");
    g_auto(GStrv) seed = read_row(seed_path);
    g_auto(GStrv) input = read_row(path);
    double squares = 0;
    for (int i = 0; feature; i++, feature = feature->next) {
        const double change = fabs(g_ascii_strtod(input[i], NULL) - g_ascii_strtod(seed[i], NULL)) /
                              dv_test_number(feature, "deviation");
        squares += change * change;
        extent->linf = fmax(extent->linf, change);
    }
    extent->l2 = fmax(extent->l2, sqrt(squares));
}

static void measure_list(const char *seed_path, const char *path, Extent *extent)
{
    g_auto(GStrv) seed = g_strsplit(dv_test_read(seed_path), "\n", -1);
    g_auto(GStrv) input = g_strsplit(dv_test_read(path), "\n", -1);
    extent->l2 = fmax(extent->l2, sqrt(g_strv_length(input) - g_strv_length(seed)));
}

/* The run must find something, and `verify` must confirm it. */
static Extent run(const char *arguments)
{
    dv_test_shell("rm -rf run");
    const cJSON *totals = dv_test_json("run %s --out run", arguments);
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(totals, "warnings")), ==, 0);
    g_assert_cmpfloat(dv_test_number(totals, "found"), >, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==,
                      dv_test_number(totals, "found"));

    Extent extent = {0};
    for (const cJSON *line = dv_test_read_lines("run/findings.jsonl")->child; line; line = line->next) {
        const char *seed = dv_test_path(dv_test_format("run/%s", dv_test_at(line, "seed_file")->valuestring));
        const char *file = dv_test_path(dv_test_format("run/%s", dv_test_at(line, "file")->valuestring));
        (g_str_has_suffix(file, ".png")   ? measure_pixels
         : g_str_has_suffix(file, ".csv") ? measure_row
                                          : measure_list)(seed, file, &extent);
    }
    return extent;
}

/* Writes a limit into the last run's settings, which its findings then break. */
static void assert_verify_notices(const char *key, const char *value, const char *complaint)
{
    const char *path = dv_test_path("run/run.json");
    const char *none = dv_test_format("\"%s\":\t%s", key, *value == '"' ? "\"none\"" : "0");
    const char *limit = dv_test_format("\"%s\":\t%s", key, value);
    dv_test_edit(path, none, limit);
    const DvTestCall call = dv_test_cli("verify run");
    g_assert_cmpint(call.status, ==, 1);
    dv_test_assert_contains(call.err, complaint);
    dv_test_edit(path, limit, none);
}

typedef struct {
    const char *name, *flags;
    double l2; /* A budget that some of its findings need more than, and some do not */
} Search;

static void test_images(gconstpointer data)
{
    const Search *of = data;
    const char *search = dv_test_format("digits --from-seed 230 --first 36 --max-steps 16 %s", of->flags);
    const Extent unlimited = run(search);
    g_assert_true(unlimited.linf > 0.3 && unlimited.l2 > of->l2 && unlimited.closed > 0 &&
                  unlimited.beyond > 0);
    assert_verify_notices("max_linf", "0.3", "L∞");
    assert_verify_notices("max_l2", dv_test_format("%g", of->l2), "L2");
    assert_verify_notices("mask", "\"" MASK "\"", "outside the mask");
    assert_verify_notices("bounds", "\"60:190\"", "left its bounds");

    g_assert_cmpfloat(run(dv_test_format("%s --max-linf 0.3", search)).linf, <=, 0.3);
    g_assert_cmpfloat(run(dv_test_format("%s --max-l2 %g", search, of->l2)).l2, <=, of->l2);
    g_assert_cmpfloat(run(dv_test_format("%s --mask " MASK, search)).closed, ==, 0);
    g_assert_cmpfloat(run(dv_test_format("%s --bounds 60:190", search)).beyond, ==, 0);
    const Extent all =
        run(dv_test_format("%s --max-linf 0.3 --max-l2 %g --bounds 60:190 --mask " MASK, search, of->l2));
    g_assert_true(all.linf <= 0.3 && all.l2 <= of->l2 && all.closed == 0 && all.beyond == 0);
}

static void test_table(void)
{
    const Extent unlimited = run("pdf --first 30");
    g_assert_true(unlimited.linf > 0.7 && unlimited.l2 > 2);
    assert_verify_notices("max_linf", "0.7", "L∞");
    assert_verify_notices("max_l2", "2", "L2");
    g_assert_cmpfloat(run("pdf --first 30 --max-linf 0.7").linf, <=, 0.7);
    g_assert_cmpfloat(run("pdf --first 30 --max-l2 2").l2, <=, 2);
    const Extent both = run("pdf --first 30 --max-l2 2 --max-linf 0.7 --baseline fgsm --valid-inputs off");
    g_assert_true(both.linf <= 0.7 && both.l2 <= 2);
}

static void test_list(void)
{
    g_assert_cmpfloat(run("android --first 20").l2, >, 2);
    assert_verify_notices("max_l2", "1.8", "L2");
    assert_verify_notices("max_linf", "0.5", "L∞");
    g_assert_cmpfloat(run("android --first 20 --max-l2 1.8").l2, ==, sqrt(3));
    g_assert_cmpfloat(run("android --first 20 --max-l2 2 --additions all --walk-back off").l2, ==, 2);
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run android --first 20 --max-linf 0.5 --out none"), "found"), ==, 0);
}

static void test_sources(void)
{
    dv_test_edit(dv_test_write_suite("s", "145", ""), "\"constraint\": \"occlusion\"",
                 "\"constraint\": \"occlusion\", \"max_linf\": 0.4");
    dv_test_write_json("saved.json", "{'format': 1, 'settings': {'mask': '" MASK "'}}");
    const Extent extent = run("s --first 20 --settings saved.json");
    g_assert_true(extent.linf <= 0.4 && extent.closed == 0);
}

/* The first release made this run with a budget that it ignored. */
static void test_released_run(void)
{
    dv_test_shell("cp -r '%s' run", dv_test_source("tests/findings/format-1/ignored-budget"));
    for (int resumed = 0; resumed < 2; resumed++) {
        const cJSON *result = dv_test_json("verify run");
        g_assert_cmpfloat(dv_test_number(result, "confirmed"), ==, 2);
        dv_test_assert_contains(dv_test_at(result, "warnings.0")->valuestring, "ignored “max-linf”");
        dv_test_assert_contains(dv_test_at(result, "warnings.1")->valuestring, "ignored “max-l2”");
        dv_test_shell("sed -i 2d run/findings.jsonl");
        g_assert_cmpfloat(dv_test_number(dv_test_json("run digits --max-linf 0.03 --resume run"), "found"),
                          ==, 2);
    }

    g_autoptr(DvCatalog) catalog = dv_catalog_open(dv_test_path("run"), NULL, NULL);
    g_autoptr(DvExplorer) explorer = dv_replay_open(catalog->run, NULL, NULL, DV_DEVICE_CPU, NULL, NULL);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(dv_explorer_get_suite(explorer));
    bool exact = false;
    g_autoptr(GPtrArray) frames =
        dv_replay_finding(explorer, catalog->run, catalog->findings->pdata[1], coverage, &exact, NULL);
    g_assert_true(frames && exact);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    static const Search searches[] = {
        {"light", "--constraint light", 5},
        {"occlusion", "--constraint occlusion --step 20", 1.5},
        {"dirt", "--constraint dirt --dirt-size 4", 2},
        {"free", "--constraint free --step 20", 1.5},
        {"camera", "--constraint camera --step 20", 1.5},
        {"unclipped-light", "--constraint light --valid-inputs off --step 0.04", 5},
        {"fuzzed-dirt", "--constraint dirt --dirt-size 5 --baseline fuzz", 2},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(searches); i++) {
        g_autofree char *name = g_strdup_printf("/feasible-set/each-limit-holds-under-%s", searches[i].name);
        g_test_add_data_func(name, &searches[i], test_images);
    }
    g_test_add_func("/feasible-set/the-budgets-hold-for-a-table", test_table);
    g_test_add_func("/feasible-set/the-budgets-hold-for-a-list", test_list);
    g_test_add_func("/feasible-set/limits-from-a-suite-and-from-saved-settings-hold", test_sources);
    g_test_add_func("/feasible-set/a-run-that-ignored-them-verifies-resumes-and-replays-with-a-warning",
                    test_released_run);
    return g_test_run();
}
