/* Pinning an ascent, and the strip of recent attempts. */
#include "app/charts.h"
#include "app/harness.h"
#include "app/model/lenses/map-lens.h"

static GtkWidget *find(DvTestWindow on, const char *name)
{
    return dv_test_find(GTK_WIDGET(on.window), name);
}

static DvTestWindow open_played(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    return on;
}

static void play_with(DvTestWindow on, const char *setting)
{
    dv_test_act(on, setting);
    dv_test_act(on, "restart");
    dv_test_act(on, "play");
}

static void click(DvTestWindow on, GtkWidget *button)
{
    dv_test_point(on, button, 12, 12);
    dv_test_xdotool(on, "click 1");
}

static void append_labels(GtkWidget *widget, GString *text)
{
    if (GTK_IS_LABEL(widget) && gtk_widget_get_mapped(widget))
        g_string_append_printf(text, "%s|", gtk_label_get_text(GTK_LABEL(widget)));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        append_labels(child, text);
}

/* The labels that show in a widget, each before a bar. */
static const char *read_labels(GtkWidget *widget)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_labels(widget, text);
    return dv_test_format("%s", text->str);
}

static const DvPastAscent *get_attempt(DvTestWindow on, int index)
{
    return dv_attempts_model_get(dv_test_parts(on)->attempts, index);
}

static const char *list_attempts(DvTestWindow on)
{
    const char *list = "";
    for (int i = 0; get_attempt(on, i); i++)
        list = dv_test_format("%s%d", list, get_attempt(on, i)->number);
    return list;
}

static DvChart *make_chart(DvTestWindow on, DvChartFunc make)
{
    DvChart *chart = make(DV_VIEW_MODEL(dv_test_parts(on)->timeline));
    g_test_queue_destroy((GDestroyNotify)dv_chart_free, chart);
    return chart;
}

static void assert_ghost_of(const DvChart *chart, const DvChart *earlier)
{
    g_assert_cmpuint(chart->ghost->series->len, ==, 3);
    g_assert_cmpfloat(chart->x.high, >=, earlier->x.high);
    for (int k = 0; k < 3; k++) {
        const GArray *ghost = ((const DvSeries *)chart->ghost->series->pdata[k])->points;
        const GArray *own = ((const DvSeries *)earlier->series->pdata[k])->points;
        g_assert_cmpuint(ghost->len, ==, own->len);
        for (guint i = 0; i < own->len; i++)
            g_assert_cmpfloat(g_array_index(ghost, DvPoint, i).y, ==, g_array_index(own, DvPoint, i).y);
    }
}

static void test_pointer(void)
{
    const DvTestWindow on = open_played();
    const DvChart *confidence = make_chart(on, dv_chart_of_confidence);
    const DvChart *gains = make_chart(on, dv_chart_of_gains);
    g_autoptr(DvFrame) end = dv_frame_ref(dv_timeline_get_shown(dv_test_timeline(on)));
    click(on, find(on, "pin"));
    play_with(on, "step-size(25.0)");
    g_assert_cmpint(dv_test_timeline(on)->position, !=, end->ascent->step);
    assert_ghost_of(make_chart(on, dv_chart_of_confidence), confidence);
    assert_ghost_of(make_chart(on, dv_chart_of_gains), gains);

    dv_test_assert_contains(g_object_get_data(G_OBJECT(find(on, "pinned")), DV_SUMMARY_KEY),
                            dv_test_format("%.2f", end->distances.l2));
    g_assert_cmpstr(read_labels(find(on, "differences")), ==, "Step size|10|25|");
    const char *results = read_labels(find(on, "results"));
    dv_test_assert_contains(results,
                            dv_test_format("Step|%d|%d|", end->ascent->step, dv_test_timeline(on)->position));
    dv_test_assert_contains(results, dv_test_format("Neurons gained|%s|", strrchr(gains->title, ' ') + 1));

    click(on, find(on, "unpin"));
    g_assert_false(gtk_widget_get_mapped(find(on, "pinned")));
    g_assert_null(make_chart(on, dv_chart_of_confidence)->ghost);
}

static void test_keys(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    dv_test_xdotool(on, "key k");
    dv_test_assert_contains(dv_test_get_notice(on), "no ascent to pin");
    dv_test_xdotool(on, "key Right Right");
    dv_test_xdotool(on, "key k Right");
    g_assert_cmpuint(dv_test_timeline(on)->pinned->len, ==, 3);
    dv_test_assert_contains(read_labels(find(on, "DvComparisonCard")), "The settings are the same");
    dv_test_act(on, "lambda1(2.0)");
    dv_test_xdotool(on, "key Right");
    g_assert_cmpstr(read_labels(find(on, "differences")), ==,
                    "λ1 Disagreement|1|2|Other settings up to|–|step 3|");
    dv_test_xdotool(on, "key u");
    g_assert_null(dv_test_timeline(on)->pinned);
}

static void test_unlike(void)
{
    const DvTestWindow on = open_played();
    dv_test_act(on, "pin");
    dv_test_act(on, "seed(0)");
    g_assert_cmpstr(make_chart(on, dv_chart_of_confidence)->ghost->title, ==, "Pinned, other class");
    g_assert_cmpstr(read_labels(find(on, "differences")), ==, "Seed|53|0|");
    dv_test_act(on, "criterion('tknc')");
    g_assert_cmpuint(make_chart(on, dv_chart_of_gains)->ghost->series->len, ==, 0);
    dv_test_act(on, "strategy('variety')");
    g_assert_cmpstr(make_chart(on, dv_chart_of_confidence)->ghost->title, ==, "Pinned: not alike");
}

