/* Regression, mostly on models that give x, x + y and x + y / 4. */
#include "support/runs.h"
#include "support/tables.h"

#include <math.h>

static const cJSON *run(const char *name, const char *settings)
{
    dv_test_json("run values --out %s %s", name, settings);
    g_assert_cmpint(dv_test_cli("verify %s", name).status, ==, 0);
    return dv_test_read_lines(dv_test_format("%s/findings.jsonl", name));
}

static double get_value(const cJSON *finding, int model)
{
    return dv_test_number(finding, dv_test_format("values.%d", model));
}

static void test_gap(void)
{
    dv_test_write_values();
    const cJSON *findings = run("run", "--step 0.3");

    /* The third seed's y is over the gap already. The others widen theirs, each in its own direction. */
    g_assert_cmpint(cJSON_GetArraySize(findings), ==, 2);
    g_assert_cmpstr(dv_test_at(dv_test_read_lines("run/other-seeds.jsonl"), "0.outcome")->valuestring, ==,
                    "already_disagreed");
    for (int i = 0; i < 2; i++) {
        const cJSON *finding = cJSON_GetArrayItem(findings, i);
        const double gap = (get_value(finding, 1) - get_value(finding, 0)) * (i == 0 ? 1 : -1);
        g_assert_true(gap >= 0.501 && gap < 0.53);
        g_assert_cmpfloat(dv_test_number(finding, "dissenter"), ==, 1);
        g_assert_null(cJSON_GetObjectItem(finding, "classes"));
    }
    g_assert_cmpint(cJSON_GetArraySize(run("wide", "--gap 1")), ==, 3);
}

static void test_signs(void)
{
    dv_test_write_values();
    dv_test_write_json("near.csv", "x,y\n-0.1,0.05\n5,0.75\n");
    const cJSON *findings = run("run", "--seeds near.csv --opposite-signs on --max-steps 20");
    g_assert_cmpint(cJSON_GetArraySize(findings), ==, 1);
    g_assert_cmpfloat(get_value(findings->child, 0) * get_value(findings->child, 1), <, 0);
    g_assert_cmpstr(dv_test_at(dv_test_read_lines("run/other-seeds.jsonl"), "0.outcome")->valuestring, ==,
                    "out_of_steps");
}

static void test_oracles(void)
{
    dv_test_write_values();
    for (const char *const *oracle = (const char *const[]){"label", "seed", NULL}; *oracle; oracle++) {
        const bool by_label = g_str_equal(*oracle, "label");
        const cJSON *findings = run(*oracle, dv_test_format("--oracle %s", *oracle));
        g_assert_cmpint(cJSON_GetArraySize(findings), ==, by_label ? 2 : 3);
        for (const cJSON *finding = findings->child; finding; finding = finding->next)
            for (int k = 0; k < 3; k++)
                g_assert_cmpfloat(
                    fabs(get_value(finding, k) -
                         dv_test_number(finding, by_label ? "truth" : dv_test_format("seed_values.%d", k))),
                    >, 0.501);
    }
}

static void test_tampering(void)
{
    dv_test_write_values();
    run("run", "--first 1");
    dv_test_write_json("run/images/000000-0.csv", "x,y\n3,0.5005\n");
    dv_test_assert_contains(dv_test_cli("verify run").err, "is no finding");
    dv_test_write_json("run/images/000000-0.csv", "x,y\n3,0.9\n");
    dv_test_assert_contains(dv_test_cli("verify run").err, "is recorded");

    dv_test_write_linear("values/b.onnx", 2, 1, (const float[]){1, 0, 0});
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run --suite values --expect-mended"), "mended"), ==,
                      1);
}

static void test_score(void)
{
    /* DAVE's score is z, and its value 2 · atan(z). */
    const DvTestSuite on = dv_test_open("driving");
    g_assert_true(dv_seeds_read(on.seeds, 1, dv_runner_get_input(on.runner, 0), NULL));
    g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
    for (int k = 0; k < 3; k++) {
        const float *numbers = dv_runner_get_logits(on.runner, 0, k);
        g_assert_cmpfloat_with_epsilon(numbers[1], 2 * atanf(numbers[0]), 1e-6);
    }
}

static void test_dronet(void)
{
    const char *model = dv_test_outside("foreign/dronet_steering.onnx");
    if (!model)
        return;
    dv_test_write_json(
        "suite.json",
        dv_test_format("{'format': 1, 'task': 'regress', 'output': {'index': 1}, 'input': {'type': 'image', "
                       "'width': 200, 'height': 200, 'channels': 1}, 'seeds': '%s', 'models': [{'file': "
                       "'%s', 'std': 255}], 'settings': {'oracle': 'seed'}}",
                       dv_test_source("data/roads"), model));
    const cJSON *answer = dv_test_at(dv_test_json("predict . '%s' --first 1", dv_test_source("data/roads")),
                                     "results.0.models.0");
    g_assert_cmpfloat_with_epsilon(dv_test_number(answer, "value"), dv_test_number(answer, "output.1"), 1e-6);
    g_assert_cmpfloat(dv_test_number(dv_test_json("run . --out run --first 2"), "found"), >, 0);
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/values/a-finding-is-just-over-the-gap", test_gap);
    g_test_add_func("/values/the-released-rule-wants-opposite-signs", test_signs);
    g_test_add_func("/values/an-oracle-takes-every-model-a-gap-away", test_oracles);
    g_test_add_func("/values/verify-notices-other-values-and-mended-models", test_tampering);
    g_test_add_func("/values/the-score-is-what-the-atan-reads", test_score);
    g_test_add_func("/values/one-of-a-foreign-models-outputs-can-be-chosen", test_dronet);
    return g_test_run();
}
