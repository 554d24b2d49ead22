#include "app/harness.h"
#include "app/model/lenses/why-lens.h"
#include "draw/why-layout.h"
#include "support/runs.h"

static const DvExplaining *get_shown(DvTestWindow on)
{
    return dv_why_model_get(dv_why_lens_get_model(dv_test_lens(on, &dv_why_lens_kind)));
}

static const char *get_summary(GtkWidget *area)
{
    return g_object_get_data(G_OBJECT(area), DV_SUMMARY_KEY);
}

static DvTestWindow open_at_finding(const char *suite)
{
    const DvTestWindow on = dv_test_window_open(suite);
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    return on;
}

static void test_follows(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    dv_test_point(on, dv_test_find(GTK_WIDGET(on.window), "headline"), 5, 5);
    dv_test_xdotool(on, "type 5");
    dv_test_settle(on);
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "Step 0: Nothing has changed yet");

    dv_test_act(on, "play");
    const DvAscent *found = dv_test_shown(on)->ascent;
    const DvReasons *own = &get_shown(on)->why->explanation->models[found->dissenter];
    dv_test_assert_contains(dv_test_get_text(on, "headline"),
                            dv_test_format("Step %d: LeNet-5 now says 3, mostly because of", found->step));
    g_assert_cmpfloat_with_epsilon(own->margins[DV_AT_INPUT], found->margins[found->dissenter], 1e-5);

    dv_test_xdotool(on, "key Left Left Left Left Left Left Left Left Left Left Left");
    dv_test_settle(on);
    dv_test_assert_contains(dv_test_get_text(on, "headline"),
                            dv_test_format("Step %d: LeNet", found->step - 11));
    g_assert_true(dv_inputs_equal(get_shown(on)->why->explanation->inputs[DV_AT_INPUT],
                                  dv_test_shown(on)->ascent->input));

    dv_test_act(on, dv_test_format("save-figure-to(('why', '%s'))", dv_test_path("why.pdf")));
    g_assert_true(dv_test_exists("why.pdf"));
    dv_test_act(on, "lens('overview')");
    g_assert_null(get_shown(on)->why);
}

static void assert_chosen(DvTestWindow on, int model, int index)
{
    const DvReasons *own = &get_shown(on)->why->explanation->models[model];
    g_assert_cmpint(dv_test_setup(on)->chosen.model, ==, model);
    g_assert_cmpint(dv_test_setup(on)->chosen.neuron, ==,
                    own->sites.carrier->first_neuron + own->carriers[index].channel);
}

static void test_pointer(void)
{
    const DvTestWindow on = open_at_finding("digits");
    GtkWidget *area = dv_test_find(GTK_WIDGET(on.window), "why");
    dv_test_act(on, "lens('why')");
    const DvSuite *suite = dv_test_setup(on)->suite;
    const DvWhyLayout layout = dv_why_lay_out(suite, dv_widget_get_box(area), dv_widget_get_em(area));
    const DvBox box = dv_why_layout_get_carrier(&layout, suite, 2, 1);
    dv_test_point(on, area, box.x + 20, box.y + 20);
    dv_test_xdotool(on, "click 1");
    dv_test_settle(on);
    assert_chosen(on, 2, 1);
    dv_test_xdotool(on, "key Escape");

    g_autoptr(DvChart) chart = dv_why_make_chart(get_shown(on)->why);
    const DvPoint point = dv_why_layout_get_layer(&layout, get_shown(on)->why, chart, 2, 6);
    dv_test_point(on, area, point.x, point.y);
    dv_test_assert_contains(get_summary(area), "LeNet-5, logits: moved by");
    dv_test_xdotool(on, "click 1");
    g_assert_cmpstr(dv_test_get(on, "lens"), ==, "'network'");
}

