/* Outside runtimes, with mock.c in the place of one. */
#include "support/copies.h"
#include "support/halves.h"

static const char *ask(const char *model, const char *manner)
{
    return dv_test_format("--runtime-command '%s'", dv_test_mock_command(model, manner));
}

static const char *write_unreadable(void)
{
    return dv_test_write_json("model.engine", "Only its runtime can read this.");
}

static const cJSON *compare(const char *candidate, const char *flags)
{
    const DvTestCall call = dv_test_cli("%s %s --json", dv_test_compare(candidate, 6), flags);
    g_assert_cmpstr(call.out, !=, "");
    return dv_test_parse(call.out);
}

/* The file is an exact copy, so only the runtime's bias can split the models. */
static void test_judges(void)
{
    const char *copy = dv_test_write_copy("copy.onnx", DV_TEST_EXACT, true);
    const char *biased = ask(copy, "biased");
    const cJSON *json = compare(copy, dv_test_format("%s --to-class 8 --out out", biased));
    g_assert_cmpfloat(dv_test_number(json, "found"), >=, 5);
    g_assert_cmpfloat_with_epsilon(dv_test_number(json, "median_depth"), 3.0 / 2, 0.15);
    g_assert_cmpfloat(dv_test_number(json, "runtime.differing"), ==, dv_test_number(json, "found"));
    g_assert_cmpfloat_with_epsilon(dv_test_number(json, "runtime.largest_difference"), 3, 1e-3);
    g_assert_cmpstr(dv_test_at(dv_test_read_json("out/run.json"), "runtime.version")->valuestring, ==, "1.0");
    dv_test_assert_contains(dv_test_read(dv_test_path("out/report.html")),
                            "Mock &lt;1&gt; 1.0 gave the candidate");
    g_assert_cmpint(dv_test_shell("grep -r runtime_mock out").status, ==, 1);

    g_assert_cmpfloat(dv_test_number(dv_test_json("verify out %s", biased), "confirmed"), ==,
                      dv_test_number(json, "found"));
    dv_test_assert_bad("verify out", "Give the same --runtime");
    dv_test_assert_bad("compare --resume out", "Give the same --runtime");
    const DvTestCall newer = dv_test_cli("verify out %s", ask(copy, "newer"));
    g_assert_cmpint(newer.status, ==, 1);
    dv_test_assert_contains(newer.err, "this is version 2.0");
}

static void test_unreadable(gconstpointer manner)
{
    const char *noisy = dv_test_write_copy("noisy.onnx", DV_TEST_NOISY, true);
    const cJSON *json = compare(write_unreadable(), dv_test_format("%s --out out", ask(noisy, manner)));
    dv_test_assert_contains(dv_test_at(json, "warnings.0")->valuestring, "only the runtime answers");
    g_assert_cmpfloat(dv_test_number(json, "found"), ==, 6);
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(json, "layers")), ==, 0);

    /* What it found splits the two files in Diverge itself, by the same margins. */
    dv_test_json("suite %s noisy.onnx --preprocessing 0..1 --out both.json", dv_test_get_lenet());
    for (const cJSON *line = dv_test_read_lines("out/findings.jsonl")->child; line; line = line->next) {
        const cJSON *said =
            dv_test_at(dv_test_json("predict both.json out/%s", dv_test_at(line, "file")->valuestring),
                       "results.0.models");
        const int own = (int)dv_test_number(said, "1.class");
        const int other = (int)dv_test_number(said, "0.class");
        g_assert_cmpint(own, !=, other);
        g_assert_cmpfloat(dv_test_number(said, dv_test_format("1.logits.%d", own)) -
                              dv_test_number(said, dv_test_format("1.logits.%d", other)),
                          >=, dv_test_number(line, "margins.1") - 1e-3);
    }
    dv_test_assert_bad("run out/suite.json --out again", "Only an outside runtime can answer");
    dv_test_assert_bad(dv_test_format("%s --out none", dv_test_compare("model.engine", 6)), "model.engine");
}

static void test_run(void)
{
    const char *mock = ask(dv_test_get_lenet(), "good");
    dv_test_json("run digits --first 5 --out own");
    dv_test_json("run digits --first 5 --out asked %s", mock);
    g_assert_cmpstr(dv_test_read(dv_test_path("asked/findings.jsonl")), ==,
                    dv_test_read(dv_test_path("own/findings.jsonl")));
    g_assert_true(cJSON_IsTrue(dv_test_at(dv_test_json("verify own %s", mock), "other_models")));
    dv_test_assert_bad("merge own asked --out both", "Its runtime is not");
    dv_test_assert_bad(dv_test_format("run --resume own %s", mock), "without an outside runtime");
    dv_test_assert_bad(dv_test_format("run driving --out roads %s", mock), "gives one class");
    dv_test_assert_bad(dv_test_format("run digits --out two --runtime onnxruntime %s", mock), "either");
}

