#include "teach/anatomy.h"
#include "support/support.h"

typedef struct {
    DvExplorer *explorer;
    DvStepParams params;
    DvFrame *seed;
} Start;

static Start start(const char *name, const char *words)
{
    Start at = {.explorer = dv_explorer_open(name, &(DvSource){0}, DV_DEVICE_CPU, NULL, NULL)};
    g_test_queue_destroy((GDestroyNotify)dv_explorer_free, at.explorer);
    const DvSuite *suite = dv_explorer_get_suite(at.explorer);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(suite);
    at.params.settings = dv_test_settings(suite, words);
    dv_step_params_unpin(&at.params);
    at.seed = dv_explorer_begin(at.explorer, suite->first_seed, 0, &at.params, coverage, NULL);
    g_test_queue_destroy((GDestroyNotify)dv_frame_unref, at.seed);
    return at;
}

static void test_adds_up(void)
{
    static const char *const cases[][2] = {{"digits", "lambda1=2.5 lambda2=3"},
                                           {"digits", "preset=paper constraint=free"},
                                           {"digits", "lambda1=0 lambda2=0.5"},
                                           {"digits", "oracle=label constraint=dirt"},
                                           {"digits", "constraint=camera"},
                                           {"digits", "baseline=random max-steps=3"},
                                           {"driving", "lambda1=3"},
                                           {"pdf", ""},
                                           {"android", ""}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Start at = start(cases[i][0], cases[i][1]);
        g_autoptr(DvFrame) frame = dv_frame_ref(at.seed);
        for (int step = 0; step < 4 && dv_frame_can_step(frame, &at.params); step++) {
            DvFrame *next = dv_explorer_step(at.explorer, frame, &at.params, NULL);
            g_autoptr(DvAnatomy) ahead = dv_anatomy_new(at.explorer, frame, NULL, &at.params, NULL);
            g_autoptr(DvAnatomy) behind = dv_anatomy_new(at.explorer, frame, next, NULL, NULL);
            const double sum = ahead->scores + at.params.settings.lambda2 * ahead->neurons;
            g_assert_cmpfloat_with_epsilon(sum, next->ascent->objective, 1e-9);
            g_assert_cmpfloat(behind->moved->objective, ==, next->ascent->objective);
            g_assert_true(dv_inputs_equal(ahead->to->ascent->input, next->ascent->input));
            g_assert_true(dv_inputs_equal(ahead->moved->input, behind->moved->input));
            if (next->ascent->back_steps == 0 && next->ascent->target == ahead->moved->target)
                g_assert_true(dv_inputs_equal(ahead->moved->input, next->ascent->input));
            dv_frame_unref(frame);
            frame = next;
        }
        g_assert_cmpint(frame->ascent->step, >, 0);
    }
}

static void test_scores(void)
{
    const Start at = start("digits", "score=probability target=1 lambda1=7");
    g_autoptr(DvAnatomy) anatomy = dv_anatomy_new(at.explorer, at.seed, NULL, &at.params, NULL);
    for (int k = 0; k < 3; k++) {
        g_assert_cmpint(anatomy->shares[k].pushed, ==, k == 1);
        g_assert_cmpfloat_with_epsilon(anatomy->shares[k].score,
                                       (k == 1 ? -1.0 : 1.0) * at.seed->ascent->answers[k].confidence, 1e-6);
    }
}

/* The search itself works out the gradient only inside a rectangle that has been placed. */
static void test_gradients(void)
{
    const Start at = start("digits", "rect-x=9 rect-y=9 lambda2=0 target=0");
    const Start free = start("digits", "constraint=free lambda2=0 target=0");
    g_autoptr(DvAnatomy) anatomy = dv_anatomy_new(at.explorer, at.seed, NULL, &at.params, NULL);
    g_autoptr(DvAnatomy) whole = dv_anatomy_new(free.explorer, free.seed, NULL, &free.params, NULL);
    dv_test_assert_close(anatomy->gradient, whole->gradient, 28 * 28, 1e-6F);

    int moved = 0;
    for (int i = 0; i < 28 * 28; i++) {
        g_assert_true(anatomy->stride[i] == 0 || dv_rect_contains((DvRect){9, 9, 10, 10}, i % 28, i / 28));
        g_assert_cmpfloat(anatomy->stride[i] * anatomy->gradient[i], >=, 0);
        g_assert_cmpfloat_with_epsilon(at.seed->ascent->input.pixels[i] + anatomy->stride[i],
                                       anatomy->moved->input.pixels[i], 0.501);
        moved += anatomy->stride[i] != 0;
    }
    g_assert_cmpint(moved, >, 30);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/anatomy/the-parts-add-up-to-the-step-that-the-search-takes", test_adds_up);
    g_test_add_func("/anatomy/a-score-is-the-model-s-own-before-lambda1", test_scores);
    g_test_add_func("/anatomy/the-raw-gradient-is-whole-and-the-constrained-one-keeps-to-the-rectangle",
                    test_gradients);
    return g_test_run();
}
