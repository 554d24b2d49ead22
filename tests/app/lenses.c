#include "app/harness.h"
#include "app/model/lenses/map-lens.h"
#include "app/model/lenses/sketch-lens.h"
#include "draw/map-plot.h"
#include "support/runs.h"

static const char *get_summary(DvTestWindow on, const char *name)
{
    return g_object_get_data(G_OBJECT(dv_test_find(GTK_WIDGET(on.window), name)), DV_SUMMARY_KEY);
}

static void test_slowly(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_point(on, dv_test_find(GTK_WIDGET(on.window), "headline"), 5, 5);
    dv_test_xdotool(on, "type 2");
    for (const char *const *line = (const char *const[]){"5: c ←", "10: obj ←", "11: grad ←", "13: grad ←",
                                                         "14: x ←", "15: if", NULL};
         *line; line++) {
        dv_test_assert_contains(get_summary(on, "algorithm"), *line);
        g_assert_cmpint(dv_test_timeline(on)->position, ==, 0);
        dv_test_xdotool(on, "key Right");
    }
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 1);
    g_assert_cmpstr(dv_test_get(on, "phase"), ==, "'forward'");
    dv_test_xdotool(on, "key Left");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 0);
    g_assert_cmpstr(dv_test_get(on, "phase"), ==, "'verdict'");

    dv_test_act(on, "lambda1(3.0)");
    dv_test_assert_contains(get_summary(on, "sums"),
                            dv_test_format("− 3 × %.3g", dv_test_shown(on)->ascent->answers[2].margin));
    while (dv_test_outcomes(on)->found == 0)
        dv_test_act(on, "next-phase");
    dv_test_assert_contains(get_summary(on, "algorithm"), "17: keep x");
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "now says");
}

static void test_map(void)
{
    const DvTestWindow on = dv_test_window_open("pdf");
    GtkWidget *view = dv_test_find(GTK_WIDGET(on.window), "decision-map");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "lens('map')");
    const DvMapping *shown = dv_map_lens_get(dv_test_lens(on, &dv_map_lens_kind));
    g_autoptr(DvDecisionMap) map = dv_decision_map_ref(shown->map);
    g_assert_cmpint(map->n_known, ==, DV_MAP_CELLS);
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 0); /* Looking ahead finds nothing */

    dv_test_act(on, "play");
    g_assert_true(shown->map == map);
    g_assert_true(
        dv_inputs_equal(dv_test_shown(on)->ascent->input, dv_decision_map_get_end(map)->ascent->input));

    const DvBox box = dv_map_plot_fit(dv_widget_get_box(view), dv_widget_get_em(view));
    dv_test_point(on, view, box.x + box.width * (DV_MAP_SEED_COLUMN + 0.5) / DV_MAP_COLUMNS,
                  box.y + box.height / 2);
    dv_test_assert_contains(get_summary(on, "decision-map"), "At 0.00 along and 0.00 across");
    gtk_widget_grab_focus(view);
    dv_test_xdotool(on, "key Right Right Right Right");
    dv_test_assert_contains(get_summary(on, "decision-map"), "At 0.25 along");

    dv_test_act(on, "position(0)");
    dv_test_send(on, "step-size(0.03)");
    DV_TEST_UNTIL(shown->map != map);
    g_assert_cmpint(shown->map->plane->n_steps, >, map->plane->n_steps);
}

static void test_drawing(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    GtkWidget *paper = dv_test_find(GTK_WIDGET(on.window), "paper");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "lens('draw')");
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "All three models say 5");
    dv_test_act(on, "clear-drawing");

    /* A 7, which the verdicts follow before the button is up. */
    const double x = gtk_widget_get_width(paper) / 2.0;
    const double side = MIN(gtk_widget_get_width(paper), gtk_widget_get_height(paper));
    const double y = gtk_widget_get_height(paper) / 2.0;
    dv_test_point(on, paper, x - 0.22 * side, y - 0.22 * side);
    dv_test_xdotool(on, "mousedown 1");
    dv_test_point(on, paper, x + 0.2 * side, y - 0.22 * side);
    dv_test_point(on, paper, x - 0.05 * side, y + 0.36 * side);
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "All three models say 7");
    dv_test_xdotool(on, "mouseup 1");
    g_auto(DvInput) seven = dv_input_copy(dv_sketch_lens_get(dv_test_lens(on, &dv_sketch_lens_kind))->input);
    dv_test_act(on, "stroke([(0.1, 0.9), (0.9, 0.9)])");
    dv_test_act(on, "undo-drawing");
    dv_test_act(on, "use-drawing");
    g_assert_true(dv_inputs_equal(seven, dv_test_shown(on)->ascent->seed));
    dv_test_act(on, "constraint('free')");
    dv_test_act(on, "play");

    /* A second drawing, by keyboard, leaves the first one's finding. */
    dv_test_act(on, "lens('draw')");
    gtk_widget_grab_focus(dv_test_find(GTK_WIDGET(on.window), "paper"));
    dv_test_xdotool(on, "key Up shift+Up shift+Right");
    g_assert_false(dv_inputs_equal(seven, dv_sketch_lens_get(dv_test_lens(on, &dv_sketch_lens_kind))->input));
    dv_test_act(on, "clear-drawing");
    dv_test_act(on, "stroke([(0.5, 0.17), (0.5, 0.83)])");
    dv_test_act(on, "use-drawing");
    g_assert_cmpint(dv_test_timeline(on)->seed, ==, 1);
    dv_test_act(on, "play");
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("drawn")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify drawn"), "confirmed"), ==, 2);

    dv_test_act(on, dv_test_format("save-to('%s')", dv_test_path("drawn.diverge")));
    const DvTestWindow again = dv_test_window_open("pdf");
    dv_test_act(again, "lens('draw')");
    dv_test_assert_contains(dv_test_get_notice(again), "that lens is for pictures");
    dv_test_act(again, dv_test_format("open-path('%s')", dv_test_path("drawn.diverge")));
    g_assert_cmpint(dv_test_outcomes(again)->found, ==, 2);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/lenses/slowly-lights-each-line-and-writes-out-the-live-objective", test_slowly);
    g_test_add_func("/lenses/the-map-holds-still-during-play-and-follows-the-settings", test_map);
    g_test_add_func("/lenses/a-drawn-digit-is-judged-at-once-and-gives-findings-that-verify", test_drawing);
    return g_test_run();
}