static void test_failures(void)
{
    static const char *const failures[][2] = {
        {"hang", "has not answered for 2 s"},
        {"die", "ended without an answer"},
        {"babble", "“Loading the engine”, where 10 numbers should be"},
        {"short", "where 10 numbers"},
        {"complain", "The cable is out."},
        {"endless", "has failed"},
    };
    const char *noisy = dv_test_write_copy("noisy.onnx", DV_TEST_NOISY, true);
    const char *command = dv_test_compare(noisy, 4);
    dv_test_cli("%s --out whole %s", command, ask(noisy, "good"));
    for (gsize i = 0; i < G_N_ELEMENTS(failures); i++) {
        const char *manner = failures[i][0];
        const DvTestCall call =
            dv_test_cli("%s --out %s --round-size 1 --runtime-timeout %d %s", command, manner,
                        i == 0 ? 2 : 60, ask(noisy, dv_test_format("%s 50", manner)));
        g_assert_cmpint(call.status, ==, 1);
        dv_test_assert_contains(call.err, failures[i][1]);
        dv_test_assert_contains(call.err, dv_test_format("compare --resume '%s' --runtime-command", manner));
        g_assert_false(dv_test_exists(dv_test_format("%s/report.html", manner)));
        g_assert_cmpint(cJSON_GetArraySize(dv_test_read_lines(dv_test_format("%s/findings.jsonl", manner))),
                        ==, 1);
        dv_test_cli("compare --resume %s %s", manner, ask(noisy, "good"));
        g_assert_cmpstr(dv_test_read(dv_test_path(dv_test_format("%s/comparison.json", manner))), ==,
                        dv_test_read(dv_test_path("whole/comparison.json")));
    }
    const DvTestCall cut = dv_test_cli("verify whole %s", ask(noisy, "die 8"));
    g_assert_cmpint(cut.status, ==, 1);
    g_assert_cmpstr(cut.out, ==, "");
}

static void test_no_start(void)
{
    static const char *const commands[][2] = {
        {"no-such-program", "cannot be started"},
        {"true", "ended without an answer"},
        {"echo hello", "“hello”, where a JSON object"},
        {"cat", "where a JSON object"},
        {"\"open", "quotation mark"},
    };
    const char *command = dv_test_compare(write_unreadable(), 2);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        const DvTestCall call = dv_test_cli("%s --out out --runtime-command '%s'", command, commands[i][0]);
        g_assert_cmpint(call.status, !=, 0);
        dv_test_assert_contains(call.err, commands[i][1]);
        g_assert_false(dv_test_exists("out"));
    }
    dv_test_assert_contains(
        dv_test_shell("DIVERGE_PYTHON=no-such-python $CLI %s --out out --runtime onnxruntime", command).err,
        "no-such-python");
}

static void test_not_finite(void)
{
    const cJSON *json =
        compare(write_unreadable(), dv_test_format("%s --out out", ask(dv_test_get_lenet(), "nan")));
    g_assert_cmpstr(dv_test_at(json, "verdict")->valuestring, ==, "fail");
    g_assert_cmpfloat(dv_test_number(json, "not_finite"), ==, 6);
}

static void test_no_command_from_files(void)
{
    const char *suite = dv_test_write_suite("suite", "15", "");
    dv_test_edit(suite, "\"settings\": {", "\"settings\": {\"runtime-command\": \"touch ran\", ");
    dv_test_assert_bad(dv_test_format("run %s --out out", suite), "runtime-command");
    dv_test_json("run digits --first 1 --out run");
    dv_test_edit(dv_test_path("run/run.json"), "\"origin\"",
                 "\"runtime\": {\"name\": \"touch ran\", \"command\": \"touch ran\"}, \"origin\"");
    dv_test_assert_bad("run --resume run", "Give the same --runtime");
    dv_test_assert_bad("verify run", "Give the same --runtime");
    g_assert_false(dv_test_exists("ran"));
}

static void test_warning(void)
{
    const char *suite = dv_test_write_halves_suite("suite", dv_test_case_model("cnn.onnx"),
                                                   dv_test_case_model("cnn-qdq.onnx"));
    dv_test_assert_contains(dv_test_cli("run %s --first 1 --out out", suite).err,
                            "real int8 kernels may differ");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/outside/the runtime judges, and its difference from Diverge is reported", test_judges);
    g_test_add_data_func("/outside/a file that only the runtime reads is searched", "good", test_unreadable);
    g_test_add_data_func("/outside/probabilities are read as logits", "probabilities", test_unreadable);
    g_test_add_func("/outside/a faithful runtime changes no finding of a run", test_run);
    g_test_add_func("/outside/one that hangs, dies or talks nonsense leaves a folder that resumes",
                    test_failures);
    g_test_add_func("/outside/one that does not start is named, and leaves nothing", test_no_start);
    g_test_add_func("/outside/its NaN fails the candidate", test_not_finite);
    g_test_add_func("/outside/no file can name a command", test_no_command_from_files);
    g_test_add_func("/outside/without one, an int8 file draws a warning", test_warning);
    return g_test_run();
}
