#include "support/support.h"

static void assert_bad(const char *arguments, const char *part, const char *mend)
{
    const DvTestCall call = dv_test_cli("%s --json", arguments);
    dv_test_assert_contains(call.err, part);
    dv_test_assert_contains(call.err, mend);
    g_assert_cmpint(call.status, ==, 2);
    g_assert_cmpstr(call.out, ==, "");
    g_assert_false(g_file_test(dv_test_path("out"), G_FILE_TEST_EXISTS));
}

static void test_usage(void)
{
    assert_bad("walk", "walk", "run, verify");
    assert_bad("run digits", "--out", "Say where");
    assert_bad("run --out out", "SUITE", "--help");
    assert_bad("run digits --out out --bogus", "--bogus", "");
    assert_bad("run digits --out out --lambda1 nan", "--lambda1", "Give a number");
    assert_bad("run digits --out out --step 0,5", "--step", "decimal point");
    assert_bad("run digits --out out --constraint hail", "hail", "occlusion");
    assert_bad("run digits --out out --target 3", "target", "at most 2");
    assert_bad("run digits --out out --rect-width 29", "rect-width", "at most 28");
    assert_bad("run digits --out out --threads 0", "--threads", "from 1");
    assert_bad("run digits --out out --device tpu", "tpu", "cpu");
}

static void test_models(void)
{
    const char *suite =
        dv_test_write_json("suite.json", "{'format': 1, 'input': {'type': 'image', 'width': 28, 'height': 28,"
                                         " 'channels': 1}, 'models': [{'file': 'model.onnx'}]}");
    assert_bad("run nowhere.json --out out", "nowhere.json", "Check the path");
    assert_bad("run suite.json --out out", "model.onnx", "Check the path");
    dv_test_copy(dv_test_source("models/digits/lenet1.onnx"), "model.onnx", 9000);
    assert_bad("run suite.json --out out", "model.onnx", "again");
    assert_bad("twin model.onnx --out out", "model.onnx", "again");
    dv_test_copy(dv_test_source("models/digits/lenet1.onnx"), "model.onnx", G_MAXSIZE);
    assert_bad("run suite.json --out out", "suite.json", "--seeds");
    dv_test_edit(suite, "28", "32");
    assert_bad("run suite.json --out out", "model.onnx", "Correct");
    dv_test_copy(suite, "cut.json", 40);
    assert_bad("run cut.json --out out", "cut.json", "ine 1");
}

static void test_seeds(void)
{
    const float *black = dv_test_random_floats(784, 0, 0, 0);
    assert_bad("run digits --out out --seeds nowhere", "nowhere", "Check the path");
    const char *good = dv_test_write_png("seeds/a.png", (DvShape){28, 28, 1}, black);
    dv_test_copy(good, "seeds/b.png", 50);
    assert_bad("run digits --out out --seeds seeds", "b.png", "again");
    assert_bad("predict digits seeds", "b.png", "again");
    assert_bad("coverage digits --seeds seeds", "b.png", "again");
}

static void test_taken_folder(void)
{
    g_assert_cmpint(dv_test_cli("run digits --first 2 --out taken").status, ==, 0);
    const char *run = dv_test_read(dv_test_path("taken/run.json"));
    const char *findings = dv_test_read(dv_test_path("taken/findings.jsonl"));
    assert_bad("run digits --first 5 --constraint free --out taken", "taken", "Choose another");
    g_assert_cmpstr(dv_test_read(dv_test_path("taken/run.json")), ==, run);
    g_assert_cmpstr(dv_test_read(dv_test_path("taken/findings.jsonl")), ==, findings);
    g_assert_cmpint(dv_test_cli("verify taken").status, ==, 0);
}

static void test_newer_run(void)
{
    assert_bad("verify nowhere", "nowhere/run.json", "Name a folder");
    dv_test_write_json("newer/run.json", "{'format': 99}");
    assert_bad("verify newer", "run.json", "Upgrade");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/bad-input/a-mistaken-flag-is-named-with-what-it-takes", test_usage);
    g_test_add_func("/bad-input/a-missing-cut-or-mismatched-model-or-suite-is-named", test_models);
    g_test_add_func("/bad-input/a-missing-cut-or-mismatched-seed-is-named", test_seeds);
    g_test_add_func("/bad-input/a-folder-that-holds-a-run-is-left-untouched", test_taken_folder);
    g_test_add_func("/bad-input/a-missing-or-newer-run-is-refused", test_newer_run);
    return g_test_run();
}