/* Its place along the first axis is worked out here from the pixels. */
static void test_map(void)
{
    const DvTestWindow on = open_played();
    const DvMapping *mapping = dv_map_lens_get(dv_test_lens(on, &dv_map_lens_kind));
    dv_test_act(on, "pin");
    play_with(on, "step-size(25.0)");
    dv_test_send(on, "lens('map')");
    DV_TEST_UNTIL(mapping->ghost);
    const DvAscent *now = dv_test_shown(on)->ascent;
    const DvAscent *pinned = dv_frames_get_last(dv_test_timeline(on)->pinned)->ascent;
    double product = 0;
    double square = 0;
    for (int i = 0; i < 784; i++) {
        const double change = now->input.pixels[i] - now->seed.pixels[i];
        product += change * (pinned->input.pixels[i] - now->seed.pixels[i]);
        square += change * change;
    }
    g_assert_cmpfloat_with_epsilon(mapping->ghost[pinned->step].along, product / square, 1e-9);

    dv_test_send(on, "next-seed");
    DV_TEST_UNTIL(!mapping->map);
    DV_TEST_UNTIL(mapping->map);
    dv_test_draw(on);
    g_assert_null(mapping->ghost);
    dv_test_assert_contains(g_object_get_data(G_OBJECT(find(on, "decision-map")), DV_SUMMARY_KEY),
                            "began at another seed");
}

static void test_strip(void)
{
    const DvTestWindow on = open_played();
    g_autoptr(DvFrame) first = dv_frame_ref(dv_timeline_get_shown(dv_test_timeline(on)));
    dv_test_act(on, "next-seed");
    play_with(on, "step-size(25.0)");
    const int found = dv_test_outcomes(on)->found;
    GtkWidget *older = gtk_widget_get_first_child(find(on, "attempts"));
    click(on, older);
    dv_test_assert_contains(read_labels(older), "Step size: 10 (now 25)");
    dv_test_xdotool(on, "key Return");
    g_assert_true(dv_test_shown(on) == first);
    g_assert_cmpint(dv_test_timeline(on)->seed, ==, 53);
    g_assert_cmpstr(dv_test_get(on, "step-size"), ==, "10.0");
    g_assert_false(dv_timeline_will_branch(dv_test_timeline(on)));
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, found);
    g_assert_cmpstr(list_attempts(on), ==, "12");

    dv_test_xdotool(on, "mousemove 0 0");
    gtk_widget_grab_focus(gtk_widget_get_next_sibling(older));
    dv_test_xdotool(on, "key Return");
    dv_test_xdotool(on, "key Down Return");
    g_assert_true(dv_test_timeline(on)->pinned == get_attempt(on, 1)->frames);
    dv_test_act(on, "bring-back(9)");
    dv_test_assert_contains(dv_test_get_notice(on), "Attempt 9 is not among");
}

static void test_recent(void)
{
    const DvTestWindow on = open_played();
    play_with(on, "step-size(10.0)");
    dv_test_act(on, "step"); /* Toward a surer finding */
    dv_test_act(on, "play");
    g_assert_cmpstr(list_attempts(on), ==, "1");
    dv_test_act(on, "pin");
    for (int seed = 0; seed < 8; seed++) {
        dv_test_act(on, dv_test_format("seed(%d)", seed));
        dv_test_act(on, "step");
    }
    g_assert_cmpstr(list_attempts(on), ==, "145678");
}

static void test_slider(void)
{
    const DvTestWindow on = open_played();
    const DvExplore *explore = dv_explore_model_get(dv_test_parts(on)->explore);
    DV_PLAYBACK_MODEL_SET(explore->playback, live_seconds, 60);
    for (int size = 20; size < 25; size++) {
        const guint serial = dv_test_timeline(on)->serial;
        dv_live_preview_slide(explore->live, dv_setting_find("step"), size);
        DV_TEST_UNTIL(dv_test_timeline(on)->serial != serial);
    }
    dv_test_settle(on);
    g_assert_cmpstr(list_attempts(on), ==, "12");
    g_assert_cmpfloat(dv_frames_get_last(get_attempt(on, 1)->frames)->params.settings.step, ==, 24);
}

static void test_table(void)
{
    const DvTestWindow on = dv_test_window_open("pdf");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    dv_test_act(on, "pin");
    dv_test_act(on, "restart");
    dv_test_assert_contains(g_object_get_data(G_OBJECT(find(on, "changes")), DV_SUMMARY_KEY),
                            "No change yet");
    dv_test_assert_contains(g_object_get_data(G_OBJECT(find(on, "pinned-changes")), DV_SUMMARY_KEY),
                            " changed");
    g_assert_true(gtk_widget_get_mapped(find(on, "verdicts")));
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/pin/a-pinned-ascent-stays-with-its-curves-picture-and-settings", test_pointer);
    g_test_add_func("/pin/keys-pin-the-steps-so-far-and-unpin", test_keys);
    g_test_add_func("/pin/a-ghost-that-measures-something-else-says-so", test_unlike);
    g_test_add_func("/pin/the-map-shows-a-ghost-of-the-same-seed-only", test_map);
    g_test_add_func("/pin/an-attempt-can-be-brought-back-or-pinned", test_strip);
    g_test_add_func("/pin/the-strip-keeps-the-pinned-and-the-newest-once-each", test_recent);
    g_test_add_func("/pin/a-slider-s-way-leaves-one-attempt", test_slider);
    g_test_add_func("/pin/features-get-a-second-table", test_table);
    return g_test_run();
}
