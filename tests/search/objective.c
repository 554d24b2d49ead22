#include <math.h>

#include "search/step.h"
#include "support/support.h"

static void steer(DvStepper *stepper, DvAscent *ascent, const DvSettings *settings, int class)
{
    g_assert_true(dv_step_evaluate(stepper, &ascent, 1, settings, NULL));
    ascent->state = DV_ASCENT_CLIMBING;
    ascent->seed_class = class;
    g_assert_true(dv_step_compute_gradient(stepper, &ascent, 1, settings, NULL, NULL));
}

static void pin_named(DvAscent *ascent, int model, const cJSON *expected_model, const cJSON *neuron)
{
    int first = 0;
    const cJSON *layer = dv_test_at(expected_model, "layers")->child;
    for (; !g_str_equal(layer->string, dv_test_at(neuron, "layer")->valuestring); layer = layer->next)
        first += layer->valueint;
    dv_ascent_pin(ascent, model, first + (int)dv_test_number(neuron, "channel"));
}

static void test_pytorch(void)
{
    const char *path = dv_test_outside("lenet/expected.json");
    if (!path)
        return;
    const cJSON *expected = dv_test_parse(dv_test_read(path));
    const DvTestSuite on = dv_test_open(dv_test_outside("lenet"));
    g_autoptr(DvStepper) stepper = dv_stepper_new(on.runner, 1, 1, NULL, NULL);
    g_autoptr(DvAscent) ascent = dv_ascent_new(on.suite);

    for (int i = 0; i < 3; i++) {
        const cJSON *row = dv_test_at(expected, dv_test_format("gradients.%d", i));
        const DvSettings settings = dv_test_settings(
            on.suite, dv_test_format("preset=paper score=%s target=%g lambda1=%g lambda2=%g",
                                     dv_test_at(row, "score")->valuestring, dv_test_number(row, "target"),
                                     dv_test_number(row, "lambda1"), dv_test_number(row, "lambda2")));
        float gradient[784];
        g_assert_true(dv_json_get_floats(row, "input", DV_REQUIRED, 784, ascent->seed.pixels, NULL));
        g_assert_true(dv_json_get_floats(row, "gradient", DV_REQUIRED, 784, gradient, NULL));
        dv_ascent_begin(ascent, DV_NO_LABEL, 0, 0, 0);
        for (int k = 0; k < 3; k++)
            pin_named(ascent, k, cJSON_GetArrayItem(dv_test_at(expected, "models"), k),
                      dv_test_at(row, dv_test_format("neurons.%d", k)));
        steer(stepper, ascent, &settings, (int)dv_test_number(row, "class"));

        float largest = 0;
        for (int p = 0; p < 784; p++)
            largest = MAX(largest, fabsf(gradient[p]));
        g_assert_cmpfloat_with_epsilon(ascent->objective, dv_test_number(row, "objective"), 1e-4);
        for (int p = 0; p < 784; p++)
            g_assert_cmpfloat_with_epsilon(dv_stepper_get_gradient(stepper, 0)[p], gradient[p],
                                           1e-5 * largest);
    }
}

/* Nothing outside computes `guided`'s objective, so its gradient is checked against its own slope. */
static void test_slope(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvSettings settings = dv_test_settings(on.suite, "target=1 lambda1=2 lambda2=3 margin-cap=100");
    g_autoptr(DvStepper) stepper = dv_stepper_new(on.runner, 1, 1, NULL, NULL);
    g_autoptr(DvAscent) ascent = dv_ascent_new(on.suite);
    const float *start = dv_test_random_floats(784, 0, 255, 0);
    const float *direction = dv_test_random_floats(784, -0.1F, 0.1F, 1);

    double objectives[3];
    double slope = 0;
    for (int side = 0; side < 3; side++) {
        for (int p = 0; p < 784; p++)
            ascent->seed.pixels[p] = start[p] + (float)(side - 1) * direction[p];
        dv_ascent_begin(ascent, DV_NO_LABEL, 0, 0, 0);
        for (int k = 0; k < 3; k++)
            dv_ascent_pin(ascent, k, ((const int[]){2, 20, 100})[k]);
        steer(stepper, ascent, &settings, 3);
        objectives[side] = ascent->objective;
        for (int p = 0; side == 1 && p < 784; p++)
            slope += dv_stepper_get_gradient(stepper, 0)[p] * direction[p];
    }
    g_assert_cmpfloat_with_epsilon(slope, (objectives[2] - objectives[0]) / 2, 0.02 * fabs(slope));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/objective/its-value-and-gradient-are-pytorchs", test_pytorch);
    g_test_add_func("/objective/the-guided-gradient-is-the-objectives-slope", test_slope);
    return g_test_run();
}
