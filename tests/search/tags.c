/* Tags, on the three models of dv_test_write_pets(). */
#include "support/runs.h"
#include "support/tables.h"

#include <math.h>

#include "draw/matrix.h"
#include "draw/narration.h"

enum {
    CAT,
    DOG,
    SKY,
};

static const cJSON *run(const char *name, const char *settings)
{
    dv_test_json("run pets --out %s %s", name, settings);
    g_assert_cmpint(dv_test_cli("verify %s", name).status, ==, 0);
    return dv_test_read_lines(dv_test_format("%s/findings.jsonl", name));
}

typedef struct {
    double x, y;
} Point;

static Point read_point(const char *run_name, const cJSON *finding)
{
    const char *file = dv_test_format("%s/%s", run_name, dv_test_at(finding, "file")->valuestring);
    char *rest = NULL;
    const double x = g_ascii_strtod(strchr(dv_test_read(dv_test_path(file)), '\n') + 1, &rest);
    return (Point){x, g_ascii_strtod(rest + 1, NULL)};
}

static void assert_json(const cJSON *json, const char *path, const char *expected)
{
    g_autofree char *text = cJSON_PrintUnformatted(dv_test_at(json, path));
    g_assert_cmpstr(text, ==, expected);
}

static void test_predict(void)
{
    dv_test_write_pets();
    const cJSON *results = dv_test_at(dv_test_json("predict pets pets/rows.csv"), "results");
    assert_json(results, "1.agree", "true");
    assert_json(results, "2.agree", "false");
    for (int k = 0; k < 3; k++)
        g_assert_cmpfloat_with_epsilon(dv_test_number(results, dv_test_format("2.models.%d.logits.0", k)),
                                       k == 0 ? 1 : -1, 1e-5);
    assert_json(results, "2.models.0.tags.0.tag_name", "\"cat\"");
    g_assert_cmpfloat_with_epsilon(dv_test_number(results, "2.models.0.tags.0.probability"), 0.7310586, 1e-6);
    assert_json(results, "2.models.1.tags.0.tag_name", "\"sky\"");
    dv_test_assert_contains(dv_test_cli("predict pets pets/rows.csv").out, "b  no cat (0.731), sky (1.000)");
}

static void test_finding(void)
{
    dv_test_write_pets();
    const cJSON *findings = run("run", "--step 0.3");
    g_assert_cmpint(cJSON_GetArraySize(findings), ==, 2);
    assert_json(dv_test_read_lines("run/other-seeds.jsonl"), "0.outcome", "\"already_disagreed\"");

    const Point first = read_point("run", findings->child);
    g_assert_true(first.x > 1 && first.x < 3 && first.y < 4);
    assert_json(findings, "0.tag", "0");
    assert_json(findings, "0.dissenter", "0");
    assert_json(findings, "0.seed_tags", "[2]");
    assert_json(findings, "0.tags", "[[0,2],[2],[2]]");
    g_assert_cmpfloat_with_epsilon(dv_test_number(findings, "0.margins.1"), 3 - first.x, 1e-5);

    const Point second = read_point("run", findings->child->next);
    g_assert_true(second.x < 1 && second.y > 4 && second.y < 8);
    assert_json(findings, "1.tag", "1");
    assert_json(findings, "1.seed_tags", "[1,2]");
    assert_json(findings, "1.tags", "[[1,2],[2],[2]]");
}

/* No x is 1.5 from both 1 and 3, so the search has to leave the nearer tag for the other. */
static void test_margin(void)
{
    dv_test_write_pets();
    for (const char *const *how = DV_NAMES("ascent --step 0.2", "nearest --passes 600"); *how; how++) {
        const char *name = dv_test_format("%.3s", *how);
        const cJSON *findings = run(name, dv_test_format("--first 2 --margin 1.5 --strategy %s", *how));
        g_assert_cmpint(cJSON_GetArraySize(findings), ==, 2);
        for (const cJSON *finding = findings->child; finding; finding = finding->next) {
            g_assert_cmpfloat(dv_test_number(finding, "tag"), ==, DOG);
            g_assert_cmpfloat_with_epsilon(read_point(name, finding).y, 6, 0.5);
        }
    }
}

static void test_nearest(void)
{
    dv_test_write_pets();
    const cJSON *findings = run("run", "--strategy nearest");
    for (int i = 0; i < 2; i++) {
        const double distance = dv_test_number(findings, dv_test_format("%d.distances.l2", i));
        g_assert_true(distance > 1 && distance < 1.02);
    }
    /* The answer 3 is "dog". */
    const Point steered = read_point("dog", run("dog", "--strategy nearest --first 1 --to-class 3")->child);
    g_assert_true(steered.x == 0 && steered.y > 4 && steered.y < 4.05);
}

