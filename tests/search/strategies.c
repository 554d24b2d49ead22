/* `cover` and `variety`, and what holds for every strategy. */
#include "findings/replay.h"
#include "support/runs.h"
#include "support/tables.h"

static double count_covered(const cJSON *totals)
{
    double covered = 0;
    for (const cJSON *model = dv_test_at(totals, "coverage")->child; model; model = model->next)
        covered += dv_test_number(model, "covered");
    return covered;
}

static void test_cover(gconstpointer criterion)
{
    dv_test_write_trained("small", "14", 200);
    const char *line = dv_test_format("run small --first 2 --constraint free --max-l2 3 --criterion %s",
                                      (const char *)criterion);
    const cJSON *covering = dv_test_json("%s --strategy cover --passes 80 --out cover", line);
    const cJSON *climbing = dv_test_json("%s --cycles 5 --lambda2 1 --out ascent", line);
    g_assert_cmpfloat(count_covered(covering), >, count_covered(climbing));
    g_assert_cmpfloat(dv_test_number(covering, "found"), >, 2);
    g_assert_cmpint(dv_test_cli("verify cover").status, ==, 0);

    double added = 0;
    for (const cJSON *line_of = dv_test_read_lines("cover/findings.jsonl")->child; line_of;
         line_of = line_of->next) {
        g_assert_cmpfloat(dv_test_number(line_of, "new_neurons"), >, 0);
        g_assert_cmpfloat(dv_test_number(line_of, "distances.l2"), <=, 3);
        added += dv_test_number(line_of, "new_neurons");
    }
    g_assert_cmpfloat(added, ==, count_covered(covering));
}

static void test_variety(void)
{
    /* The test digits 2 and 5 are both ones, so the second may add only what the first has missed. */
    const cJSON *totals = dv_test_json(
        "run digits --strategy variety --constraint free --from-class 1 --first 2 --passes 300 --out run");
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *finding = dv_test_read_lines("run/findings.jsonl")->child; finding;
         finding = finding->next) {
        const int dissenter = (int)dv_test_number(finding, "dissenter");
        const double says = dv_test_number(finding, dv_test_format("classes.%d", dissenter));
        g_assert_true(g_hash_table_add(kinds, (gpointer)dv_test_format("%d %g", dissenter, says)));
    }
    g_assert_cmpuint(g_hash_table_size(kinds), >=, 22); /* Of 27 */
    g_assert_cmpfloat(dv_test_number(totals, "kinds"), ==, g_hash_table_size(kinds));
    g_assert_cmpfloat(dv_test_number(totals, "seeds"), ==, 2);
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
}

/* Where several models are at fault, the one that was pushed gets the blame. */
static void test_one_input(void)
{
    int count = 0;
    for (const char *const *flags =
             DV_NAMES("--oracle label --constraint free", "--oracle seed --stop any --constraint light");
         *flags; flags++) {
        dv_test_json("run digits --strategy variety --first 2 --passes 300 %s --out %d", *flags, ++count);
        g_assert_cmpfloat(dv_test_number(dv_test_json("verify %d", count), "confirmed"), >, 0);
    }
}

static void test_default_budget(void)
{
    const DvTestCall call = dv_test_cli("run pdf --strategy variety --first 1 --out run");
    dv_test_assert_contains(dv_test_format("%s%s", call.out, call.err),
                            "1000 passes, within an L2 distance of 5.1");
}

static void test_passes(void)
{
    const DvTestSuite on = dv_test_open("digits");
    for (const char *const *words = DV_NAMES("step=0.5", "preset=confident step=0.5", "strategy=nearest",
                                             "strategy=nearest margin=1", "strategy=nearest constraint=light",
                                             "strategy=cover", "strategy=variety");
         *words; words++) {
        for (int passes = 13; passes < 40; passes += 13) {
            const DvTotals totals =
                dv_test_campaign(on, dv_test_format("%s passes=%d", *words, passes), 1).totals;
            g_assert_cmpint(totals.half_passes, <=, 2 * passes);
            g_assert_cmpint(totals.half_passes, >, passes / 2);
        }
    }

    /* A look at the seed and two steps are three forward passes and two backward, of three models. */
    const cJSON *totals =
        dv_test_json("run digits --first 1 --score logit --step 0.5 --max-steps 2 --out run");
    g_assert_cmpfloat(dv_test_number(totals, "passes"), ==, 7.5);
}

