/* The Explore page, with real pointer and key events. */
#include "app/explore/picture-view.h"
#include "app/harness.h"
#include "search/constraint/constraint.h"

static void test_rectangle(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    GtkWidget *now = dv_test_find(GTK_WIDGET(on.window), "now");
    DvBox box;
    g_assert_true(dv_picture_view_get_outline(DV_PICTURE_VIEW(now), &box));
    const double pixel = box.width / 10;
    dv_test_drag(on, now, box.x + box.width / 2, box.y + box.height / 2, -28 * pixel, 28 * pixel);
    g_assert_cmpstr(dv_test_get(on, "rect-x"), ==, "0");
    g_assert_cmpstr(dv_test_get(on, "rect-y"), ==, "18");

    g_assert_true(dv_picture_view_get_outline(DV_PICTURE_VIEW(now), &box));
    dv_test_drag(on, now, box.x + box.width, box.y, 4 * pixel, -2 * pixel);
    dv_test_act(on, "step");
    const DvAscent *ascent = dv_test_shown(on)->ascent;
    g_autoptr(cJSON) record = cJSON_CreateObject();
    dv_constraint_describe(ascent, record);
    g_assert_true(cJSON_Compare(dv_test_at(record, "rect"),
                                dv_test_at(dv_test_parse("{'rect': [0, 16, 14, 12]}"), "rect"), true));
    g_assert_cmpint(dv_test_shown(on)->distances.l0, >, 0);
}

static void test_mask(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    GtkWidget *seed = dv_test_find(GTK_WIDGET(on.window), "DvPictureView");
    const double width = gtk_widget_get_width(seed);
    dv_test_act(on, "constraint('free')");
    dv_test_act(on, "paint-mask");
    dv_test_drag(on, seed, 0.65 * width, 0.3 * width, 0, 0.4 * width);
    dv_test_act(on, "step");
    const DvAscent *ascent = dv_test_shown(on)->ascent;
    g_assert_cmpint(dv_test_shown(on)->distances.l0, >, 20);
    for (int i = 0; i < 784; i++)
        g_assert_true(ascent->input.pixels[i] == ascent->seed.pixels[i] ||
                      dv_rect_contains((DvRect){15, 4, 7, 20}, i % 28, i / 28));
}

static void test_keys(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    const int seed = dv_test_timeline(on)->seed;
    dv_test_xdotool(on, "key Right Right Right Left");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 2);
    dv_test_xdotool(on, "key r");
    g_assert_cmpint(dv_timeline_get_last(dv_test_timeline(on)), ==, 0);
    dv_test_xdotool(on, "key space");
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
    dv_test_xdotool(on, "key n n p");
    g_assert_cmpint(dv_test_timeline(on)->seed, ==, seed + 1);
}

static void test_typing(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    const int seed = dv_test_timeline(on)->seed;
    GtkWidget *row = dv_test_find(GTK_WIDGET(on.window), "lambda2");
    GtkWidget *entry = dv_test_find(row, "GtkEntry");
    gtk_widget_grab_focus(entry);
    dv_test_xdotool(on, "key n space Return");
    g_assert_cmpint(dv_test_timeline(on)->seed, ==, seed);
    dv_test_assert_contains(dv_test_get_notice(on), "Give a number");
    g_assert_cmpstr(gtk_editable_get_text(GTK_EDITABLE(entry)), ==, "0.5");

    gtk_widget_grab_focus(entry);
    dv_test_xdotool(on, "key 7 comma 5 Return");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "7.5");
    dv_test_point(on, dv_test_find(row, "GtkButton"), 10, 10);
    dv_test_xdotool(on, "click 1");
    g_assert_cmpfloat(dv_test_setup(on)->params.settings.lambda2, ==, 0.5);

    dv_test_drag(on, dv_test_find(row, "GtkScale"), 60, 2, -70, 0);
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "0.0");
}

static void test_inspector(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    GtkWidget *cells = dv_test_find(GTK_WIDGET(on.window), "cells");
    GtkWidget *inspector = dv_test_find(GTK_WIDGET(on.window), "side-inspector");
    gtk_widget_grab_focus(cells);
    dv_test_xdotool(on, "key Right Down Down Return");
    dv_test_settle(on);
    g_assert_cmpint(dv_test_setup(on)->chosen.neuron, ==, 9); /* conv2, channel 1 */
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 0);
    g_assert_true(gtk_widget_get_mapped(inspector));

    double mean = 0;
    for (int p = 0; p < 14 * 14; p++)
        mean += dv_inspector_model_get(dv_explore_model_get(dv_test_parts(on)->explore)->inspector)->map[p] /
                (14 * 14);
    g_assert_cmpfloat_with_epsilon(
        mean, dv_neurons_at(dv_test_setup(on)->suite, dv_test_shown(on)->ascent->neurons, DV_SCALE_NONE)[9],
        1e-5);

    g_signal_emit_by_name(dv_test_find(inspector, "target-neuron"), "clicked");
    dv_test_act(on, "step");
    g_assert_cmpint(dv_test_shown(on)->ascent->neuron_targets[0].neuron, ==, 9);
    g_assert_true(dv_test_shown(on)->ascent->neuron_targets[0].pinned);

    dv_test_xdotool(on, "key Escape");
    g_assert_false(gtk_widget_get_mapped(inspector));
}

static void test_seed_picker(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    GtkWidget *grid = dv_test_find(dv_test_find(GTK_WIDGET(on.window), "seeds"), "GtkGrid");
    dv_test_point(on, gtk_grid_get_child_at(GTK_GRID(grid), 1, 1), 10, 10);
    dv_test_xdotool(on, "click 1");
    g_assert_cmpint(dv_test_shown(on)->ascent->seed_index, ==, 48 + 7);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/pointer/the-rectangle-can-be-dragged-and-resized", test_rectangle);
    g_test_add_func("/pointer/single-keys-drive-the-timeline", test_keys);
    g_test_add_func("/pointer/a-value-can-be-typed-reset-and-slid", test_typing);
    g_test_add_func("/pointer/a-neuron-can-be-chosen-inspected-and-targeted", test_inspector);
    g_test_add_func("/pointer/a-thumbnail-chooses-its-seed", test_seed_picker);
    g_test_add_func("/pointer/a-painted-mask-holds-the-change", test_mask);
    return g_test_run();
}
