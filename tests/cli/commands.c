#include "support/runs.h"

static void test_run(void)
{
    const cJSON *totals = dv_test_json("run digits --first 70 --max-steps 8 --out out");
    g_assert_cmpfloat(dv_test_number(totals, "seeds"), ==, 70);
    g_assert_cmpfloat(dv_test_number(totals, "already_disagreed") + dv_test_number(totals, "found") +
                          dv_test_number(totals, "not_found"),
                      ==, 70);
    g_assert_cmpfloat(dv_test_number(totals, "steps"), >, 70);
    g_assert_cmpfloat(dv_test_number(totals, "seconds"), >, 0);
    g_assert_cmpfloat(dv_test_number(totals, "coverage.2.total"), ==, 268);

    g_auto(GStrv) others = g_strsplit(dv_test_read(dv_test_path("out/other-seeds.jsonl")), "\n", -1);
    g_assert_cmpfloat(g_strv_length(others) - 1, ==, 70 - dv_test_number(totals, "found"));

    const cJSON *run = dv_test_parse(dv_test_read(dv_test_path("out/run.json")));
    g_autofree char *sha256 = g_compute_checksum_for_bytes(
        G_CHECKSUM_SHA256, dv_test_read_bytes(dv_test_source("models/digits/lenet4.onnx")));
    g_assert_cmpstr(dv_test_at(run, "suite")->valuestring, ==, "digits");
    g_assert_cmpstr(dv_test_at(run, "models.1.sha256")->valuestring, ==, sha256);
    g_assert_cmpfloat(dv_test_number(run, "settings.max_steps"), ==, 8);
}

static void test_repeats(void)
{
    const cJSON *totals = dv_test_json("run digits --first 70 --lambda2 3 --out a --threads 1");
    g_assert_cmpfloat(dv_test_number(totals, "found"), >, 35);
    dv_test_json("run digits --first 70 --lambda2 3 --out b --threads 5 --batch 3");
    dv_test_assert_same_run("a", "b");
}

static void test_predict(void)
{
    dv_test_json("run digits --first 1 --out out");
    const cJSON *finding = dv_test_parse(dv_test_read(dv_test_path("out/findings.jsonl")));
    const cJSON *json = dv_test_json("predict digits out/images/000000-seed.png out/images/000000-0.png");
    g_assert_cmpstr(dv_test_at(json, "results.0.models.2.name")->valuestring, ==, "LeNet-5");
    for (int k = 0; k < 3; k++) {
        g_assert_cmpfloat(dv_test_number(json, dv_test_format("results.0.models.%d.class", k)), ==, 7);
        g_assert_cmpfloat_with_epsilon(
            dv_test_number(json, dv_test_format("results.0.models.%d.output.7", k)), 1, 0.01);
        g_assert_cmpfloat(dv_test_number(json, dv_test_format("results.1.models.%d.class", k)), ==,
                          dv_test_number(finding, dv_test_format("classes.%d", k)));
    }
    dv_test_assert_contains(dv_test_cli("predict digits out/images/000000-0.png").out, "disagree");
}

static void test_coverage(void)
{
    const char *path = dv_test_outside("lenet/suite.json");
    if (!path)
        return;
    const cJSON *json = dv_test_json("coverage '%s' --first 1 --threshold 0.5 --criterion nc", path);
    g_assert_cmpfloat(dv_test_number(json, "coverage.1.covered"), ==, 22); /* From expected.json */
    g_assert_cmpfloat(dv_test_number(json, "coverage.1.total"), ==, 148);
    g_assert_cmpfloat(dv_test_number(json, "rule.threshold"), ==, 0.5);
}

static void test_inspect(void)
{
    const cJSON *json = dv_test_json("inspect '%s'", dv_test_source("models/digits/lenet1.onnx"));
    g_assert_cmpfloat(dv_test_number(json, "neurons"), ==, 52);
    g_assert_cmpstr(dv_test_at(json, "layers.0.name")->valuestring, ==, "conv1");
    g_assert_cmpfloat(dv_test_number(json, "layers.0.neurons"), ==, 4);
    g_assert_true(cJSON_IsString(dv_test_at(json, "layers.0.operator")));
    g_assert_true(cJSON_IsArray(dv_test_at(json, "layers.0.shape")));
    g_assert_nonnull(dv_test_at(json, "input"));
}

static void test_bench(void)
{
    const cJSON *json = dv_test_json("bench digits --batch 3");
    g_assert_cmpfloat(dv_test_number(json, "steps_per_second"), >, 0);
    g_assert_cmpstr(dv_test_at(json, "device")->valuestring, ==, "cpu");
    g_assert_cmpstr(dv_test_at(json, "kernels")->valuestring, ==, dv_backend_get_cpu(NULL)->kernels);
}

static void test_help(void)
{
    static const char *const commands[] = {"run",   "predict", "coverage", "verify", "inspect",
                                           "bench", "train",   "merge",    "sweep",  "export"};
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        const DvTestCall call = dv_test_cli("%s --help", commands[i]);
        g_assert_cmpint(call.status, ==, 0);
        dv_test_assert_contains(call.out, "--json");
        dv_test_assert_contains(dv_test_cli("--help").out, commands[i]);
    }
}

static void test_locale(void)
{
    const char *locale = dv_test_path("locales/de_DE.UTF-8");
    int status = 1;
    g_assert_true(g_spawn_command_line_sync(dv_test_format("localedef -i de_DE -f UTF-8 '%s'", locale), NULL,
                                            NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);

    dv_test_json("run digits --first 2 --lambda2 0.5 --out english");
    g_setenv("LOCPATH", dv_test_path("locales"), true);
    g_setenv("LC_ALL", "de_DE.UTF-8", true);
    const DvTestCall call = dv_test_cli("run digits --first 2 --lambda2 0.5 --out german");
    const DvTestCall verified = dv_test_cli("verify german");
    g_unsetenv("LOCPATH");
    g_setenv("LC_ALL", "C.UTF-8", true);

    dv_test_assert_contains(call.out, "0,25"); /* The locale was in force */
    g_assert_cmpint(verified.status, ==, 0);
    g_assert_cmpstr(dv_test_read(dv_test_path("german/findings.jsonl")), ==,
                    dv_test_read(dv_test_path("english/findings.jsonl")));
    g_assert_cmpfloat(
        dv_test_number(dv_test_parse(dv_test_read(dv_test_path("german/run.json"))), "settings.lambda2"), ==,
        0.5);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/commands/run-accounts-for-every-seed", test_run);
    g_test_add_func("/commands/run-writes-the-same-bytes-on-any-threads-and-batch", test_repeats);
    g_test_add_func("/commands/predict-answers-per-input-and-model", test_predict);
    g_test_add_func("/commands/coverage-gives-counts-with-their-rule", test_coverage);
    g_test_add_func("/commands/inspect-lists-the-layers", test_inspect);
    g_test_add_func("/commands/bench-names-its-kernels", test_bench);
    g_test_add_func("/commands/every-command-has-help", test_help);
    g_test_add_func("/commands/files-are-the-same-in-a-locale-with-a-decimal-comma", test_locale);
    return g_test_run();
}
