/* What a lecturer takes in hand. */
#include "app/harness.h"
#include "app/model/lenses/hand-lens.h"
#include "support/runs.h"

static void test_presenting(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    GtkWidget *now = dv_test_find(GTK_WIDGET(on.window), "now");
    const int width = gtk_widget_get_width(now);
    const double em = dv_widget_get_em(now);
    dv_test_set_speed(on, 0);
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(on.window), rest_seconds, 0.01);
    dv_test_point(on, now, 1, 1);
    dv_test_act(on, "page('tune')");
    dv_test_xdotool(on, "key F11");
    GtkWidget *strip = dv_test_find(GTK_WIDGET(on.window), "strip");
    for (const char *const *name = DV_NAMES("constraint", "lambda1", "lambda2", "step", "threshold"); *name;
         name++)
        g_assert_true(gtk_widget_get_mapped(dv_test_find(strip, *name)));
    g_assert_false(gtk_widget_get_mapped(dv_test_find(GTK_WIDGET(on.window), "margin")));
    g_assert_cmpint(gtk_widget_get_width(now), >, width * 13 / 10);
    g_assert_cmpfloat(dv_widget_get_em(now), >, 1.3 * em);

    dv_test_send(on, "demonstrate");
    DV_TEST_UNTIL(dv_test_timeline(on)->seed >= 56);
    dv_test_act(on, "pause");
    g_assert_cmpstr(dv_test_get(on, "demonstrate"), ==, "false");
    g_assert_cmpuint(dv_test_outcomes(on)->frames->len, >=, 3);
    dv_test_xdotool(on, "key Escape");
    g_assert_cmpint(gtk_widget_get_width(now), ==, width);
}

static void test_hand(void)
{
    const DvTestWindow on = dv_test_window_open("driving");
    dv_test_act(on, "lens('hand')");
    const DvHand *hand = dv_hand_lens_get(dv_test_lens(on, &dv_hand_lens_kind));
    const DvAscent *seed = dv_test_shown(on)->ascent;
    dv_test_act(on, "handle((0, -40.0))");
    const DvAscent *posed = dv_frames_get_last(hand->frames)->ascent;
    for (int i = 0; i < dv_shape_size(seed->suite->input); i++)
        g_assert_cmpfloat(posed->input.pixels[i], ==, MAX(seed->input.pixels[i] - 40, 0));
    g_assert_cmpfloat(posed->answers[0].value, !=, seed->answers[0].value);

    for (const char *const *name = DV_NAMES("camera", "fog", "shadow", "glare", "rain"); *name; name++) {
        dv_test_act(on, dv_test_format("constraint('%s')", *name));
        dv_test_act(on, "reset-handles");
        g_assert_cmpint(dv_frames_get_last(hand->frames)->distances.l0, ==, 0);
        GtkWidget *slider = dv_test_find(GTK_WIDGET(on.window), "handle-0");
        dv_test_drag(on, slider, gtk_widget_get_width(slider) * 0.6, gtk_widget_get_height(slider) / 2.0, 30,
                     0);
        g_assert_cmpint(dv_frames_get_last(hand->frames)->distances.l0, >, 1000);
    }
    g_assert_cmpint(dv_timeline_get_last(dv_test_timeline(on)), ==, 0);
}

static void test_rival(void)
{
    const DvTestWindow on = dv_test_window_open("fashion");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "constraint('free')");
    GtkWidget *name = dv_test_find(GTK_WIDGET(on.window), "rival-name");
    dv_test_point(on, name, 4, 4);
    dv_test_xdotool(on, "click 1");
    DV_TEST_UNTIL(gtk_widget_get_mapped(dv_test_find(GTK_WIDGET(on.window), "rival-search")));
    GtkWidget *search = dv_test_find(GTK_WIDGET(on.window), "rival-search");
    gtk_editable_set_text(GTK_EDITABLE(search), "bag");
    g_signal_emit_by_name(search, "activate");
    dv_test_act(on, "play");
    const DvAscent *ascent = dv_test_shown(on)->ascent;
    g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(name)), ==, "bag");
    g_assert_cmpint(ascent->state, ==, DV_ASCENT_FOUND);
    g_assert_cmpint(ascent->answers[ascent->dissenter].class, ==, 8);
}

static void test_wheel(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    const char *before = dv_test_get(on, "lambda1");
    GtkWidget *slider = dv_test_find(dv_test_find(GTK_WIDGET(on.window), "lambda1"), "GtkScale");
    dv_test_point(on, slider, gtk_widget_get_width(slider) / 2.0, gtk_widget_get_height(slider) / 2.0);
    dv_test_xdotool(on, "click 4 click 4");
    g_assert_cmpstr(dv_test_get(on, "lambda1"), ==, before);
}

static void test_stale(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    GtkWidget *stage = dv_test_find(GTK_WIDGET(on.window), "DvStage");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    g_assert_false(gtk_widget_has_css_class(stage, "stale"));
    dv_test_act(on, "constraint('dirt')");
    g_assert_true(gtk_widget_has_css_class(stage, "stale"));
    dv_test_act(on, "restart");
    g_assert_false(gtk_widget_has_css_class(stage, "stale"));
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/presenting/it-is-large-has-the-sliders-and-moves-from-seed-to-seed", test_presenting);
    g_test_add_func("/presenting/the-models-follow-the-light-and-the-weather-by-hand", test_hand);
    g_test_add_func("/presenting/a-class-is-found-by-its-name-and-reached", test_rival);
    g_test_add_func("/presenting/the-wheel-leaves-a-slider-alone", test_wheel);
    g_test_add_func("/presenting/a-result-of-other-settings-is-dimmed", test_stale);
    return g_test_run();
}