static void test_keys(void)
{
    const DvTestWindow on = open_at_finding("pdf");
    GtkWidget *area = dv_test_find(GTK_WIDGET(on.window), "why");
    dv_test_point(on, dv_test_find(GTK_WIDGET(on.window), "headline"), 5, 5);
    dv_test_act(on, "lens('why')");
    dv_test_assert_contains(get_summary(area), "no map of where it looks");
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "because of the change in ");
    gtk_widget_grab_focus(area);
    dv_test_xdotool(on, "key Down Down Right Right Return");
    dv_test_settle(on);
    assert_chosen(on, 1, 2);
    dv_test_xdotool(on, "key Escape");

    gtk_widget_grab_focus(area);
    dv_test_xdotool(on, "key Down Down Down Down Down Down Down");
    dv_test_assert_contains(get_summary(area), "Dense-4, dense1: moved by");
    dv_test_xdotool(on, "key Return");
    g_assert_cmpstr(dv_test_get(on, "lens"), ==, "'network'");
}

/* The first job only gets as far as its time allows, but each can be stopped before it begins. */
static void test_stop(void)
{
    const DvTestWindow on = open_at_finding("driving");
    dv_test_send(on, "lens('why')");
    DV_TEST_UNTIL(get_shown(on)->why);
    g_signal_emit_by_name(dv_test_find(GTK_WIDGET(on.window), "stop-explaining"), "clicked");
    g_assert_true(get_shown(on)->is_stopped);
    DV_TEST_UNTIL(dv_view_model_is_idle(dv_test_lens(on, &dv_why_lens_kind)));
    g_signal_emit_by_name(dv_test_find(GTK_WIDGET(on.window), "resume-explaining"), "clicked");
    dv_test_settle(on);
    g_assert_cmpint(get_shown(on)->why->explanation->sharpness, ==, DV_EXPLAINED_SHARPLY);
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "° more to the ");

    /* Closing the window while it works leaves nothing behind. */
    dv_test_send(on, "step-back");
    DV_TEST_UNTIL(
        dv_view_model_is_busy(DV_VIEW_MODEL(dv_why_lens_get_model(dv_test_lens(on, &dv_why_lens_kind)))));
}

static GtkWidget *find_dialog(void)
{
    GListModel *windows = gtk_window_get_toplevels();
    for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
        g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
        if (g_str_equal(gtk_widget_get_name(window), "why-dialog"))
            return window;
    }
    return NULL;
}

/* The run is of other models than those that are open. */
static void test_findings_page(void)
{
    dv_test_json("run pdf --first 3 --out run");
    const char *id = dv_test_at(dv_test_read_lines("run/findings.jsonl"), "1.id")->valuestring;
    const DvTestWindow on = dv_test_window_open("digits");
    dv_review_model_open(dv_test_parts(on)->review, dv_test_path("run"));
    dv_test_act(on, "page('findings')");
    dv_test_act(on, dv_test_format("finding('%s')", id));
    dv_test_point(on, dv_test_find(GTK_WIDGET(on.window), "finding-headline"), 5, 5);
    dv_test_xdotool(on, "type w");
    dv_test_settle(on);
    g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(dv_test_find(find_dialog(), "why-headline"))), ==,
                    dv_test_at(dv_test_json("explain run --id %s", id), "headline")->valuestring);
    gtk_window_close(GTK_WINDOW(find_dialog()));
    DV_TEST_UNTIL(!dv_why_model_get(dv_test_parts(on)->why)->why);

    dv_test_act(on, dv_test_format("export-as(('current', 'html-why', '%s'))", dv_test_path("report.html")));
    dv_test_assert_contains(dv_test_read(dv_test_path("report.html")), "because of the change in ");
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/why/it-follows-the-cursor", test_follows);
    g_test_add_func("/why/a-click-opens-a-neuron-or-a-layer", test_pointer);
    g_test_add_func("/why/the-keys-open-a-neuron-or-a-layer", test_keys);
    g_test_add_func("/why/it-can-be-stopped-and-goes-on", test_stop);
    g_test_add_func("/why/the-findings-page-and-the-report-show-it", test_findings_page);
    return g_test_run();
}
