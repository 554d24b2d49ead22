#include <math.h>

#include "search/strategy/strategy.h"
#include "support/runs.h"
#include "support/tables.h"

static const DvAscent *climb(DvTestSuite on, const char *words)
{
    return dv_test_campaign(on, dv_test_format("constraint=free %s", words), 1).ascents->pdata[0];
}

static double get_loss(DvTestSuite on, const DvAscent *ascent, int pixel, float by)
{
    float *input = memcpy(dv_runner_get_input(on.runner, 0), ascent->seed.pixels, sizeof(float) * 28 * 28);
    input[pixel] += by;
    g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
    const float *logits = dv_runner_get_logits(on.runner, 0, 0);
    double odds = 0;
    for (int c = 0; c < 10; c++)
        odds += c == ascent->seed_class ? 0 : exp((double)logits[c] - logits[ascent->seed_class]);
    return log(odds);
}

static void test_fgsm(void)
{
    /* On an even background a pooling has ties, where a slope is not one number. */
    DvTestSuite on = dv_test_open(dv_test_write_suite("alone", "1", ""));
    const char *noise =
        dv_test_write_png("noise.png", on.suite->input, dv_test_random_floats(28L * 28, 0, 255, 1));
    g_autoptr(DvSeeds) seeds = dv_suite_open_inputs(on.suite, noise, NULL);
    on.seeds = seeds;
    const DvAscent *ascent = climb(on, "baseline=fgsm oracle=seed step=0.5 max-steps=4 walk-back=off");
    int compared = 0;
    int agreeing = 0;
    for (int i = 0; i < 28 * 28; i++) {
        const float change = ascent->input.pixels[i] - ascent->seed.pixels[i];
        g_assert_true(fabsf(change) == 2 || change == 0 || ascent->input.pixels[i] == 0 ||
                      ascent->input.pixels[i] == 255);
        const double slope =
            fabsf(change) == 2 ? get_loss(on, ascent, i, 0.5F) - get_loss(on, ascent, i, -0.5F) : 0;
        compared += fabs(slope) > 5e-4;
        agreeing += fabs(slope) > 5e-4 && slope * change > 0;
    }
    g_assert_cmpint(compared, >, 50);
    g_assert_cmpint(agreeing, >=, compared * 99 / 100);
}

/* As the window tells it. */
static guint64 count_kept(const DvAscent *ascent)
{
    g_autofree char *sentence = dv_strategy_get(dv_ascent_get_settings(ascent)).narrate(ascent);
    return g_ascii_strtoull(strpbrk(sentence, G_CSET_DIGITS), NULL, 10);
}

static void test_fuzz(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvAscent *picky = climb(on, "baseline=fuzz fuzz-distance=1e6 step=4 max-steps=20");
    const DvAscent *some = climb(on, "baseline=fuzz fuzz-distance=0.6 step=4 max-steps=20");
    const DvAscent *eager = climb(on, "baseline=fuzz fuzz-distance=0 step=4 max-steps=20");
    g_assert_cmpuint(count_kept(picky), ==, 1);
    g_assert_cmpuint(count_kept(eager), ==, 20);
    g_assert_true(count_kept(some) > 1 && count_kept(some) < 20);

    /* With only the seed kept, every input is one mutation away from it. */
    g_assert_cmpfloat(dv_ascent_get_distances(picky).l2, <=, 4.2 * 28 / 255);
    g_assert_cmpfloat(dv_ascent_get_distances(eager).l2, >, 1.5 * dv_ascent_get_distances(picky).l2);
}

static void test_findings(gconstpointer baseline)
{
    static const char *const cases[] = {"digits --constraint free --step 40",
                                        "digits --constraint occlusion --step 120",
                                        "digits --constraint dirt --dirt-size 5",
                                        "digits --constraint light --step 60",
                                        "digits --constraint camera --step 60",
                                        "pdf --step 3",
                                        "android --additions 40"};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *run = dv_test_format("run %s --first 12 --max-steps 15 --baseline %s", cases[i],
                                         (const char *)baseline);
        g_test_message("%s", run);
        const cJSON *totals = dv_test_json("%s --out %zu --threads 1", run, i);
        g_assert_cmpfloat(dv_test_number(totals, "found"), >, 0);
        g_assert_cmpfloat(dv_test_number(totals, "steps"), <=, 12 * 15);
        g_assert_cmpint(dv_test_cli("verify %zu", i).status, ==, 0);
        if (i > 0)
            continue;
        dv_test_json("%s --out batched --threads 2 --batch 4", run);
        dv_test_assert_same_run("0", "batched");
        g_assert_cmpint(dv_test_cli("export 0 --format png --out figures").status, ==,
                        0); /* Each replay is exact */
    }
}

static void test_not_finite(gconstpointer baseline)
{
    dv_test_write_linear("steep/a.onnx", 1, 1, (const float[]){1e35F, 0});
    dv_test_write_json("steep/rows.csv", "x\n1\n1e30\n");
    dv_test_write_json("steep/suite.json", "{'format': 1, 'task': 'regress', 'input': {'type': 'features', "
                                           "'features': [{'name': 'x', 'min': -1e31, 'deviation': 1}]},"
                                           " 'seeds': 'rows.csv', 'models': [{'file': 'a.onnx'}], "
                                           "'settings': {'gap': 1e15, 'oracle': 'seed', 'step': 1e6}}");
    const DvTestCall call = dv_test_cli("run steep --baseline %s --out found", (const char *)baseline);
    dv_test_assert_contains(dv_test_format("%s%s", call.out, call.err), "NaN or infinity: 2");
    dv_test_json("export found --format run --out copy");
    const cJSON *line = dv_test_read_lines("copy/other-seeds.jsonl")->child;
    g_assert_cmpstr(dv_test_at(line, "outcome")->valuestring, ==, "not_finite");
    const char *row = strchr(
        dv_test_read(dv_test_path(dv_test_format("copy/%s", dv_test_at(line, "file")->valuestring))), '\n');
    g_assert_cmpfloat(fabs(g_ascii_strtod(row + 1, NULL)) * 1e35, >, G_MAXFLOAT);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/baselines/fgsm-keeps-to-the-signs-of-the-loss-at-the-seed", test_fgsm);
    g_test_add_func("/baselines/fuzz-builds-only-on-what-is-novel", test_fuzz);
    g_test_add_data_func("/baselines/fgsm-keeps-every-constraint", "fgsm", test_findings);
    g_test_add_data_func("/baselines/fuzz-keeps-every-constraint", "fuzz", test_findings);
    g_test_add_data_func("/baselines/a-search-keeps-an-input-that-gives-infinity", "none", test_not_finite);
    g_test_add_data_func("/baselines/so-does-fuzzing", "fuzz", test_not_finite);
    return g_test_run();
}