/* Only a can stand alone, and the first seed has two tags for it to add. */
static void test_variety(void)
{
    dv_test_write_pets();
    const cJSON *findings = run("run", "--strategy variety --first 1 --max-l2 6");
    g_assert_cmpint(cJSON_GetArraySize(findings), ==, 2);
    assert_json(findings, "0.classes", "[1,0,0]");
    assert_json(findings, "1.classes", "[3,2,2]");
}

static void test_searches(void)
{
    static const char *const ways[] = {"--preset paper --step 0.3",
                                       "--preset released --step 0.3",
                                       "--preset confident --step 0.3 --margin 0.5",
                                       "--baseline fgsm --step 0.3",
                                       "--stop target --target 0 --step 0.3",
                                       "--strategy cover --max-l2 3"};
    dv_test_write_pets();
    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        const char *name = dv_test_format("run-%zu", i);
        const cJSON *findings = run(name, dv_test_format("--first 2 %s", ways[i]));
        g_assert_nonnull(findings->child);
        for (const cJSON *finding = findings->child; finding; finding = finding->next) {
            const Point at = read_point(name, finding);
            g_assert_true(dv_test_number(finding, "tag") == CAT ? at.x > 1 && at.x < 3
                                                                : at.y > 4 && at.y < 8);
        }
    }
}

static void test_oracles(void)
{
    dv_test_write_pets();
    const cJSON *findings = run("run", "--oracle seed --step 0.3 --first 1");
    g_assert_cmpfloat(read_point("run", findings->child).x, >, 3);
    assert_json(findings, "0.tags", "[[0,2],[0,2],[0,2]]");
    dv_test_assert_bad("run pets --out other --oracle label", "with the oracle “seed”");
    dv_test_assert_bad("run pets --out other --from-class 1", "Leave out “from-class”");
}

static void test_campaigns(void)
{
    dv_test_write_pets();
    GString *rows = g_string_new("x0,x1\n");
    for (int i = 0; i < 12; i++)
        g_string_append_printf(rows, "%g,%g\n", i % 2 ? 3.5 + i : 0.5 - i, i % 3 ? 3.0 - i : 8.5 + i);
    g_autofree char *text = g_string_free(rows, FALSE);
    dv_test_write_json("pets/rows.csv", text);
    for (const char *const *strategy = DV_NAMES("ascent", "nearest", "variety"); *strategy; strategy++) {
        const char *one = dv_test_format("%s-one", *strategy);
        const char *many = dv_test_format("%s-many", *strategy);
        const char *settings = dv_test_format("--strategy %s --max-l2 9", *strategy);
        g_assert_nonnull(run(one, dv_test_format("%s --threads 1", settings))->child);
        run(many, dv_test_format("%s --threads 3 --batch 2", settings));
        dv_test_assert_same_run(one, many);

        g_assert_cmpint(dv_test_shell("sed -i '$d' %s/findings.jsonl", many).status, ==, 0);
        dv_test_json("run --resume %s", many);
        dv_test_assert_same_run(one, many);
        const char *id =
            dv_test_at(dv_test_read_lines(dv_test_format("%s/findings.jsonl", one)), "1.id")->valuestring;
        dv_test_json("export %s --id %s --figure confidence --out %s.svg", one, id, one);
    }
    dv_test_json("run pets --out even --step 0.5 --shard 0/2");
    dv_test_json("run pets --out odd --step 0.5 --shard 1/2");
    dv_test_json("merge even odd --out both");
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify both"), "confirmed"), ==, 12);
}

