#include <math.h>

#include "improve/ssim.h"
#include "support/runs.h"

static double compute_ssim(const float *a, const float *b, int side, int window)
{
    const int places = side - window + 1;
    double sum = 0;
    for (int place = 0; place < places * places; place++) {
        double moments[5] = {0};
        for (int i = 0; i < window * window; i++) {
            const int at = (place / places + i / window) * side + place % places + i % window;
            const double values[] = {a[at], b[at], a[at] * a[at], b[at] * b[at], a[at] * b[at]};
            for (int m = 0; m < 5; m++)
                moments[m] += values[m] / (window * window);
        }
        const double squares = moments[0] * moments[0] + moments[1] * moments[1];
        const double product = moments[0] * moments[1];
        sum += (2 * product + 2.55 * 2.55) * (2 * (moments[4] - product) + 7.65 * 7.65) /
               ((squares + 2.55 * 2.55) * (moments[2] + moments[3] - squares + 7.65 * 7.65));
    }
    return sum / (places * places);
}

static void test_ssim(void)
{
    const DvTestSuite on = dv_test_open("digits");
    float images[3][28 * 28];
    for (int i = 0; i < 3; i++)
        g_assert_true(dv_seeds_read(on.seeds, i, images[i], NULL));
    for (int window = 0; window <= 7; window += 7) {
        g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
        g_autofree DvLikeness *first = dv_likeness_new(on.suite->input, images[0], window);
        double best = -1;
        for (int i = 2; i >= 0; i--) {
            g_ptr_array_add(others, dv_likeness_new(on.suite->input, images[i], window));
            best = fmax(best, compute_ssim(images[0], images[i], 28, window ? window : 28));
            g_assert_cmpfloat_with_epsilon(dv_likeness_find_best(first, others), best, 1e-4);
        }
        g_assert_cmpfloat_with_epsilon(best, 1, 1e-9);
    }
}

/* The first four digits are 5, 0, 4 and 1. */
static void test_own_data(void)
{
    dv_test_write_trained("pair", "51", 200);
    dv_test_shell(
        "cp pair/training-labels wrong && printf '\\003\\010' | dd of=wrong bs=1 seek=9 conv=notrunc");
    const cJSON *json = dv_test_json("pollution pair --labels wrong --out ranking --flag 2");
    g_assert_cmpfloat(dv_test_number(json, "flagged.0") * dv_test_number(json, "flagged.1"), ==, 2);
    dv_test_assert_contains(dv_test_read(dv_test_path("ranking/suspects.csv")), "training-images,8,4,4,");
    g_assert_cmpstr(dv_test_shell("ls ranking/flagged ranking/gallery.png | grep -c png").out, ==, "3\n");
    g_assert_cmpint(cJSON_GetArraySize(
                        dv_test_at(dv_test_json("pollution pair --labels wrong --given-class 8"), "flagged")),
                    ==, 1);
    json = dv_test_json(
        "pollution pair --labels wrong --rank-by contrast --true-class 4 --given-class 8 --generated 8");
    g_assert_cmpfloat(dv_test_number(json, "flagged.0"), ==, 2);

    dv_test_assert_bad("pollution pair --out ranking", "Something is there already");
    dv_test_assert_bad("pollution pair --data pair/training-images", "no labels");
    dv_test_assert_bad("pollution pair --trusted 2", "at most 1");
    dv_test_assert_bad("pollution pair --true-class 3 --given-class 3", "two different");
    dv_test_assert_bad("pollution pair --rank-by ssim --suspect 0", "a suspect other than");
    dv_test_assert_bad("pollution pdf", "names no training data");
    dv_test_assert_bad("pollution", "--demo");
}

static void test_demonstration(void)
{
    const cJSON *json = dv_test_json("pollution --demo --examined 1000 --generated 5");
    g_assert_cmpfloat(dv_test_number(json, "polluted"), ==, 30); /* There are a hundred 9s among them */
    g_assert_cmpfloat(dv_test_number(json, "scores.margin.precision"), >=, 0.956);
    g_assert_cmpfloat(dv_test_number(json, "scores.margin.recall"), >=, 0.956);
    g_assert_cmpfloat(dv_test_number(json, "generated"), >, 0);
    g_assert_cmpfloat(dv_test_number(json, "scores.contrast.found"), >, 0.5);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/pollution/ssim-follows-its-formula", test_ssim);
    g_test_add_func("/pollution/wrong-labels-come-first-and-are-exported", test_own_data);
    g_test_add_func("/pollution/the-default-score-reaches-the-papers-figure", test_demonstration);
    return g_test_run();
}
