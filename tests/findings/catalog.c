/* Opening, sorting through and replaying a run's folder. */
#include "backend/devices.h"
#include "findings/query.h"
#include "findings/replay.h"
#include "support/runs.h"

static DvCatalog *open_run(const char *name)
{
    g_autoptr(GError) error = NULL;
    DvCatalog *catalog = dv_catalog_open(dv_test_path(name), NULL, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)dv_catalog_unref, catalog);
    return catalog;
}

static const DvSelection *ask(DvCatalog *catalog, DvQuery query)
{
    g_autoptr(DvMarks) marks = dv_marks_load(catalog->run, NULL);
    DvSelection *selection = dv_query_run(&query, catalog, marks);
    g_test_queue_destroy((GDestroyNotify)dv_selection_unref, selection);
    return selection;
}

static void copy_fixture(void)
{
    g_assert_cmpint(dv_test_shell("cp -r '%s' run", dv_test_source("tests/findings/format-1/run")).status, ==,
                    0);
}

static void test_fixture(void)
{
    copy_fixture();
    DvCatalog *catalog = open_run("run");
    g_assert_null(dv_catalog_describe_damage(catalog));
    g_assert_cmpuint(catalog->findings->len + catalog->misses->len, ==, 8);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, catalog->findings->len);
    DvQuery query = DV_QUERY_ALL;
    query.starred = true;
    const DvSelection *starred = ask(catalog, query);
    g_assert_cmpuint(starred->hits->len, ==, 1);
    g_assert_cmpstr(dv_marks_get(starred->marks, dv_selection_get(starred, 0)->id).note, ==, "Still a 2");
    dv_test_json("export run --out report.html");
    dv_test_json("run --resume run");
}

/* Each kind of input and of task has records and files of its own. */
static void test_domain_fixture(gconstpointer name)
{
    const char *folder = dv_test_source(dv_test_format("tests/findings/format-1/%s", (const char *)name));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify '%s'", folder), "confirmed"), ==, 1);
    g_assert_cmpfloat(dv_test_number(dv_test_json("export '%s' --out report.html", folder), "findings"), ==,
                      1);
}

static void test_boundary_fixture(void)
{
    const char *folder = dv_test_source("tests/findings/format-1/boundary");
    g_assert_cmpfloat(dv_test_number(dv_test_json("merge '%s' --out merged", folder), "coverage.0.covered"),
                      ==,
                      dv_test_number(dv_test_parse(dv_test_read(dv_test_format("%s/run.json", folder))),
                                     "totals.coverage.0.covered"));
    dv_test_json("export merged --out report.html");
    dv_test_assert_contains(dv_test_read(dv_test_path("report.html")), "A boundary case: conv1");
}

static void test_damaged(void)
{
    copy_fixture();
    const guint whole = open_run("run")->findings->len;
    dv_test_edit(dv_test_path("run/findings.jsonl"), "\"dissenter\":", "\"dissenter\":7");
    g_autofree char *damage = dv_catalog_describe_damage(open_run("run"));
    dv_test_assert_contains(damage, "1 line of findings.jsonl");
    g_assert_cmpuint(open_run("run")->findings->len, ==, whole - 1);

    g_assert_cmpint(dv_test_shell("rm -r run/images run/coverage.json run/other-seeds.jsonl").status, ==, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_json("export run --out report.html"), "findings"), ==,
                      whole - 1);
    dv_test_write_json("run/marks.json", "{'format': 2}");
    dv_test_assert_bad("export run --out table.csv", "marks.json");
    dv_test_write_json("run/run.json", "{'format': 2}");
    dv_test_assert_bad("export run --out table.csv", "Upgrade");
}

static void test_matrix(void)
{
    dv_test_json("run digits --first 40 --constraint free --out run");
    int sevens = 0;
    for (const cJSON *line = dv_test_read_lines("run/findings.jsonl")->child; line; line = line->next) {
        int votes[10] = {0};
        for (int k = 0; k < 3; k++)
            votes[(int)dv_test_number(line, dv_test_format("classes.%d", k))]++;
        sevens += votes[7] == 2 && votes[3] == 1;
    }
    DvQuery query = DV_QUERY_ALL;
    query.others_say = 7;
    query.dissenter_says = 3;
    const DvSelection *selection = ask(open_run("run"), query);
    g_assert_cmpint(sevens, >, 0);
    g_assert_cmpint(selection->passed, ==, sevens);
    g_assert_cmpint(selection->matrix.counts[7][3], ==, sevens);
}

static void test_groups(void)
{
    /* Twenty seeds that differ in one corner pixel share one weakness; the last is another digit. */
    const DvTestSuite on = dv_test_open("digits");
    float pixels[784];
    for (int i = 0; i <= 20; i++) {
        g_assert_true(dv_seeds_read(on.seeds, i / 20, pixels, NULL));
        pixels[0] = (float)i;
        dv_test_write_png(dv_test_format("seeds/%02d.png", i), on.suite->input, pixels);
    }
    dv_test_json("run digits --seeds seeds --target 0 --out run");
    DvQuery query = DV_QUERY_ALL;
    query.grouped = true;
    query.sort = DV_SORT_GROUP_SIZE;
    const DvSelection *selection = ask(open_run("run"), query);
    g_assert_cmpuint(selection->hits->len, ==, 2);
    g_assert_cmpint(g_array_index(selection->hits, DvHit, 0).alike, ==, 20);
}

static void test_replay(gconstpointer flags)
{
    dv_test_json("run digits --first 12 --round-size 3 --cycles 2 --lambda2 2 --out run %s",
                 (const char *)flags);
    const DvCatalog *catalog = open_run("run");
    g_autoptr(DvExplorer) explorer = dv_replay_open(catalog->run, NULL, NULL, DV_DEVICE_CPU, NULL, NULL);
    g_autoptr(DvCoverage) nothing = dv_coverage_new(dv_explorer_get_suite(explorer));
    g_assert_cmpuint(catalog->findings->len, >, 0);
    for (guint i = 0; i < catalog->findings->len; i++) {
        const DvFinding *finding = catalog->findings->pdata[i];
        bool exact = false;
        g_autoptr(GPtrArray) frames =
            dv_replay_finding(explorer, catalog->run, finding, nothing, &exact, NULL);
        g_assert_true(exact);
        g_assert_cmpint(frames->len, ==, finding->steps + 1);
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/catalog/a-moved-folder-of-format-1-opens-whole", test_fixture);
    g_test_add_data_func("/catalog/so-does-one-of-values", "driving", test_domain_fixture);
    g_test_add_data_func("/catalog/so-does-one-of-rows", "pdf", test_domain_fixture);
    g_test_add_data_func("/catalog/so-does-one-of-lists", "android", test_domain_fixture);
    g_test_add_func("/catalog/so-does-one-of-boundary-cases", test_boundary_fixture);
    g_test_add_func("/catalog/a-damaged-folder-opens-as-far-as-it-can", test_damaged);
    g_test_add_func("/catalog/the-matrix-counts-what-its-filter-shows", test_matrix);
    g_test_add_func("/catalog/copies-of-one-weakness-read-as-one", test_groups);
    g_test_add_data_func("/catalog/occlusion-replays-exactly", "", test_replay);
    g_test_add_data_func("/catalog/light-replays-exactly", "--constraint light", test_replay);
    g_test_add_data_func("/catalog/random-dirt-replays-exactly", "--constraint dirt --baseline random",
                         test_replay);
    g_test_add_data_func("/catalog/the-released-preset-replays-exactly",
                         "--preset released --constraint free", test_replay);
    return g_test_run();
}