static void test_verify(void)
{
    dv_test_write_pets();
    static const char *const edits[][3] = {
        {"\"tags\":[[0,2],[2]", "\"tags\":[[0,2],[1,2]", "In the tag “=<dog>”, b does not answer it as"},
        {"\"seed_tags\":[2]", "\"seed_tags\":[]", "In the tag “sky”, a does not answer its seed as"},
        {"\"seed_tags\":[2]", "\"seed_tags\":[3]", "must list tags from 0 to 2"},
        {"\"tag\":0", "\"tag\":1", "The models agree on it"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(edits); i++) {
        run(dv_test_format("run-%zu", i), "--first 1 --step 0.3");
        dv_test_edit(dv_test_path(dv_test_format("run-%zu/findings.jsonl", i)), edits[i][0], edits[i][1]);
        const DvTestCall call = dv_test_cli("verify run-%zu", i);
        g_assert_cmpint(call.status, !=, 0);
        dv_test_assert_contains(call.err, edits[i][2]);
    }

    /* New models mend it only if they agree in every tag, and on the seed's. */
    run("run", "--first 1 --step 0.3");
    dv_test_write_pet_model("a", 3, 8, DV_TEST_SIGMOIDS);
    g_assert_cmpint(dv_test_cli("verify run --suite pets --expect-mended").status, ==, 0);
    dv_test_write_pet_model("a", 3, -1, DV_TEST_SIGMOIDS);
    g_assert_cmpint(dv_test_cli("verify run --suite pets --expect-mended").status, !=, 0);
    for (const char *const *name = DV_NAMES("a", "b", "c"); *name; name++)
        dv_test_write_pet_model(*name, 0.5, 8, DV_TEST_SIGMOIDS);
    g_assert_cmpint(dv_test_cli("verify run --suite pets --expect-mended").status, !=, 0);
    dv_test_write_json("run/marks.json", "{'format': 1, 'marks': {'000000-0': {'verdict': 1}}}");
    g_assert_cmpint(dv_test_cli("verify run --suite pets --expect-mended").status, ==, 0);
}

static void test_exports(void)
{
    dv_test_write_pets();
    run("run", "--step 0.3");
    dv_test_write_json("run/marks.json", "{'format': 1, 'marks': {'000000-0': {'verdict': 1}}}");
    dv_test_json("export run --format csv --out all.csv");
    const char *csv = dv_test_read(dv_test_path("all.csv"));
    dv_test_assert_contains(csv, ",tag,tag_name,others_say,dissenter_says,tags_0,tags_1,tags_2,");
    dv_test_assert_contains(csv, ",cat|sky,verdict,0,a,0,cat,0,1,cat|sky,sky,sky,");
    dv_test_assert_contains(csv, ",\"'=<dog>|sky\",seed_tags,0,a,1,\"'=<dog>\",0,1,\"'=<dog>|sky\",sky,sky,");
    dv_test_json("export run --format csv --tag cat --out cats.csv");
    g_assert_null(strstr(dv_test_read(dv_test_path("cats.csv")), "dog"));
    dv_test_assert_bad("export run --format csv --tag cow --out cows.csv", "no tag “cow”");

    dv_test_json("export run --format images --out set");
    const char *table = dv_test_read(dv_test_path("set/inputs.csv"));
    dv_test_assert_contains(table, "x0,x1,cat,\"'=<dog>\",sky\r\n");
    dv_test_assert_contains(table, ",1,0,1\r\n-5,");
    g_assert_true(g_str_has_suffix(table, ",0,1,1\r\n"));

    static const gint64 labels[] = {1, 0, 1, 0, 1, 1};
    static const gint64 tags[] = {1, 0, 1, 0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1, 0, 0, 1};
    dv_test_json("export run --format npy --out arrays");
    gsize size = 0;
    const char *bytes = g_bytes_get_data(dv_test_read_bytes(dv_test_path("arrays/labels.npy")), &size);
    g_assert_cmpmem(bytes + size - sizeof labels, sizeof labels, labels, sizeof labels);
    bytes = g_bytes_get_data(dv_test_read_bytes(dv_test_path("arrays/tags.npy")), &size);
    g_assert_cmpmem(bytes + size - sizeof tags, sizeof tags, tags, sizeof tags);
    dv_test_assert_contains(bytes + 10, "(2, 3, 3");

    dv_test_json("export run --format html --out report.html");
    const char *page = dv_test_read(dv_test_path("report.html"));
    dv_test_assert_contains(page, "a gives the tag cat; the others do not");
    dv_test_assert_contains(page, "a: =&lt;dog&gt;, sky");
    g_assert_null(strstr(page, "<dog>"));
}

static void test_matrix(void)
{
    dv_test_write_pets();
    run("run", "--step 0.3");
    g_autoptr(DvCatalog) catalog = dv_catalog_open(dv_test_path("run"), NULL, NULL);
    g_autoptr(DvMarks) marks = dv_marks_new();
    g_autoptr(DvSelection) all = dv_query_run(&DV_QUERY_ALL, catalog, marks);
    static const int counts[3][2] = {{0, 1}, {0, 1}, {0, 0}};
    g_assert_cmpint(all->matrix.side, ==, 3);
    for (int tag = CAT; tag <= SKY; tag++)
        g_assert_cmpmem(all->matrix.counts[tag], sizeof counts[tag], counts[tag], sizeof counts[tag]);

    DvPair pair = dv_matrix_step(&all->matrix, (DvPair){DV_UNSET, DV_UNSET}, 1, 0);
    pair = dv_matrix_step(&all->matrix, pair, 1, 1);
    g_assert_true(pair.others_say == 2 && pair.dissenter_says == 3);
    g_assert_cmpint(dv_matrix_count(&all->matrix, pair), ==, 1);
    g_assert_true(dv_finding_takes_verdict(dv_selection_get(all, 1), 2));
    g_assert_false(dv_finding_takes_verdict(dv_selection_get(all, 1), 1));
}

static void test_headlines(void)
{
    dv_test_write_pets();
    g_autoptr(DvExplorer) explorer =
        dv_explorer_open(dv_test_path("pets"), &(DvSource){0}, DV_DEVICE_CPU, NULL, NULL);
    DvStepParams params = {.settings =
                               dv_test_settings(dv_explorer_get_suite(explorer), "target=1 step=0.1")};
    dv_step_params_unpin(&params);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(dv_explorer_get_suite(explorer));
    g_autoptr(DvFrame) frame = dv_explorer_begin(explorer, 1, 0, &params, coverage, NULL);
    g_auto(DvNarration) first = dv_narrate(frame, NULL);
    g_assert_cmpstr(first.headline, ==, "All three models say =<dog>, sky");
    while (dv_frame_can_step(frame, &params)) {
        g_autoptr(DvFrame) before = frame;
        frame = dv_explorer_step(explorer, before, &params, NULL);
        g_auto(DvNarration) told = dv_narrate(frame, before);
        if (frame->ascent->step == 1)
            g_assert_cmpstr(told.detail, ==, "Pushing b to drop the tag =<dog>.");
        if (!dv_frame_can_step(frame, &params))
            dv_test_assert_contains(told.headline, "a gives the tag =<dog>; the others do not");
    }
    g_assert_cmpint(frame->ascent->state, ==, DV_ASCENT_FOUND);
}

static void test_other_outputs(void)
{
    dv_test_write_pets();
    dv_test_write_pet_suite("classify");
    const DvTestCall call = dv_test_cli("predict pets pets/rows.csv");
    g_assert_cmpint(call.status, ==, 0);
    dv_test_assert_contains(call.err, "a.onnx ends in 3 sigmoids");
    dv_test_assert_contains(call.err, "c.onnx ends in 3 sigmoids");
    g_assert_null(strstr(call.err, "b.onnx"));

    dv_test_write_pet_suite("tags");
    dv_test_write_pet_model("b", 3, 8, "y = Softmax z");
    dv_test_assert_bad("predict pets pets/rows.csv", "one choice among 3 classes");
    dv_test_write_pet_model("b", 3, 8, "y = Relu z");
    dv_test_assert_bad("predict pets pets/rows.csv", "never negative");
}

static void test_assistant(void)
{
    dv_test_write_pets();
    dv_test_write_pet_model("soft", 3, 8, "y = Softmax z");
    static const char *const cases[][2] = {{"pets/b.onnx pets/a.onnx", "\"tags\""},
                                           {"pets/b.onnx pets/b.onnx", "\"classify\""},
                                           {"pets/b.onnx pets/b.onnx --task tags", "\"tags\""},
                                           {"pets/a.onnx pets/soft.onnx", "\"classify\""}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        dv_test_json("suite %s --seeds pets/rows.csv --out made-%zu.json", cases[i][0], i);
        assert_json(dv_test_read_json(dv_test_format("made-%zu.json", i)), "task", cases[i][1]);
    }
}

static void test_training(void)
{
    dv_test_write_pets();
    run("run", "--step 0.3");
    dv_test_assert_bad("retrain run --out better", "cannot be retrained");
    dv_test_assert_bad("pollution pets", "These models give tags");
    dv_test_assert_bad("coverage pets --shared-classes cat,sky", "no one class");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/tags/sigmoids-logits-and-probabilities-are-read-alike", test_predict);
    g_test_add_func("/tags/a-finding-differs-in-a-tag", test_finding);
    g_test_add_func("/tags/a-margin-holds-for-every-model-in-the-findings-tag", test_margin);
    g_test_add_func("/tags/nearest-lands-on-the-nearest-boundary", test_nearest);
    g_test_add_func("/tags/variety-finds-each-tag-that-can-differ", test_variety);
    g_test_add_func("/tags/every-way-of-searching-ends-where-the-models-differ", test_searches);
    g_test_add_func("/tags/the-seed-is-an-oracle-and-labels-are-refused", test_oracles);
    g_test_add_func("/tags/threads-resuming-replays-and-shards-change-nothing", test_campaigns);
    g_test_add_func("/tags/verify-notices-other-tags-and-mended-models", test_verify);
    g_test_add_func("/tags/exports-list-tags-and-keep-their-names-as-text", test_exports);
    g_test_add_func("/tags/the-matrix-has-a-row-for-each-tag", test_matrix);
    g_test_add_func("/tags/the-headline-names-the-tags", test_headlines);
    g_test_add_func("/tags/an-output-of-another-task-is-never-read-in-silence", test_other_outputs);
    g_test_add_func("/tags/the-assistant-knows-sigmoids", test_assistant);
    g_test_add_func("/tags/training-is-refused", test_training);
    return g_test_run();
}
