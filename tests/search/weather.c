/* The constraints `fog`, `shadow`, `glare` and `rain`, and what the driving suite finds at its defaults. */
#include <math.h>

#include "search/constraint/parametric.h"
#include "support/runs.h"

static double measure_slope(const DvImageModel *model, DvScene scene, const float *gradient, float *share,
                            const float *shares)
{
    const int size = dv_shape_size(scene.shape);
    const float own = *share;
    g_autofree float *picture = g_new(float, size);
    double slope = 0;
    for (int side = -1; side <= 1; side += 2) {
        *share = own + 0.001F * (float)side;
        model->render(scene, shares, picture);
        for (int i = 0; i < size; i++)
            slope += side * (double)gradient[i] * picture[i] / 0.002;
    }
    *share = own;
    return slope;
}

static void test_slopes(gconstpointer name)
{
    const DvSuite *suite = dv_test_open("digits").suite;
    const DvSettings settings =
        dv_test_settings(suite, dv_test_format("constraint=%s weather-limit=1.3", (const char *)name));
    const DvImageModel *model = dv_constraint_get(suite, &settings)->image_model;
    const int count = model->count(&settings);
    const DvShape shapes[] = {{.height = 30, .width = 41, .channels = 3}, suite->input};
    for (gsize s = 0; s < G_N_ELEMENTS(shapes); s++) {
        const int size = dv_shape_size(shapes[s]);
        const DvScene scene = {&settings, shapes[s], dv_test_random_floats(size, 0, 255, 1)};
        const float *gradient = dv_test_random_floats(size, -1, 1, 2);
        float *shares = dv_test_random_floats(count, -0.5F, 0.5F, 3 + (int)s);
        g_autofree double *slopes = g_new0(double, count);
        shares[0] = 0.7F;
        model->get_slopes(scene, shares, gradient, slopes);
        int steep = 0;
        int free = 0;
        for (; free < count && model->get_range(scene, free).up > 0; free++) {
            const double measured = measure_slope(model, scene, gradient, &shares[free], shares);
            g_assert_cmpfloat_with_epsilon(slopes[free], measured, 0.5 + 0.01 * fabs(measured));
            steep += fabs(measured) > 2;
        }
        g_assert_cmpint(free, >=, 4);
        g_assert_cmpint(steep, >=, free * 3 / 4);
    }
}

static void test_verify(gconstpointer data)
{
    const char *name = data;
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run digits --constraint %s --first 4 --out run", name), "found"), >, 0);
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
    dv_test_shell("cp -r run over && sed -i -E 's/\"strength\":[^,]*/\"strength\":1.5/' over/findings.jsonl");
    dv_test_assert_contains(dv_test_cli("verify over").err, "strength");
    dv_test_shell("sed -i -E 's/\"strength\":[^,]*/\"strength\":0.01/' run/findings.jsonl");
    dv_test_assert_contains(dv_test_cli("verify run").err, "not what the recorded weather makes");
}

/* The first release let a suite take such a name. */
static void test_own(void)
{
    dv_test_write_suite("own", "14", "'constraints': {'fog': {'bounds': [0, 200]}},");
    dv_test_json("run own --constraint fog --first 1 --out run");
    g_assert_false(cJSON_HasObjectItem(dv_test_at(dv_test_read_lines("run/findings.jsonl"), "0"), "fog"));
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
}

static void test_steps(void)
{
    const DvSuite *suite = dv_test_open("driving").suite;
    g_assert_cmpfloat(dv_test_settings(suite, "lambda1=1").step, ==, 1);
    g_assert_cmpfloat(dv_test_settings(suite, "constraint=light").step, ==, 6);
    g_assert_cmpfloat(dv_test_settings(suite, "constraint=dirt").step, ==, 255);
    g_assert_cmpfloat(dv_test_settings(suite, "constraint=light step=1").step, ==, 1);

    dv_test_write_suite("slip", "14", "'settings_under': {'ligth': {'step': 2}},");
    dv_test_assert_bad("run slip --out run", "ligth");
    dv_test_write_suite("circle", "14", "'settings_under': {'light': {'constraint': 'dirt'}},");
    dv_test_assert_bad("run circle --out run", "settings_under");
    dv_test_write_suite("first", "14", "'first_settings': {'step': -1},");
    dv_test_assert_bad("run first --out run", "first_settings");
}

static void test_blame(void)
{
    const GPtrArray *ascents = dv_test_campaign(dv_test_open("driving"), "lambda1=1", 6).ascents;
    int others = 0;
    for (guint i = 0; i < ascents->len; i++) {
        const DvAscent *ascent = ascents->pdata[i];
        g_assert_cmpint(ascent->state, ==, DV_ASCENT_FOUND);
        for (int k = 0; k < 3; k++)
            g_assert_cmpfloat(fabs(ascent->answers[k].value - ascent->truth), <=,
                              fabs(ascent->answers[ascent->blamed].value - ascent->truth));
        others += ascent->blamed != ascent->dissenter;
    }
    g_assert_cmpint(others, >, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (const char *const *name = DV_NAMES("fog", "shadow", "glare", "rain"); *name; name++) {
        g_autofree char *slopes = g_strdup_printf("/weather/the-slopes-of-%s-are-the-measured-ones", *name);
        g_autofree char *verify = g_strdup_printf("/weather/verify-checks-%s-from-its-parameters", *name);
        g_test_add_data_func(slopes, *name, test_slopes);
        g_test_add_data_func(verify, *name, test_verify);
    }
    g_test_add_func("/weather/a-suite-s-own-constraint-of-that-name-comes-first", test_own);
    g_test_add_func("/weather/a-suite-has-a-step-for-each-constraint-and-a-flag-overrules-it", test_steps);
    g_test_add_func("/weather/the-model-farthest-from-the-true-angle-is-blamed", test_blame);
    return g_test_run();
}
