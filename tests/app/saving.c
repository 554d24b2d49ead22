/* Explorations, figures, and the question before findings are dropped. */
#include "app/harness.h"
#include "support/runs.h"

static DvTestWindow find_one(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    return on;
}

static void test_exploration(void)
{
    const DvTestWindow on = find_one();
    dv_test_send(on, "note('first')");
    dv_test_send(on, "next-seed");
    dv_test_send(on, "step");
    dv_test_act(on, "step");
    dv_setup_model_pin(dv_test_parts(on)->setup, 2, 17);
    dv_test_send(on, "constraint('free')");
    dv_test_act(on, "play");
    dv_test_send(on, "position(3)");
    dv_test_act(on, dv_test_format("save-to('%s')", dv_test_path("mine")));
    g_assert_false(dv_outcomes_model_has_unsaved(dv_test_parts(on)->outcomes));
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("before")));

    const DvTestWindow again = dv_test_window_open("digits");
    dv_test_act(again, dv_test_format("open-path('%s')", dv_test_path("mine.diverge")));
    g_assert_cmpstr(dv_test_get_notice(again), ==, "");
    g_assert_true(dv_step_params_equal(&dv_test_setup(again)->params, &dv_test_setup(on)->params));
    g_assert_cmpint(dv_test_timeline(again)->position, ==, 3);
    g_assert_cmpuint(dv_test_timeline(again)->frames->len, ==, dv_test_timeline(on)->frames->len);
    for (int step = 0; step <= dv_timeline_get_last(dv_test_timeline(on)); step++)
        g_assert_cmpmem(
            dv_timeline_get_frame(dv_test_timeline(again), step)->ascent->input.pixels, 784 * sizeof(float),
            dv_timeline_get_frame(dv_test_timeline(on), step)->ascent->input.pixels, 784 * sizeof(float));
    g_assert_cmpuint(dv_review_count(dv_test_review(again)), ==, 2);
    dv_test_act(again, dv_test_format("export-to('%s')", dv_test_path("after")));
    dv_test_assert_same_run("before", "after");
    g_assert_true(dv_test_exists("after/marks.json"));

    dv_test_edit(dv_test_path("mine.diverge"), "\"timeline\"", "\"other\"");
    dv_test_act(again, dv_test_format("open-path('%s')", dv_test_path("mine.diverge")));
    dv_test_assert_contains(dv_test_get_notice(again), "timeline");
    g_assert_cmpint(dv_test_outcomes(again)->found, ==, 2);
}

static void test_fixture(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(
        on, dv_test_format("open-path('%s')", dv_test_source("tests/findings/format-1/exploration.diverge")));
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
    g_assert_cmpstr(dv_test_get(on, "seed"), ==, "54");
    g_assert_cmpstr(dv_test_get(on, "position"), ==, "2");
    g_assert_cmpstr(dv_test_get(on, "star"), ==, "true");
    dv_test_act(
        on, dv_test_format("load-settings('%s')", dv_test_source("tests/findings/format-1/settings.json")));
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "3.0");
}

static void test_asks(void)
{
    const DvTestWindow on = find_one();
    gtk_window_close(on.window);
    dv_test_answer("unsaved-dialog", "_Cancel");
    dv_test_act(on, "open-path('digits')");
    dv_test_answer("unsaved-dialog", "_Cancel");
    dv_test_settle(on);
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);

    const char *scratch = dv_test_format("%s", dv_test_timeline(on)->explored->folder);
    dv_test_act(on, "open-path('digits')");
    dv_test_answer("unsaved-dialog", "_Discard");
    dv_test_settle(on);
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 0);
    g_assert_cmpuint(dv_review_count(dv_test_review(on)), ==, 0);
    DV_TEST_UNTIL(!g_file_test(scratch, G_FILE_TEST_EXISTS));

    dv_test_act(on, "play");
    dv_test_act(on, "export-to('/dev/null/out')");
    g_assert_true(dv_outcomes_model_has_unsaved(dv_test_parts(on)->outcomes));
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("out")));
    g_autoptr(GtkWindow) window = g_object_ref(on.window);
    gtk_window_close(window);
    g_assert_false(gtk_widget_get_visible(GTK_WIDGET(window)));
}

static void test_figures(void)
{
    const DvTestWindow on = find_one();
    dv_test_send(on, "sweep-seeds(2)");
    dv_test_act(on, "sweep('step=5,20')");
    static const char *const files[] = {"step.png",     "step.gif",    "heatmap.svg", "confidence.pdf",
                                        "coverage.png", "neuron.svg",  "sweep.pdf",   "trade-off.png",
                                        "finding.svg",  "finding.gif", "matrix.png",  "by-model.png",
                                        "by-class.png"};
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        dv_test_act(on, dv_test_format("save-figure-to(('%.*s', '%s'))", (int)strlen(files[i]) - 4, files[i],
                                       dv_test_path(files[i])));
        g_assert_cmpuint(g_bytes_get_size(dv_test_read_bytes(dv_test_path(files[i]))), >, 4000);
    }
    dv_test_act(on, dv_test_format("save-figure-to(('heatmap', '%s'))", dv_test_path("a.jpg")));
    dv_test_assert_contains(dv_test_get_notice(on), ".png");

    dv_test_act(on, "copy-figure('step')");
    g_auto(GValue) image = G_VALUE_INIT;
    g_value_init(&image, GDK_TYPE_TEXTURE);
    g_assert_true(gdk_content_provider_get_value(
        gdk_clipboard_get_content(gtk_widget_get_clipboard(GTK_WIDGET(on.window))), &image, NULL));
    g_assert_cmpint(gdk_texture_get_width(g_value_get_object(&image)), ==, 2000);
}

static void test_formats(void)
{
    const DvTestWindow on = find_one();
    static const char *const cases[][3] = {{"html", "a.html", "a.html"},
                                           {"csv", "a.csv", "a.csv"},
                                           {"npy", "b", "b/inputs.npy"},
                                           {"images", "c", "c/5/000053-0.png"},
                                           {"pdf", "d", "d/000053-0.pdf"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        dv_test_act(on, dv_test_format("export-as(('explored', '%s', '%s'))", cases[i][0],
                                       dv_test_path(cases[i][1])));
        g_assert_true(dv_test_exists(cases[i][2]));
    }
    dv_test_act(on, "export");
    dv_test_answer("export-dialog", "_Cancel");
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/saving/an-exploration-comes-back-as-it-was", test_exploration);
    g_test_add_func("/saving/an-exploration-and-settings-of-format-1-open", test_fixture);
    g_test_add_func("/saving/unsaved-findings-are-asked-about", test_asks);
    g_test_add_func("/saving/every-figure-is-saved-or-copied", test_figures);
    g_test_add_func("/saving/explores-findings-export-in-any-format", test_formats);
    return g_test_run();
}
