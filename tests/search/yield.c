/* What the default search achieves on the authors' models, through the command line and from the saved files.
 */
#include <math.h>

#include "io/image.h"
#include "support/support.h"

typedef struct {
    const char *constraint;
    double least_share, most_l2;
} Goal;

static const Goal goals[] = {
    {"light", 0.65, INFINITY}, {"occlusion", 0.97, 2.5}, {"dirt", 0.97, 4.8}, {"free", 0.99, 1.9}};

/* These rules are written out again here, so that they do not depend on `verify`. */
static void check_constraint(const char *constraint, const cJSON *finding, const float *seed,
                             const float *input)
{
    DvRect changed = {28, 28, 0, 0}; /* Its width and height hold the last column and row */
    for (int i = 0; i < 784; i++) {
        if (input[i] != seed[i])
            changed =
                (DvRect){MIN(changed.x, i % 28), MIN(changed.y, i / 28), MAX(changed.width, i % 28), i / 28};
        if (g_str_equal(constraint, "dirt"))
            g_assert_cmpfloat(input[i], <=, seed[i]);
        if (g_str_equal(constraint, "light")) {
            const int offset = cJSON_GetObjectItem(finding, "offset")->valueint;
            g_assert_cmpint(abs(offset), <=, 128);
            g_assert_cmpfloat(input[i], ==, CLAMP(seed[i] + offset, 0, 255));
        }
    }
    if (g_str_equal(constraint, "dirt"))
        g_assert_cmpfloat(dv_distances_measure(seed, input, 784).l0, <=,
                          4 * dv_test_number(finding, "steps"));
    if (g_str_equal(constraint, "occlusion"))
        g_assert_true(changed.width - changed.x < 10 && changed.height - changed.y < 10);
}

/* Returns its L2 distance. */
static double check_finding(DvTestSuite on, const char *constraint, const cJSON *finding)
{
    float seed[784];
    float *input = dv_runner_get_input(on.runner, 0);
    g_assert_true(dv_seeds_read(on.seeds, (int)dv_test_number(finding, "seed"), seed, NULL));
    g_assert_true(
        dv_image_load(dv_test_path(dv_test_format("out/%s", dv_test_at(finding, "file")->valuestring)),
                      on.suite->input, input, NULL));
    check_constraint(constraint, finding, seed, input);

    DvAnswer answers[3];
    g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
    dv_runner_get_answers(on.runner, 0, answers);
    g_assert_true(answers[0].class != answers[1].class || answers[1].class != answers[2].class);
    for (int k = 0; k < 3; k++) {
        g_assert_cmpint(answers[k].class, ==,
                        cJSON_GetArrayItem(dv_test_at(finding, "classes"), k)->valueint);
        g_assert_cmpfloat(answers[k].margin, >=, 0.001);
    }

    double squares = 0;
    for (int i = 0; i < 784; i++)
        squares += pow((input[i] - seed[i]) / 255.0, 2);
    g_assert_cmpfloat_with_epsilon(sqrt(squares), dv_test_number(finding, "distances.l2"), 1e-9);
    return sqrt(squares);
}

static void test_yield(gconstpointer data)
{
    const Goal *goal = data;
    const char *suite = dv_test_outside("lenet/suite.json");
    if (!suite)
        return;
    const DvTestCall call =
        dv_test_cli("run '%s' --first 1000 --constraint %s --out out --json", suite, goal->constraint);
    g_assert_cmpint(call.status, ==, 0);
    const cJSON *totals = dv_test_parse(call.out);
    const int found = (int)dv_test_number(totals, "found");
    g_assert_cmpfloat(found / (1000 - dv_test_number(totals, "already_disagreed")), >=, goal->least_share);

    const DvTestSuite on = dv_test_open(suite);
    g_auto(GStrv) lines = g_strsplit(dv_test_read(dv_test_path("out/findings.jsonl")), "\n", -1);
    g_assert_cmpint(g_strv_length(lines), ==, found + 1);
    int near = 0;
    for (int i = 0; i < found; i++)
        near += check_finding(on, goal->constraint, dv_test_parse(lines[i])) <= goal->most_l2;
    g_assert_cmpint(near, >, found / 2);
    g_assert_cmpint(dv_test_cli("verify out").status, ==, 0);
}

static void test_lambda2(void)
{
    const char *suite = dv_test_outside("lenet/suite.json");
    if (!suite)
        return;
    const DvTestSuite on = dv_test_open(suite);
    const DvCoverage *without = dv_test_campaign(on, "threshold=0.75 lambda2=0", 100).coverage;
    const DvCoverage *with = dv_test_campaign(on, "threshold=0.75 lambda2=10", 100).coverage;
    const DvCoverageRule rule = {0.75, .scale = DV_SCALE_LAYER};
    int gain = 0;
    for (int k = 0; k < 3; k++)
        gain += dv_coverage_count(with, rule, k) - dv_coverage_count(without, rule, k);
    g_assert_cmpint(gain, >=, 20);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(goals); i++) {
        g_autofree char *name =
            g_strdup_printf("/yield/%s-finds-enough-and-each-finding-holds", goals[i].constraint);
        g_test_add_data_func(name, &goals[i], test_yield);
    }
    g_test_add_func("/yield/a-high-lambda2-covers-more", test_lambda2);
    return g_test_run();
}
