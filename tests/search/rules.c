/* Features: what is saved keeps its rules, as read here without the engine's help. */
#include "support/runs.h"
#include "support/tables.h"

#include <math.h>

static GStrv split(const char *text, const char *separator)
{
    GStrv parts = g_strsplit(text, separator, -1);
    g_test_queue_destroy((GDestroyNotify)g_strfreev, parts);
    return parts;
}

static const char *get_path(const char *run, const cJSON *finding, const char *key)
{
    return dv_test_path(dv_test_format("%s/%s", run, dv_test_at(finding, key)->valuestring));
}

static GStrv read_cells(const char *run, const cJSON *finding, const char *key)
{
    return split(split(dv_test_read(get_path(run, finding, key)), "\r\n")[1], ",");
}

static void assert_loans(const char *run)
{
    static const char *const stamps[] = {"1325376001.125", "0.1", "9007199254740992", "-7"};
    const cJSON *findings = dv_test_read_lines(dv_test_format("%s/findings.jsonl", run));
    g_assert_nonnull(findings->child);
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        double was[5];
        double is[5];
        for (int i = 0; i < 5; i++) {
            was[i] = g_ascii_strtod(read_cells(run, finding, "seed_file")[i], NULL);
            is[i] = g_ascii_strtod(read_cells(run, finding, "file")[i], NULL);
        }
        g_assert_true(is[0] == floor(is[0]) && is[0] >= was[0] && is[0] <= MAX(70, was[0]));
        g_assert_true(is[1] >= 0.3 && (is[2] == 0 || is[2] == 1));
        g_assert_cmpstr(read_cells(run, finding, "file")[3], ==,
                        stamps[(int)dv_test_number(finding, "seed")]);
        g_assert_true(is[4] == floor(is[4]) && is[4] <= was[4] && is[4] >= MIN(0, was[4]));
        const double a = 0.1 * is[0] - is[1] + 0.5 * is[2] - 0.2 * is[4] - 6;
        const double b = 0.05 * is[0] - 2 * is[1] + is[2] - 0.1 * is[4] - 5;
        g_assert_true(a * b < 0 && fabs(a) >= 0.001 && fabs(b) >= 0.001);
    }
    g_assert_cmpint(dv_test_cli("verify %s", run).status, ==, 0);
}

static void test_table(void)
{
    static const char *const settings[] = {"", "--step 50", "--preset paper --score margin --step 0.5",
                                           "--preset released --score margin --lambda1 5",
                                           "--baseline random --step 2 --cycles 5"};
    dv_test_write_loans();
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        dv_test_json("run loans --out run%zu %s", i, settings[i]);
        assert_loans(dv_test_format("run%zu", i));
    }
}

static void test_step(void)
{
    /* Nothing is at a bound, so the step's RMS over x and y is its size, in their deviations. */
    dv_test_write_values();
    dv_test_edit(dv_test_path("values/suite.json"), "\"y\"]", "{\"name\": \"y\", \"deviation\": 4}]");
    const DvTestCampaign done =
        dv_test_campaign(dv_test_open(dv_test_path("values")), "max-steps=1 step=0.01 target=1", 1);
    const DvAscent *ascent = done.ascents->pdata[0];
    g_assert_cmpfloat(dv_vector_get(ascent->input.vector, 0), ==, 3);
    g_assert_cmpfloat_with_epsilon(dv_vector_get(ascent->input.vector, 1), 0.1 + 0.01 * 4 * G_SQRT2, 1e-9);
}

static void test_tampering(void)
{
    dv_test_write_loans();
    dv_test_json("run loans --out run --first 1");

    /* No model reads the stamp, so only the rule can notice. The run's rules hold, whatever the suite's are
     * now. */
    dv_test_edit(dv_test_path("run/images/000000-0.csv"), "1325376001.125", "1325376001.25");
    dv_test_edit(dv_test_path("loans/suite.json"), "stay", "change");
    dv_test_assert_contains(dv_test_cli("verify run").err, "“stamp” has gone from");
    dv_test_assert_bad("run --resume run", "rules");
}

static void test_pdf(void)
{
    const char *seeds = dv_test_outside("pdf/virustotal-mal.csv.gz");
    if (!seeds)
        return;
    GStrv rules = split(dv_test_read(dv_test_outside("pdf/features.csv")), "\n");
    dv_test_json("run pdf --out run --first 20 --seeds '%s'", seeds);
    const cJSON *findings = dv_test_read_lines("run/findings.jsonl");
    g_assert_nonnull(findings->child);
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        GStrv before = read_cells("run", finding, "seed_file");
        GStrv after = read_cells("run", finding, "file");
        for (int i = 0; i < 135; i++) {
            const double was = g_ascii_strtod(before[i], NULL);
            const double is = g_ascii_strtod(after[i], NULL);
            const double least = strstr(rules[i + 1], ",increase") ? was : MIN(was, 0);
            g_assert_true(g_str_equal(before[i], after[i]) ||
                          (!strstr(rules[i + 1], ",stay") && is == floor(is) && is >= least));
        }
    }
}

