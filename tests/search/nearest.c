/* `--strategy nearest`: the smallest change. */
#include <math.h>

#include "support/runs.h"
#include "support/tables.h"

static const cJSON *find(const char *flags, const char *name)
{
    dv_test_json("run %s --out %s", flags, name);
    g_assert_cmpint(dv_test_cli("verify %s", name).status, ==, 0);
    return dv_test_read_lines(dv_test_format("%s/findings.jsonl", name));
}

/* Two linear classifiers of x and y. The first changes its answer on the line 3x + 4y = 10, and the second
 * only at x = 100. The seed is the origin. */
static void write_planes(void)
{
    dv_test_write_linear("planes/a.onnx", 2, 2, (const float[]){0, 0, 0, 3, 4, -10});
    dv_test_write_linear("planes/b.onnx", 2, 2, (const float[]){0, 0, 0, 1, 0, -100});
    dv_test_write_json("planes/rows.csv", "x,y\n0,0\n");
    dv_test_write_json(
        "planes/suite.json",
        "{'format': 1, 'classes': ['no', 'yes'], 'input': {'type': 'features', 'features': ['x', 'y']}, "
        "'seeds': 'rows.csv', 'models': [{'file': 'a.onnx'}, {'file': 'b.onnx'}]}");
}

static void test_planes(void)
{
    /* The distance to a line is its offset over the dual norm of its normal. */
    static const struct {
        const char *flags, *key;
        double expected;
    } rows[] = {{"--norm l2", "l2", 10 / 5.0},
                {"--norm linf", "linf", 10 / 7.0},
                {"--norm l0", "l0", 1},
                {"--norm l0", "l2", 10 / 4.0},
                {"--margin 5", "l2", 15 / 5.0}};
    write_planes();
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        const cJSON *found =
            find(dv_test_format("planes --strategy nearest %s", rows[i].flags), dv_test_format("run%zu", i));
        const double size = dv_test_number(found, dv_test_format("0.distances.%s", rows[i].key));
        g_assert_cmpfloat(size, >=, rows[i].expected);
        g_assert_cmpfloat(size, <=, 1.02 * rows[i].expected);
    }
}

static void test_values(void)
{
    /* From y = 0.1, the models x and x + y are a gap of 1 apart at y = 1. */
    dv_test_write_values();
    const cJSON *found = find("values --strategy nearest --gap 1 --first 1", "run");
    g_assert_cmpfloat_with_epsilon(dv_test_number(found, "0.distances.l2"), 0.91, 0.01);
}

static double sum_sizes(const cJSON *findings, const cJSON *among, const char *key)
{
    double sum = 0;
    for (const cJSON *finding = findings->child; finding; finding = finding->next)
        for (const cJSON *other = among->child; other; other = other->next)
            if (dv_test_number(finding, "seed") == dv_test_number(other, "seed"))
                sum += dv_test_number(finding, dv_test_format("distances.%s", key));
    return sum;
}

typedef struct {
    const char *name, *flags, *norm;
} Contest;

static const Contest contests[] = {
    {"free", "digits --first 4 --constraint free", "l2"},
    {"linf", "digits --first 4 --constraint free", "linf"},
    {"l0", "digits --first 3 --constraint free", "l0"},
    {"occlusion", "digits --first 4", "l2"},
    {"dirt", "digits --first 4 --constraint dirt", "l2"},
    {"camera", "digits --from-seed 4 --first 5 --constraint camera", "l2"},
    {"warp", "digits --first 4 --constraint warp", "l2"},
    {"a-margin", "digits --first 3 --constraint free --margin 2", "l2"},
    {"the-label", "digits --first 3 --constraint free --oracle label", "l2"},
    {"a-mask", "digits --first 3 --constraint free --mask 2x1:1,1 --bounds 0:200", "l2"},
    {"a-table", "pdf --first 6", "l2"},
    {"a-list", "android --first 6", "l2"},
    {"a-list-with-a-margin", "android --first 4 --preset confident", "l0"},
    {"a-table-with-a-margin", "pdf --first 6 --preset confident", "l2"},
};

static void test_contest(gconstpointer data)
{
    const Contest *contest = data;
    const cJSON *first = find(contest->flags, "first");
    const cJSON *nearest =
        find(dv_test_format("%s --strategy nearest --norm %s", contest->flags, contest->norm), "nearest");
    g_assert_cmpint(cJSON_GetArraySize(nearest), >=, cJSON_GetArraySize(first));
    g_assert_cmpfloat(sum_sizes(nearest, first, contest->norm), <, sum_sizes(first, nearest, contest->norm));
}

/* Tries every offset, which is few enough. */
static int find_least_offset(DvTestSuite on, const DvAscent *ascent)
{
    for (int tried = 2; tried <= 2 * 128 + 1; tried++) {
        const int offset = tried % 2 ? -tried / 2 : tried / 2;
        float *pixels = dv_runner_get_input(on.runner, 0);
        for (int i = 0; i < 784; i++)
            pixels[i] = CLAMP(ascent->seed.pixels[i] + (float)offset, 0, 255);
        DvAnswer answers[DV_MAX_MODELS];
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        dv_runner_get_answers(on.runner, 0, answers);
        if (answers[0].class != answers[1].class || answers[0].class != answers[2].class)
            return abs(offset);
    }
    return 0;
}

static void test_light(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvTestCampaign done = dv_test_campaign(on, "strategy=nearest constraint=light norm=linf", 4);
    g_assert_cmpint(done.totals.found, >, 2);
    for (guint i = 0; i < done.ascents->len; i++) {
        const DvAscent *ascent = done.ascents->pdata[i];
        const double size = ascent->state == DV_ASCENT_FOUND ? dv_ascent_get_distances(ascent).linf : 0;
        g_assert_cmpint((int)round(255 * size), ==, find_least_offset(on, ascent));
    }
}

static void test_refusals(void)
{
    dv_test_assert_bad("run digits --strategy nearest --passes 3 --out run", "at least 12");
    dv_test_assert_bad("run digits --strategy nearest --baseline fgsm --out run", "only under the strategy");
    dv_test_assert_contains(dv_test_cli("run digits --strategy nearest --lambda2 1 --first 1 --out run").err,
                            "“lambda2” has no effect");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/nearest/reaches-a-line-by-the-shortest-way-in-each-norm", test_planes);
    g_test_add_func("/nearest/parts-values-by-just-the-gap", test_values);
    for (gsize i = 0; i < G_N_ELEMENTS(contests); i++) {
        g_autofree char *name = g_strdup_printf("/nearest/beats-the-ascent-under-%s", contests[i].name);
        g_test_add_data_func(name, &contests[i], test_contest);
    }
    g_test_add_func("/nearest/under-light-finds-what-trying-every-offset-does", test_light);
    g_test_add_func("/nearest/names-the-settings-that-it-cannot-obey", test_refusals);
    return g_test_run();
}
