/* The gate and --expect-mended fail when they should, and a pass that shows nothing says so. */
#include "support/halves.h"

#define GATE "--fail-above 0.2 --within 1"

static void write_pair(float left, float right)
{
    dv_test_write_halves_suite("mine", dv_test_write_halves_model("even.onnx", 1, 1),
                               dv_test_write_halves_model("other.onnx", left, right));
}

/* `reasons` are those for which the gate fails, as JSON. */
static const cJSON *assert_gate(const char *command, const char *reasons)
{
    const DvTestCall call = dv_test_cli("%s --json", command);
    const cJSON *json = dv_test_parse(call.out);
    g_autofree char *given = dv_json_print(dv_test_at(json, "gate.reasons"), false);
    g_assert_cmpstr(g_strdelimit(g_strchomp(given), "\"", '\''), ==, reasons);
    g_assert_cmpint(call.status, ==, !g_str_equal(reasons, "[]"));
    g_assert_cmpint(cJSON_IsTrue(dv_test_at(json, "gate.passed")), ==, call.status == 0);
    return json;
}

static void test_always_left(void)
{
    dv_test_write_halves_suite("mine", dv_test_case_model("plain.onnx"),
                               dv_test_case_model("always-left.onnx"));
    const cJSON *json = assert_gate("run mine --out out " GATE, "['bad_seeds']");
    g_assert_cmpfloat(dv_test_number(json, "gate.already_disagreed"), ==, 7);
    g_assert_cmpfloat(dv_test_number(json, "gate.tried"), ==, 14);
    dv_test_assert_contains(dv_test_cli("run --resume out " GATE).err, "7 already disagreed");
    assert_gate("run --resume out --fail-above 0.5 --within 1", "[]");
    assert_gate("run mine --cycles 3 --out cycles --fail-above 0.49 --within 1", "['bad_seeds']");
}

static void test_not_finite(void)
{
    dv_test_write_halves_suite("mine", dv_test_case_model("plain.onnx"), dv_test_write_overflowing_model());
    const cJSON *json = assert_gate("run mine --max-steps 1 --step 1 --out out " GATE, "['bad_seeds']");
    g_assert_cmpfloat(dv_test_number(json, "gate.not_finite"), ==, 7);
    g_assert_cmpfloat(dv_test_number(json, "gate.seeds"), ==, 7);
    assert_gate("run mine --first 7 --out none --fail-above 1", "['no_seeds']");
}

static void assert_missing(const char *folders, const char *out, const char *missing)
{
    const cJSON *json = assert_gate(dv_test_format("merge %s --out %s --fail-above 1", folders, out),
                                    g_str_equal(missing, "[]") ? "[]" : "['missing_shards']");
    g_autofree char *listed = dv_json_print(dv_test_at(json, "missing_shards"), false);
    g_assert_cmpstr(g_strchomp(listed), ==, missing);
}

static void test_shards(void)
{
    write_pair(1, 2);
    for (int shard = 0; shard < 4; shard++)
        dv_test_json("run mine --shard %d/4 --out s%d", shard, shard);
    assert_missing("s0 s1 s2 s3", "all", "[]");
    assert_missing("s0 s2", "half", "[1,3]");
    assert_missing("half", "again", "[1,3]");
    assert_missing("half s3", "most", "[1]");
    assert_missing("s1 most", "whole", "[]");

    dv_test_json("run mine --shard 0/2 --out even");
    assert_missing("even s1", "mixed", "[3]");
    assert_missing("even s1 s3", "mixed-whole", "[]");
    assert_missing("even", "lone", "[1]");
    assert_missing("lone s1", "finer", "[3]");
    assert_missing("finer s3", "finer-whole", "[]");
    dv_test_json("run mine --shard 1/2 --out odd");
    assert_missing("half odd", "coarser", "[]");
    dv_test_shell("sed -i '/^\t\t\"shard_count\":.2$/s/shard_count/unknown/' lone/run.json");
    dv_test_assert_contains(dv_test_cli("merge lone odd --out old").err, "A merge of the first release");
    dv_test_json("run mine --shard 1/2 --first 4 --out few");
    assert_missing("even few", "unlike", "[1,0]");
}

static void test_cut_short(void)
{
    write_pair(1, 2);
    assert_gate("run mine --constraint free --max-findings 2 --out two --fail-above 1", "['incomplete']");
    assert_gate("merge two --out merged --fail-above 1", "['incomplete']");
    assert_gate("run mine --constraint free --max-findings 2 --first 2 --out both --fail-above 1", "[]");
    assert_gate("run mine --constraint free --max-findings 2 --out told --within 1", "[]");
    dv_test_json("export two --format run --id 000000-0 --out picked");
    const DvTestCall call = dv_test_cli("merge picked --out from-picked --fail-above 1");
    g_assert_cmpint(call.status, ==, 2);
    dv_test_assert_contains(call.err, "only some of a run's findings");
}

