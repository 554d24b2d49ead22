/* The Compare page. */
#include "app/harness.h"
#include "app/preferences.h"
#include "support/copies.h"

static GtkWidget *find(DvTestWindow on, const char *name)
{
    return dv_test_find(GTK_WIDGET(on.window), name);
}

static const DvCompareState *get_comparing(DvTestWindow on)
{
    return dv_compare_model_get(dv_workspace_list_get(on.list)->compare);
}

static void click(DvTestWindow on, GtkWidget *button)
{
    dv_test_point(on, button, 10, 10);
    dv_test_xdotool(on, "click 1");
}

static DvTestWindow drop(const char *candidate, int count)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    dv_test_xdotool(on, "key alt+6");
    dv_test_act(on, dv_test_format("drop(['%s', '%s'])", dv_test_get_lenet(), candidate));
    dv_test_act(on, dv_test_format("compare-count(%d)", count));
    g_assert_cmpstr(dv_test_get_text(on, "compare-reference"), ==, "lenet5.onnx");
    return on;
}

static void test_cases(void)
{
    const DvTestWindow on = drop(dv_test_write_copy("swapped.onnx", DV_TEST_SWAPPED, true), 20);
    dv_test_write_digits("few", "t10k", 20);
    dv_test_act(on, dv_test_format("drop(['%s'])", dv_test_path("few-images")));
    dv_test_act(on, dv_test_format("compare-labels('%s')", dv_test_path("few-labels")));
    click(on, find(on, "start-compare"));
    g_assert_cmpstr(dv_test_get_text(on, "conclusion"), ==, "Fail: swapped does not behave like lenet5");
    dv_test_assert_contains(dv_test_get_text(on, "evidence-layers"), "departs is logits");
    const DvComparison *result = get_comparing(on)->result;

    click(on, dv_test_find(find(on, "already-split"), "explore-case"));
    g_assert_cmpstr(dv_test_get(on, "page"), ==, "'explore'");
    g_assert_cmpint(dv_test_timeline(on)->seed, ==, g_array_index(result->splits, DvCase, 0).seed);
    g_assert_cmpint(dv_test_shown(on)->ascent->state, ==, DV_ASCENT_ALREADY_DISAGREED);

    dv_test_act(on, "page('compare')");
    gtk_widget_grab_focus(dv_test_find(find(on, "deepest-splits"), "explain-case"));
    dv_test_xdotool(on, "key Return");
    DV_TEST_UNTIL(g_str_equal(dv_test_get(on, "page"), "'explore'"));
    dv_test_settle(on);
    g_assert_cmpstr(dv_test_get(on, "lens"), ==, "'why'");
    g_assert_true(
        dv_inputs_equal(dv_test_shown(on)->ascent->input, g_array_index(result->deepest, DvCase, 0).after));

    /* Of the first 20 digits, the 5s are at 8 and 15, and the 3 at 18. */
    dv_test_act(on, "review-comparison");
    dv_test_assert_contains(dv_test_get_text(on, "split-seeds"), "3 seeds split the models");
    click(on, dv_test_find(find(on, "DvSplitSeedsView"), "GtkButton"));
    g_assert_cmpint(dv_test_timeline(on)->seed, ==, 8);

    dv_test_act(on, "page('compare')");
    g_assert_false(gtk_widget_get_mapped(find(on, "compare-stale")));
    dv_test_act(on, "swap-compared");
    g_assert_true(gtk_widget_get_mapped(find(on, "compare-stale")));
}

static void test_cancel(void)
{
    const DvTestWindow on = drop(dv_test_write_copy("copy.onnx", DV_TEST_EXACT, true), 10000);
    dv_test_send(on, "start-compare");
    DV_TEST_UNTIL(dv_view_model_get_progress(DV_VIEW_MODEL(dv_workspace_list_get(on.list)->compare)) > 0 &&
                  get_comparing(on)->so_far.seeds > 0);
    dv_test_draw(on);
    g_assert_true(gtk_widget_get_mapped(find(on, "cancel-compare")));
    dv_test_act(on, "cancel-compare");
    g_assert_null(get_comparing(on)->result);
    g_assert_true(gtk_widget_get_mapped(find(on, "start-compare")));
}

static void test_runtime(void)
{
    const char *noisy = dv_test_write_copy("noisy.onnx", DV_TEST_NOISY, true);
    const DvTestWindow on = drop(dv_test_write_json("unread.onnx", "<unreadable>"), 3);
    dv_test_act(on, "start-compare");
    dv_test_assert_contains(adw_status_page_get_description(ADW_STATUS_PAGE(find(on, "compare-status"))),
                            "unread.onnx");

    g_autoptr(GSettings) preferences = dv_preferences_open(NULL);
    g_settings_set_boolean(preferences, "tour-offered", TRUE);
    dv_preferences_attach(preferences, on.window);
    g_settings_set_string(preferences, "runtime-command", dv_test_mock_command(noisy, "good"));
    dv_test_act(on, "runtime('command')");
    dv_test_act(on, "start-compare");
    dv_test_assert_contains(dv_test_get_text(on, "evidence-runtime"), "Mock <1> 1.0 gave");
    const DvCase *deepest = &g_array_index(get_comparing(on)->result->deepest, DvCase, 0);
    dv_test_act(on, dv_test_format("explain-case(%d)", deepest->seed));
    g_assert_true(dv_inputs_equal(dv_test_shown(on)->ascent->input, deepest->after));
    for (const char *const *lens = DV_NAMES("network", "slowly", "overview"); *lens; lens++)
        dv_test_act(on, dv_test_format("lens('%s')", *lens));
    g_settings_reset(preferences, "runtime");
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/compare/two dropped files give a verdict, and its cases open in Explore and Why",
                    test_cases);
    g_test_add_func("/compare/it shows progress, and can be cancelled", test_cancel);
    g_test_add_func("/compare/the command from the preferences answers for a file that cannot be read",
                    test_runtime);
    return g_test_run();
}