/* Returns the most features that one finding adds for each of its steps. */
static double assert_apps(const char *run)
{
    const cJSON *findings = dv_test_read_lines(dv_test_format("%s/findings.jsonl", run));
    double most = 0;
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        const char *const *before =
            (const char *const *)split(dv_test_read(get_path(run, finding, "seed_file")), "\n");
        const char *const *after =
            (const char *const *)split(dv_test_read(get_path(run, finding, "file")), "\n");
        int added = 0;
        for (int i = 0; before[i]; i++)
            g_assert_true(g_strv_contains(after, before[i]));
        for (int i = 0; after[i]; i++) {
            const bool is_new = !g_strv_contains(before, after[i]);
            g_assert_true(!is_new || g_regex_match_simple(
                                         "^(activity|service_receiver|intent|provider|permission|feature)::",
                                         after[i], 0, 0));
            added += is_new;
        }
        g_assert_cmpfloat(added, ==, dv_test_number(finding, "distances.l0"));
        most = MAX(most, added / dv_test_number(finding, "steps"));
    }
    g_assert_cmpint(dv_test_cli("verify %s", run).status, ==, 0);
    return most;
}

static void test_lists(void)
{
    dv_test_json("run android --out one --first 12");
    g_assert_cmpfloat(assert_apps("one"), ==, 1);
    dv_test_json("run android --out all --first 12 --preset released");
    g_assert_cmpfloat(assert_apps("all"), >, 100);

    dv_test_json("run android --out back --first 12 --additions 200");
    g_assert_cmpfloat(assert_apps("back"), <, 200);

    const cJSON *finding = dv_test_read_lines("one/findings.jsonl")->child;
    dv_test_shell("echo 'url::unknown' >>'%s'", get_path("one", finding, "file"));
    dv_test_assert_contains(dv_test_cli("verify one").err, "do not know");
}

static void test_drebin(void)
{
    const char *folder = dv_test_outside("drebin");
    if (!folder)
        return;
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run android --out run --seeds '%s' --from-class 1", folder), "seeds"),
        ==, 10);
    g_assert_cmpfloat(assert_apps("run"), ==, 1);

    /* Names that the models do not know are kept. */
    const cJSON *finding = dv_test_read_lines("run/findings.jsonl")->child;
    g_assert_cmpint(
        dv_test_shell(
            "f=$(ls -d '%s'/feature_vectors/* | sed -n %.0fp) && { grep -vxFf '%s' \"$f\"; [ $? = 1 ]; }",
            folder, dv_test_number(finding, "seed") + 1, get_path("run", finding, "file"))
            .status,
        ==, 0);
}

static void test_misfits(void)
{
    dv_test_write_loans();
    dv_test_assert_bad("run loans --out x --constraint light", "for images");
    dv_test_assert_bad("run digits --out x --constraint rules", "for suites of features");
    dv_test_assert_bad("run android --out x --seeds loans/rows.csv", "lists of features");
    dv_test_assert_bad("run pdf --out x --seeds loans/rows.csv", "No line names");
    dv_test_edit(dv_test_path("loans/rows.csv"), "4,no", "4,maybe");
    dv_test_assert_bad("run loans --out x", "line 3");
    dv_test_edit(dv_test_path("loans/suite.json"), "\"may\": \"stay\"", "\"mays\": \"stay\"");
    dv_test_assert_bad("run loans --out x", "features[3]");
    g_assert_false(dv_test_exists("x"));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/rules/a-saved-row-keeps-every-rule-and-splits-the-models", test_table);
    g_test_add_func("/rules/a-step-is-in-deviations", test_step);
    g_test_add_func("/rules/verify-notices-a-broken-rule", test_tampering);
    g_test_add_func("/rules/real-pdf-rows-keep-the-papers-rules", test_pdf);
    g_test_add_func("/rules/an-app-only-gains-features-of-its-manifest", test_lists);
    g_test_add_func("/rules/drebins-real-apps-are-read-whole", test_drebin);
    g_test_add_func("/rules/what-does-not-fit-features-is-refused", test_misfits);
    return g_test_run();
}
