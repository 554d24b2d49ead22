#include "search/constraint/camera-model.h"

#include <math.h>

#include "support/support.h"

#define SIZE (9 * 11 * 3)

static const DvShape shape = {9, 11, 3};

static double weigh(const DvCamera *camera, const float *seed, const float *gradient)
{
    float picture[SIZE];
    double sum = 0;
    dv_camera_render(camera, shape, seed, picture);
    for (int i = 0; i < SIZE; i++)
        sum += (double)gradient[i] * picture[i];
    return sum;
}

static void test_slopes(void)
{
    const float *seed = dv_test_random_floats(SIZE, 0, 255, 1);
    const float *gradient = dv_test_random_floats(SIZE, -1, 1, 2);
    /* Where every ascent starts, and with all parameters moved. */
    const DvCamera cameras[] = {{.sigma = 1.2}, {{1.3, -0.6, 11, 0.12, 0.4, -0.3, 0.1, -0.15, 0.05}, 1.2}};
    for (const DvCamera *camera = cameras; camera < cameras + G_N_ELEMENTS(cameras); camera++) {
        double slopes[DV_N_CAMERA_PARAMETERS];
        dv_camera_get_slopes(camera, shape, seed, gradient, slopes);
        for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++) {
            const double nudge = k == DV_CAMERA_ROTATION ? 5e-3 : k == DV_CAMERA_ZOOM ? 1e-4 : 5e-4;
            DvCamera ends[] = {*camera, *camera};
            ends[0].values[k] -= nudge;
            ends[1].values[k] += nudge;
            const double expected =
                (weigh(&ends[1], seed, gradient) - weigh(&ends[0], seed, gradient)) / (2 * nudge);
            g_assert_cmpfloat_with_epsilon(slopes[k], expected, 5e-3 * fabs(expected));
        }
    }
}

/* Where the camera puts a lone white pixel that stands two to the right of the middle of 9×9. */
static int find_dot(DvCameraParameter parameter, double value)
{
    float seed[81] = {[42] = 255};
    float picture[81];
    DvCamera camera = {0};
    camera.values[parameter] = value;
    dv_camera_render(&camera, (DvShape){9, 9, 1}, seed, picture);
    const int brightest = dv_logits_find_best(picture, 81, -1);
    g_assert_cmpfloat_with_epsilon(picture[brightest], 255, 1e-3);
    return brightest;
}

static void test_meanings(void)
{
    g_assert_cmpint(find_dot(DV_CAMERA_SHIFT_X, 1), ==, 43);
    g_assert_cmpint(find_dot(DV_CAMERA_SHIFT_Y, 1), ==, 51);
    g_assert_cmpint(find_dot(DV_CAMERA_ROTATION, 90), ==, 58);
    g_assert_cmpint(find_dot(DV_CAMERA_ZOOM, 0.5), ==, 43);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/camera/each-parameters-slope-matches-finite-differences", test_slopes);
    g_test_add_func("/camera/it-moves-turns-and-zooms-as-stated", test_meanings);
    return g_test_run();
}
