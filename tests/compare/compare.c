/* `compare`, on copies whose faults are planted. tests/bench/compare.py runs it on ONNX Runtime's copies. */
#include "campaign/estimate.h"
#include "graph/twin.h"
#include "support/copies.h"
#include "support/sketch.h"
#include "support/tables.h"

static const cJSON *judge(const char *arguments, const char *verdict)
{
    const DvTestCall call = dv_test_cli("%s --json", arguments);
    g_assert_cmpstr(call.out, !=, "");
    const cJSON *json = dv_test_parse(call.out);
    g_assert_cmpstr(dv_test_at(json, "verdict")->valuestring, ==, verdict);
    g_assert_cmpint(call.status, ==, !g_str_equal(verdict, "pass"));
    return json;
}

static const cJSON *compare(const char *candidate, int seeds, const char *flags, const char *verdict)
{
    return judge(dv_test_format("%s %s", dv_test_compare(candidate, seeds), flags), verdict);
}

static const char *get_text(const cJSON *json, const char *path)
{
    return dv_test_at(json, path)->valuestring;
}

static void test_faithful(void)
{
    const cJSON *exact =
        compare(dv_test_write_copy("copy.onnx", DV_TEST_EXACT, true), 30, "--out exact", "pass");
    g_assert_cmpfloat(dv_test_number(exact, "agreement"), ==, 1);
    g_assert_cmpfloat(dv_test_number(exact, "found"), ==, 0);
    g_assert_true(cJSON_IsNull(dv_test_at(exact, "first_departure")));
    dv_test_assert_contains(get_text(exact, "reasons.3"), "does not prove");
    const cJSON *half = compare("--twin float16", 30, "--out half", "pass");
    g_assert_true(cJSON_IsNull(dv_test_at(half, "first_departure")));
    g_assert_cmpfloat(dv_test_number(half, "layers.0.on_seeds"), >, 1e-5);
}

/* LeNet-5 has the first 60 digits right. */
static void test_swapped(void)
{
    const char *copy = dv_test_write_copy("<b>.onnx", DV_TEST_SWAPPED, true);
    const cJSON *json = compare(copy, 60, "--out out", "fail");
    int swapped = 0;
    const DvSeeds *seeds = dv_test_open("digits").seeds;
    for (int i = 0; i < 60; i++)
        swapped += dv_seeds_get_answer(seeds, i) == 3 || dv_seeds_get_answer(seeds, i) == 5;
    g_assert_cmpfloat_with_epsilon(dv_test_number(json, "agreement"), 1 - swapped / 60.0, 1e-9);
    g_assert_cmpfloat(dv_test_number(json, "accuracy.reference"), ==, 1);
    g_assert_cmpfloat_with_epsilon(dv_test_number(json, "accuracy.p_lower"), pow(0.5, swapped), 1e-9);
    g_assert_cmpfloat(dv_test_number(json, "accuracy.by_class.3.candidate"), ==, 0);
    g_assert_cmpfloat(dv_test_number(json, "accuracy.by_class.4.candidate"), ==, 1);
    g_assert_cmpstr(get_text(json, "first_departure"), ==, "logits");
    dv_test_assert_contains(get_text(json, "reasons.0"), "significantly lower");

    const char *report = dv_test_read(dv_test_path("out/report.html"));
    for (const char *const *part = DV_NAMES("<h1>Fail: &lt;b&gt;", "already disagree", "<img",
                                            "Unchanged seeds", "Layer by layer", "<h2>Settings");
         *part; part++) {
        dv_test_assert_contains(report, *part);
        report = strstr(report, *part);
    }

    /* Seeds of another class show nothing by themselves. */
    const cJSON *eights = compare(copy, 400, "--from-class 8 --first 12 --min-seeds 10 --out eights", "fail");
    g_assert_cmpfloat(dv_test_number(eights, "agreement"), ==, 1);
}