static void assert_replays(const char *run)
{
    g_autoptr(DvCatalog) catalog = dv_catalog_open(dv_test_path(run), NULL, NULL);
    g_autoptr(DvExplorer) explorer = dv_replay_open(catalog->run, NULL, NULL, DV_DEVICE_CPU, NULL, NULL);
    g_autoptr(DvCoverage) nothing = dv_coverage_new(dv_explorer_get_suite(explorer));
    for (guint third = 0; third < 3; third++) {
        bool exact = false;
        const DvFinding *finding = catalog->findings->pdata[third * (catalog->findings->len - 1) / 2];
        g_autoptr(GPtrArray) frames =
            dv_replay_finding(explorer, catalog->run, finding, nothing, &exact, NULL);
        g_assert_true(frames && exact);
    }
}

static void test_repeats(gconstpointer flags)
{
    dv_test_write_values();
    const char *line = dv_test_format("run %s --first 4 --round-size 2", (const char *)flags);
    g_assert_cmpfloat(dv_test_number(dv_test_json("%s --threads 1 --batch 1 --out a", line), "found"), >=, 2);
    dv_test_json("%s --threads 2 --out b", line);
    dv_test_assert_same_run("a", "b");
    assert_replays("a");

    /* Where a seed gives several findings, this cuts between two of them. */
    dv_test_shell("sed -i '2,$d' b/findings.jsonl && : >b/other-seeds.jsonl");
    dv_test_json("run --resume b");
    dv_test_assert_same_run("a", "b");

    const double found = dv_test_number(dv_test_json("%s --shard 0/2 --out c", line), "found") +
                         dv_test_number(dv_test_json("%s --shard 1/2 --out d", line), "found");
    const cJSON *merged = dv_test_json("merge c d --out e");
    g_assert_cmpfloat(dv_test_number(merged, "found"), ==, found);
    g_assert_cmpfloat(dv_test_number(merged, "seeds"), ==,
                      dv_test_number(dv_test_read_json("a/run.json"), "totals.seeds"));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify e"), "confirmed"), ==, found);
}

static void test_gate(void)
{
    const cJSON *totals = dv_test_json(
        "run digits --strategy variety --constraint free --passes 60 --first 2 --within 3 --out run");
    g_assert_cmpfloat(dv_test_number(totals, "found"), >, 2);
    g_assert_cmpfloat(dv_test_number(totals, "gate.broken"), ==, 2);
}

static void test_max_findings(void)
{
    const cJSON *totals = dv_test_json(
        "run digits --strategy variety --constraint free --passes 90 --max-findings 3 --out run");
    g_assert_cmpfloat(dv_test_number(totals, "found"), ==, 3);
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (const char *const *criterion = dv_criterion_names; *criterion; criterion++) {
        g_autofree char *name =
            g_strdup_printf("/cover/beats-the-ascent-on-%s-and-each-finding-adds", *criterion);
        g_test_add_data_func(name, *criterion, test_cover);
    }
    g_test_add_func("/variety/finds-most-kinds-and-none-twice", test_variety);
    g_test_add_func("/variety/never-counts-one-input-as-two-kinds", test_one_input);
    g_test_add_func("/strategies/say-which-budget-they-took", test_default_budget);
    g_test_add_func("/strategies/keep-to-their-passes", test_passes);
    static const char *const campaigns[][2] = {
        {"nearest-on-digits", "digits --strategy nearest --passes 30"},
        {"nearest-on-lists", "android --strategy nearest --passes 100"},
        {"cover-on-digits", "digits --strategy cover --constraint free --passes 75"},
        {"cover-on-rows", "pdf --strategy cover --passes 90 --oracle label"},
        {"variety-on-digits", "digits --strategy variety --constraint warp --passes 75"},
        {"variety-on-values", "values --strategy variety --passes 90"},
        {"warp", "digits --constraint warp"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(campaigns); i++) {
        g_autofree char *name =
            g_strdup_printf("/strategies/%s-repeats-replays-resumes-and-shards", campaigns[i][0]);
        g_test_add_data_func(name, campaigns[i][1], test_repeats);
    }
    g_test_add_func("/strategies/the-gate-counts-a-seed-once", test_gate);
    g_test_add_func("/strategies/max-findings-holds-within-a-seed", test_max_findings);
    return g_test_run();
}
