/* The window with a model that overflows, and with paths that are not UTF-8. */
#include "app/harness.h"
#include "base/text.h"
#include "draw/predictions.h"
#include "support/halves.h"

static void test_not_finite(void)
{
    const DvTestWindow on = dv_test_window_open(dv_test_write_halves_suite(
        "mine", dv_test_case_model("plain.onnx"), dv_test_write_overflowing_model()));
    const DvFrame *frame = dv_test_shown(on);
    g_autofree char *said = dv_predictions_describe(frame);
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "not a finite number");
    dv_test_assert_contains(said, "Second gives NaN or infinity.");
    g_assert_false(frame->ascent->is_finding);
    const DvModel *model = &frame->suite->models[1];
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&frame->params.settings);
    for (int n = 0; n < model->layers->n_neurons; n++)
        g_assert_false(
            dv_neuron_exceeds(frame->suite, frame->ascent->neurons, rule, model->first_neuron + n));

    dv_test_act(on, "lens('draw')");
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "not a finite number");

    /* The map around a finite seed reaches inputs that overflow. */
    for (const char *const *action = DV_NAMES("lens('overview')", "seed(7)", "constraint('free')", "step",
                                              "lens('map')", "page('coverage')");
         *action; action++)
        dv_test_act(on, *action);
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 0);
}

static DvTestWindow launch(void)
{
    g_application_activate(g_application_get_default());
    const DvTestWindow on =
        dv_test_window_watch(gtk_application_get_active_window(GTK_APPLICATION(g_application_get_default())));
    dv_test_settle(on);
    return on;
}

static void test_paths(void)
{
    dv_test_write_halves_suite("caf\xe9", dv_test_write_halves_model("even.onnx", 1, 1),
                               dv_test_write_halves_model("uneven.onnx", 1, 2));
    g_autofree char *target = dv_text_from_bytes(dv_test_path("caf\xe9/suite.json"));
    DvTestWindow on = launch();
    dv_test_act(on, dv_test_format("open-path('%s')", target));
    dv_test_act(on, "step");
    dv_test_act(on, dv_test_format("save-to('%s')", dv_test_path("saved.diverge")));
    dv_test_window_close(on);

    on = launch();
    g_assert_true(g_str_has_suffix(dv_test_setup(on)->suite->path, "/caf\xe9/suite.json"));
    dv_test_act(on, "open-path('digits')");
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("saved.diverge")));
    g_assert_true(g_str_has_suffix(dv_test_setup(on)->suite->path, "/caf\xe9/suite.json"));
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 1);
    dv_test_window_close(on);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/overflow/the-window-shows-no-class-and-covers-nothing", test_not_finite);
    g_test_add_func("/paths/the-last-suite-and-an-exploration-reopen-from-any-path", test_paths);
    return g_test_run();
}