static void test_noisy(void)
{
    const cJSON *json =
        compare(dv_test_write_copy("copy.onnx", DV_TEST_NOISY, false), 30, "--out out", "fail");
    g_assert_cmpfloat(dv_test_number(json, "agreement"), ==, 1);
    g_assert_cmpstr(get_text(json, "first_departure"), ==, "dense1");
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(json, "layers")), ==, 8);
    g_assert_cmpfloat(dv_test_number(json, "layers.3.on_findings"), ==, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify out"), "confirmed"), ==,
                      dv_test_number(json, "found"));
    int deep = 0;
    for (const cJSON *line = dv_test_read_lines("out/findings.jsonl")->child; line; line = line->next) {
        g_assert_cmpfloat(dv_test_number(line, "passes"), <=, 60);
        g_assert_cmpfloat(dv_test_number(line, "distances.l2"), <=, 2 * dv_test_number(line, "boundaries.0"));
        deep += MIN(dv_test_number(line, "margins.0"), dv_test_number(line, "margins.1")) >= 1;
    }
    g_assert_cmpfloat(dv_test_number(json, "deep"), ==, deep);

    judge("compare --resume out --max-deep 1", "pass");
    judge("compare --resume out --depth 50", "pass");
    judge("compare --resume out --depth 50 --min-seeds 31", "inconclusive");
    judge("compare --resume out --depth 50 --sure-margin 500", "inconclusive");
    dv_test_edit(dv_test_path("out/findings.jsonl"), "\"depth\":", "\"depth\":1");
    dv_test_assert_contains(dv_test_cli("verify out").err, "Its depth is");
}

/* The reference's margin is 4 − x, and the candidate's 4 − x − y/2. From (0, 0) the reference's boundary is 4
 * away. The leads are level where x = 4 − y/4, and are y/4 there. */
static void test_known_depth(void)
{
    dv_test_write_linear("a.onnx", 2, 2, (const float[]){0, 0, 4, 1, 0, 0});
    dv_test_write_linear("b.onnx", 2, 2, (const float[]){0, 0, 4, 1, 0.5F, 0});
    dv_test_write_json("rows.csv", "x,y\n0,0\n");
    dv_test_write_json(
        "suite.json",
        "{'format': 1, 'input': {'type': 'features', 'features': ['x', 'y']}, 'seeds': 'rows.csv',"
        " 'models': [{'file': 'a.onnx'}, {'file': 'b.onnx'}]}");
    dv_test_json("run suite.json --strategy deepest --out out");
    const cJSON *line = dv_test_read_lines("out/findings.jsonl")->child;
    /* The root of (4 − y/4)² + y² = 8². */
    const double y = (2 + sqrt(4 + 4 * 17.0 / 16 * 48)) / (2 * 17.0 / 16);
    g_assert_cmpfloat_with_epsilon(dv_test_number(line, "boundaries.0"), 4, 0.05);
    g_assert_cmpfloat_with_epsilon(dv_test_number(line, "boundaries.1"), 4 / hypot(1, 0.5), 0.05);
    g_assert_cmpfloat_with_epsilon(dv_test_number(line, "depth"), y / 4, 0.05 * y / 4);
    g_assert_cmpfloat(dv_test_number(line, "passes"), <=, 500);
}

static void test_other_models(void)
{
    const cJSON *json = compare(dv_test_source("models/digits/lenet1.onnx"), 30, "--out out", "fail");
    g_assert_cmpstr(get_text(json, "more_fragile"), ==, "candidate");
    g_assert_true(cJSON_IsNull(dv_test_at(json, "first_departure")));
    dv_test_assert_contains(dv_test_cli("compare --resume out").out, "No layer of one model matches");
}

static void test_few_and_broken(void)
{
    dv_test_assert_contains(get_text(compare("--twin float16", 29, "--out few", "inconclusive"), "reasons.0"),
                            "Only 29");
    const cJSON *json =
        compare(dv_test_write_copy("huge.onnx", DV_TEST_OVERFLOWING, true), 5, "--out huge", "fail");
    dv_test_assert_contains(get_text(json, "reasons.0"), "huge gives NaN or infinity on or near 5");
}

static void test_repeats(void)
{
    const char *copy = dv_test_write_copy("copy.onnx", DV_TEST_NOISY, true);
    const cJSON *whole = compare(copy, 8, "--min-seeds 8 --threads 1 --out whole", "fail");
    const char *findings = dv_test_read(dv_test_path("whole/findings.jsonl"));
    compare(copy, 8, "--min-seeds 8 --threads 3 --out cut", "fail");
    g_assert_cmpstr(dv_test_read(dv_test_path("cut/findings.jsonl")), ==, findings);
    dv_test_write_bytes("cut/findings.jsonl", (const guint8 *)findings, strlen(findings) / 2);
    g_assert_cmpint(dv_test_shell("mv cut moved").status, ==, 0);
    compare(copy, 8, "--min-seeds 8 --resume moved", "fail");
    g_assert_cmpstr(dv_test_read(dv_test_path("moved/findings.jsonl")), ==, findings);
    dv_test_assert_bad(dv_test_format("%s --resume moved", dv_test_compare("other.onnx", 8)),
                       "began with another file");

    for (int shard = 0; shard < 2; shard++)
        compare(copy, 8, dv_test_format("--max-deep 1 --min-seeds 2 --shard %d/2 --out %d", shard, shard),
                "inconclusive");
    dv_test_json("merge 0 1 --out merged");
    const cJSON *merged = judge("compare --resume merged --min-seeds 8", "fail");
    for (const char *const *key = DV_NAMES("reasons", "median_depth", "layers", "accuracy"); *key; key++)
        g_assert_true(cJSON_Compare(dv_test_at(merged, *key), dv_test_at(whole, *key), true));
}