static void assert_warns(const char *part)
{
    const cJSON *warnings = dv_test_at(
        assert_gate("run mine --constraint free --out out --fail-above 0.2 --within 0.1", "[]"), "warnings");
    g_assert_cmpint(cJSON_GetArraySize(warnings), ==, part != NULL);
    if (part)
        dv_test_assert_contains(warnings->child->valuestring, part);
    g_assert_true(cJSON_Compare(
        dv_test_at(assert_gate("merge out --out merged --fail-above 0.2 --within 0.1", "[]"), "warnings"),
        warnings, true));
}

static void test_identical(void)
{
    write_pair(1, 1);
    assert_warns("the models are identical");
}

static void test_identical_answers(void)
{
    write_pair(1, 1.0000001F);
    assert_warns("the models are identical");
}

static void test_tiny(void)
{
    write_pair(1e-6F, 2e-6F);
    assert_warns("the logits of Second are tiny");
}

static void test_sound(void)
{
    write_pair(1, 2);
    assert_warns(NULL);
}

static const char *get_first_warning(const char *command)
{
    const cJSON *first = dv_test_at(assert_gate(command, "[]"), "warnings")->child;
    return first ? first->valuestring : "";
}

static void test_narrow_search(void)
{
    write_pair(1, 2);
    dv_test_assert_contains(get_first_warning("run mine --constraint free --max-l2 0.05 --out short " GATE),
                            "“max-l2” kept the search within 0.05");
    g_assert_cmpstr(get_first_warning("run mine --max-l2 0.1 --out far --fail-above 0.2 --within 0.1"), ==,
                    "");
    dv_test_assert_contains(
        get_first_warning(
            dv_test_format("run '%s' --first 1 --objective one --max-steps 2 --out boundary --fail-above 1",
                           dv_test_write_trained("trained", "14", 9))),
        "seeks boundary cases");
}

static void assert_not_mended(const char *folder, const char *reason)
{
    const DvTestCall call = dv_test_cli("verify %s --suite new --expect-mended", folder);
    g_assert_cmpint(call.status, ==, 1);
    dv_test_assert_contains(call.err, reason);
}

static void test_mended(void)
{
    write_pair(1, 2);
    dv_test_write_halves_suite("new", dv_test_path("even.onnx"), dv_test_path("even.onnx"));
    dv_test_json("run mine --constraint free --target 1 --first 6 --shard 0/2 --out out");
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify out --suite new --expect-mended"), "mended"), ==,
                      3);

    const DvTestCall same = dv_test_cli("verify out --expect-mended");
    g_assert_cmpint(same.status, ==, 1);
    dv_test_assert_contains(same.err, "the run's own models");

    dv_test_json("merge out --out half");
    assert_not_mended("half", "Shards are missing");
    dv_test_shell("cp -r out less && sed -i 1d less/findings.jsonl");
    assert_not_mended("less", "Lines are missing");
    dv_test_shell(
        "sed -i -e '/\"complete\"/s/true/false/' -e '/\"ended\"/s/\"seeds\"/\"stopped\"/' out/run.json");
    dv_test_json("verify out");
    assert_not_mended("out", "has not finished");
    dv_test_json("run new --out empty");
    dv_test_json("verify empty");
    assert_not_mended("empty", "no findings");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/gate/it-fails-if-too-many-seeds-already-disagree", test_always_left);
    g_test_add_func("/gate/it-fails-if-too-many-answers-are-not-finite", test_not_finite);
    g_test_add_func("/gate/it-fails-on-missing-shards-however-they-were-merged", test_shards);
    g_test_add_func("/gate/it-fails-if-chosen-seeds-were-not-tried", test_cut_short);
    g_test_add_func("/gate/it-says-that-copies-of-a-model-cannot-disagree", test_identical);
    g_test_add_func("/gate/it-says-so-of-other-files-with-the-same-answers", test_identical_answers);
    g_test_add_func("/gate/it-says-that-logits-are-tiny", test_tiny);
    g_test_add_func("/gate/it-says-that-the-search-did-not-look-for-what-it-counts", test_narrow_search);
    g_test_add_func("/gate/a-sound-pass-has-no-warning", test_sound);
    g_test_add_func("/gate/a-regression-test-fails-on-an-empty-or-incomplete-run", test_mended);
    return g_test_run();
}
