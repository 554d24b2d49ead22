/* Undo and redo for settings, and what a slider leaves behind. */
#include "app/harness.h"

static GtkWidget *find(DvTestWindow on, const char *name)
{
    return dv_test_find(GTK_WIDGET(on.window), name);
}

static void test_keys(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    g_assert_false(gtk_widget_is_sensitive(find(on, "undo")));
    dv_test_act(on, "lambda2(3.0)");
    dv_test_act(on, "constraint('free')");
    dv_test_xdotool(on, "key ctrl+z");
    g_assert_cmpstr(dv_test_get(on, "constraint"), ==, "'occlusion'");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "3.0");
    dv_test_assert_contains(dv_test_get_notice(on), "Undid the change of");
    dv_test_xdotool(on, "key ctrl+z ctrl+z");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "0.5");
    dv_test_xdotool(on, "key ctrl+shift+z");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "3.0");

    dv_test_act(on, "lambda1(4.0)");
    g_assert_false(gtk_widget_is_sensitive(find(on, "redo")));
}

static void test_drag(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    dv_test_point(on, dv_test_find(find(on, "lambda2"), "GtkScale"), 60, 2);
    dv_test_xdotool(on, "mousedown 1");
    for (int i = 0; i < 4; i++)
        dv_test_xdotool(on, "mousemove_relative 20 0");
    dv_test_xdotool(on, "mouseup 1");
    const char *dragged = dv_test_get(on, "lambda2");
    g_assert_cmpstr(dragged, !=, "0.5");

    dv_test_point(on, find(on, "undo"), 10, 10);
    dv_test_xdotool(on, "click 1");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "0.5");
    g_assert_false(gtk_widget_is_sensitive(find(on, "undo")));
    dv_test_point(on, find(on, "redo"), 10, 10);
    dv_test_xdotool(on, "click 1");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, dragged);
}

static void test_six_drags(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(on.window), live_seconds, 1e3);
    for (int i = 0; i < 6; i++) {
        dv_test_drag(on, dv_test_find(find(on, "step"), "GtkScale"), 150 + 8 * i, 2, 5, 0);
        dv_test_settle(on);
        g_assert_cmpint(dv_test_shown(on)->ascent->state, ==, DV_ASCENT_FOUND);
    }
    g_assert_nonnull(dv_attempts_model_get(dv_test_parts(on)->attempts, 2));
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
    g_assert_true(dv_test_outcomes(on)->frames->pdata[0] == dv_test_shown(on));
    g_assert_cmpint(dv_test_review(on)->selection->total, ==, 1);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/undo/keys undo and redo one setting at a time", test_keys);
    g_test_add_func("/undo/a whole drag is one step, which the buttons undo and redo", test_drag);
    g_test_add_func("/undo/six drags of a slider leave one finding", test_six_drags);
    return g_test_run();
}