static void test_refusals(void)
{
    static const char *const refused[][2] = {
        {"--strategy nearest", "needs the strategy"},
        {"--margin 1", "leave out “margin”"},
        {"--cycles 2", "each seed once"},
        {"--passes 19", "at least 20"},
        {"--constraint light", "cannot be deepened"},
        {"--task regress", "each give one class"},
        {"third.onnx", "Give two models"},
    };
    const char *copy = dv_test_write_copy("copy.onnx", DV_TEST_EXACT, true);
    for (gsize i = 0; i < G_N_ELEMENTS(refused); i++) {
        dv_test_assert_bad(dv_test_format("%s %s --out out", dv_test_compare(copy, 3), refused[i][0]),
                           refused[i][1]);
        g_assert_false(dv_test_exists("out"));
    }
    dv_test_assert_bad("compare copy.onnx copy.onnx --out out", "--seeds");
    dv_test_write_json("out/suite.json", "mine");
    dv_test_assert_bad(dv_test_format("%s --out out", dv_test_compare(copy, 3)), "new or empty folder");
    g_assert_cmpstr(dv_test_read(dv_test_path("out/suite.json")), ==, "mine");
    dv_test_json("run digits --first 1 --out run");
    dv_test_assert_bad("compare --resume run", "needs the strategy");
}

static void test_sign_test(void)
{
    g_assert_cmpfloat_with_epsilon(dv_estimate_sign_test(8, 10), (45 + 10 + 1) / 1024.0, 1e-12);
    g_assert_cmpfloat_with_epsilon(dv_estimate_sign_test(0, 0), 1, 1e-12);
    g_assert_cmpfloat_with_epsilon(dv_estimate_sign_test(5001, 10001), 0.5, 1e-9);
}

/* Its second channel is a thousandth of its first. */
static void test_per_channel(void)
{
    const char *model =
        dv_test_write_linear("uneven.onnx", 2, 2, (const float[]){127, 50.4F, 0, 0.127F, 0.0504F, 0});
    for (const char *const *kind = DV_NAMES("int8", "int8-per-channel"); *kind; kind++) {
        dv_test_json("twin %s --kind %s --out %s.onnx", model, *kind, *kind);
        const DvGraph *graph = dv_test_load_graph(dv_test_path(dv_test_format("%s.onnx", *kind)));
        const float *values = dv_test_evaluate(graph, graph->output, (const float[]){0, 1}, NULL);
        g_assert_cmpfloat(values[0], ==, 50);
        g_assert_cmpfloat_with_epsilon(values[1], g_str_equal(*kind, "int8") ? 0 : 0.05, 1e-7);
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/compare/an exact copy and a float16 copy pass", test_faithful);
    g_test_add_func("/compare/swapped classes fail, even on seeds of neither", test_swapped);
    g_test_add_func("/compare/noise that no seed shows fails, and its layer is found without names",
                    test_noisy);
    g_test_add_func("/compare/the deepest split of two linear models is the one that geometry gives",
                    test_known_depth);
    g_test_add_func("/compare/another architecture matches in no layer, and is the more fragile",
                    test_other_models);
    g_test_add_func("/compare/few seeds are inconclusive, unless an answer is not finite",
                    test_few_and_broken);
    g_test_add_func("/compare/threads, a resume after a move, and shards change nothing", test_repeats);
    g_test_add_func("/compare/what it cannot do is refused, and leaves nothing behind", test_refusals);
    g_test_add_func("/compare/the sign test is the tail of the binomial", test_sign_test);
    g_test_add_func("/compare/a twin per channel keeps a small channel that one per layer loses",
                    test_per_channel);
    return g_test_run();
}
