/* The constraint `warp`. */
#include <math.h>

#include "search/constraint/parametric.h"
#include "support/runs.h"

static const DvImageModel *get_model(DvTestSuite on, const DvSettings *settings)
{
    return dv_constraint_get(on.suite, settings)->image_model;
}

static void test_shift(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvSettings settings = dv_test_settings(on.suite, "constraint=warp warp-shift=0.25 warp-grid=3");
    const float *seed = dv_test_random_floats(784, 0, 255, 1);
    float shares[18];
    float picture[784];
    for (int k = 0; k < 18; k++)
        shares[k] = k % 2 ? -1 / 7.0F : 2 / 7.0F;
    get_model(on, &settings)
        ->render((DvScene){.settings = &settings, .shape = on.suite->input, .seed = seed}, shares, picture);

    /* Two pixels to the right and one up. */
    for (int y = 0; y < 27; y++)
        for (int x = 2; x < 28; x++)
            g_assert_cmpfloat_with_epsilon(picture[28 * y + x], seed[28 * (y + 1) + x - 2], 0.01);
}

static void test_slopes(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvSettings settings = dv_test_settings(on.suite, "constraint=warp warp-grid=3");
    const DvImageModel *model = get_model(on, &settings);
    const DvScene scene = {
        .settings = &settings, .shape = on.suite->input, .seed = dv_test_random_floats(784, 0, 255, 1)};
    const float *gradient = dv_test_random_floats(784, -1, 1, 2);
    float *shares = dv_test_random_floats(18, -0.5F, 0.5F, 3);
    double slopes[18] = {0};
    model->get_slopes(scene, shares, gradient, slopes);
    for (int k = 0; k < 18; k++) {
        double measured = 0;
        const float own = shares[k];
        for (int side = -1; side <= 1; side += 2) {
            float picture[784];
            shares[k] = own + 0.001F * (float)side;
            model->render(scene, shares, picture);
            for (int i = 0; i < 784; i++)
                measured += side * (double)gradient[i] * picture[i] / 0.002;
        }
        shares[k] = own;
        g_assert_cmpfloat_with_epsilon(slopes[k], measured, 5 + 0.01 * fabs(measured));
    }
}

static void test_verify(void)
{
    dv_test_json("run digits --constraint warp --first 1 --out run");
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
    dv_test_shell("cp -r run other && sed -i -E 's/\"warp\":\\[[^,]*/\"warp\":[2.5/' other/findings.jsonl");
    dv_test_assert_contains(dv_test_cli("verify other").err, "not ones that the settings allow");
    dv_test_shell("sed -i -E 's/\"warp\":\\[([^,]*),([^]]*)/\"warp\":[\\2,\\1/' run/findings.jsonl");
    dv_test_assert_contains(dv_test_cli("verify run").err, "not what the recorded warp makes");
}

/* The first release let a suite take that name. */
static void test_own(void)
{
    dv_test_write_suite("own", "14", "'constraints': {'warp': {'bounds': [0, 200]}},");
    dv_test_json("run own --constraint warp --first 1 --out run");
    g_assert_false(cJSON_HasObjectItem(dv_test_at(dv_test_read_lines("run/findings.jsonl"), "0"), "warp"));
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/warp/an-even-grid-shifts-the-picture", test_shift);
    g_test_add_func("/warp/its-slopes-are-the-measured-ones", test_slopes);
    g_test_add_func("/warp/verify-checks-the-grid-against-the-limit-and-the-picture", test_verify);
    g_test_add_func("/warp/a-suite-s-own-constraint-of-that-name-comes-first", test_own);
    return g_test_run();
}
