/* Opening suites, good and bad, and the parts of the window that are made only when wanted. */
#include "app/harness.h"

static const char *write_suite(int n_models, const char *seeds)
{
    const char *models = "";
    for (int k = 0; k < n_models; k++)
        models = dv_test_format("%s%s{'name': '<b>A & very long name for model number %d', 'file': "
                                "'%s/lenet%c.onnx', 'std': 255}",
                                models, k ? ", " : "", k, dv_test_source("models/digits"), "145"[k % 3]);
    return dv_test_write_json(
        "suite.json",
        dv_test_format("{'format': 1, 'name': '<i>&', 'models': [%s], 'seeds': '%s',"
                       " 'input': {'type': 'image', 'width': 28, 'height': 28, 'channels': 1}}",
                       models, seeds ? seeds : dv_test_source("data/mnist/t10k-images-idx3-ubyte.gz")));
}

static void test_bad_at_start(void)
{
    const DvTestWindow on = dv_test_window_open(dv_test_write_json("<cut>.json", "{'format': 1, "));
    GtkWidget *page = dv_test_find(GTK_WIDGET(on.window), "empty");
    g_assert_true(gtk_widget_get_mapped(page));
    dv_test_assert_contains(adw_status_page_get_description(ADW_STATUS_PAGE(page)), "&lt;cut&gt;.json");

    for (const char *const *action = (const char *const[]){"step-back", "restart", "next-seed", "position(3)",
                                                           "export", "export-to('')", NULL};
         *action; action++)
        dv_test_act(on, *action);
    dv_test_act(on, "open-path('digits')");
    g_assert_false(gtk_widget_get_mapped(page));
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "All three models say 5");
}

static void test_bad_later(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(on, "step");
    dv_test_act(on, "open-path('/nowhere/suite.json')");
    dv_test_assert_contains(dv_test_get_text(on, "notice"), "/nowhere/suite.json");
    dv_test_send(on, dv_test_format("open-path('%s')", write_suite(1, NULL)));
    dv_test_act(on, "cancel-open");
    dv_test_act(on, "step");
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "Step 2: All three models say 5");
}

static void test_bad_seed(void)
{
    dv_test_copy(dv_test_write_png("seeds/a.png", (DvShape){28, 28, 1}, dv_test_random_floats(784, 0, 0, 0)),
                 "seeds/b.png", 40);
    const DvTestWindow on = dv_test_window_open(write_suite(1, dv_test_path("seeds")));
    dv_test_act(on, "next-seed");
    dv_test_assert_contains(dv_test_get_notice(on), "b.png");
    dv_test_act(on, "next-seed");
    dv_test_act(on, "step");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 1);
}

static void test_counts_of_models(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    for (const int *count = (const int[]){6, 1, 2, DV_MAX_MODELS, 0}; *count; count++) {
        dv_test_send(on, "play");
        const bool asks = *count != 6 && dv_outcomes_model_has_unsaved(dv_test_parts(on)->outcomes);
        dv_test_send(on, dv_test_format("open-path('%s')", write_suite(*count, NULL)));
        if (asks)
            dv_test_answer("unsaved-dialog", "_Discard");
        dv_test_settle(on);
        dv_test_send(on, "preset('guided')");
        dv_test_act(on, "play");
        g_assert_cmpint(dv_test_setup(on)->suite->n_models, ==, *count);
        g_assert_cmpint(dv_test_outcomes(on)->found, ==, *count > 1);
        g_assert_cmpint(dv_widget_measure_least(GTK_WIDGET(on.window), GTK_ORIENTATION_HORIZONTAL), <=, 1366);
        g_assert_cmpint(dv_widget_measure_least(GTK_WIDGET(on.window), GTK_ORIENTATION_VERTICAL), <=, 700);
    }
}

static void test_advanced(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    GtkWidget *window = GTK_WIDGET(on.window);
    gtk_expander_set_expanded(GTK_EXPANDER(dv_test_find(window, "advanced")), TRUE);
    gtk_switch_set_active(GTK_SWITCH(dv_test_find(dv_test_find(window, "walk-back"), "GtkSwitch")), FALSE);
    g_assert_cmpstr(dv_test_get(on, "walk-back"), ==, "false");
    g_assert_false(gtk_widget_get_visible(dv_test_find(window, "dirt-size")));
    dv_test_act(on, "constraint('dirt')");
    g_assert_true(gtk_widget_get_visible(dv_test_find(window, "dirt-size")));
    g_assert_cmpstr(dv_test_get(on, "step-size"), ==, "255.0");
}

static void test_other_windows(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    GListModel *windows = gtk_window_get_toplevels();
    for (const char *const *action = (const char *const[]){"about", "shortcuts", NULL}; *action; action++) {
        g_action_group_activate_action(G_ACTION_GROUP(g_application_get_default()), *action, NULL);
        dv_test_settle(on);
        g_assert_cmpuint(g_list_model_get_n_items(windows), ==, 2);
        g_autoptr(GtkWindow) other = g_list_model_get_item(windows, 1);
        gtk_window_destroy(other);
    }
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/opening/a-bad-suite-at-the-start-gets-a-status-page", test_bad_at_start);
    g_test_add_func("/opening/a-bad-or-cancelled-suite-leaves-what-was-open", test_bad_later);
    g_test_add_func("/opening/a-bad-seed-can-be-passed-over", test_bad_seed);
    g_test_add_func("/opening/any-count-of-models-with-any-names-fits-a-small-screen", test_counts_of_models);
    g_test_add_func("/opening/advanced-settings-follow-the-constraint", test_advanced);
    g_test_add_func("/opening/about-and-shortcuts-open", test_other_windows);
    return g_test_run();
}
