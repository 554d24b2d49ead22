/* What the inspector shows of a neuron. */
#include "app/harness.h"

static const DvPortrait *get_portrait(DvTestWindow on)
{
    return dv_portrait_model_get(
        dv_inspector_model_get(dv_explore_model_get(dv_test_parts(on)->explore)->inspector)->portrait);
}

static GtkWidget *find(DvTestWindow on, const char *name)
{
    return dv_test_find(dv_test_find(GTK_WIDGET(on.window), "side-inspector"), name);
}

static void test_convolution(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    const DvSuite *suite = dv_test_setup(on)->suite;
    dv_test_act(on, "inspect((0, 2))");
    const DvPortraitPlot *plot = &get_portrait(on)->plot;
    g_assert_cmpint(plot->kernel.pattern->area.width, ==, 5);
    g_assert_cmpint(plot->field.pattern->area.width, ==, 5);
    g_assert_false(isnan(plot->synthesis.pattern->raw));
    const float *neurons = dv_test_shown(on)->ascent->neurons;
    g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(find(on, "neuron-values"))), ==,
                    dv_test_format("Raw value %.3f · scaled %.3f",
                                   dv_neurons_at(suite, neurons, DV_SCALE_NONE)[2],
                                   dv_neurons_at(suite, neurons, DV_SCALE_LAYER)[2]));

    /* The best seed's caption is on the scale of the raw value. */
    const DvExciter best = dv_exciters_model_get(get_portrait(on)->exciters)->exciters[0];
    dv_test_point(on, find(on, "best-seeds"), 15, 15);
    dv_test_xdotool(on, "click 1");
    dv_test_settle(on);
    g_assert_cmpint(dv_test_timeline(on)->seed, ==, best.input);
    g_assert_cmpfloat_with_epsilon(dv_neurons_at(suite, dv_test_shown(on)->ascent->neurons, DV_SCALE_NONE)[2],
                                   best.value, 1e-5);
    dv_test_xdotool(on, "key Escape");
    g_assert_false(gtk_widget_get_mapped(find(on, "portrait")));
    dv_test_xdotool(on, "key i");
    dv_test_settle(on);
    g_assert_true(gtk_widget_get_mapped(find(on, "portrait")));
}

static void test_dense(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const DvLayer *dense = dv_layers_find(dv_test_setup(on)->suite->models[2].layers, "dense1");
    dv_test_act(on, dv_test_format("inspect((2, %d))", dense->first_neuron));
    const DvPortraitPlot *plot = &get_portrait(on)->plot;
    dv_test_assert_contains(plot->kernel.lack, "Only a first layer");
    g_assert_cmpint(plot->field.pattern->area.width, ==, 28);
    g_assert_cmpfloat(plot->synthesis.pattern->raw, >, 0);
    g_assert_true(gtk_widget_get_mapped(find(on, "no-map")));
    dv_test_act(on, "inspect((2, 9999))");
    dv_test_assert_contains(dv_test_get_notice(on), "There is no neuron 9999");
}

static void test_stop(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    DvExcitersModel *exciters = NULL;
    dv_test_send(on, "inspect((2, 30))");
    DV_TEST_UNTIL((exciters = get_portrait(on)->exciters) && dv_view_model_is_busy(DV_VIEW_MODEL(exciters)));
    dv_test_act(on, "stop-inspecting");
    g_assert_cmpint(dv_exciters_model_get(exciters)->n_ranked, <, 10000);
    dv_test_assert_contains(gtk_label_get_text(GTK_LABEL(find(on, "best-title"))), "Best of the first");
    dv_test_act(on, "stop-inspecting");
    g_assert_cmpint(dv_exciters_model_get(exciters)->n_ranked, ==, 10000);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/inspector/a first layer's neuron has all four views, with raw values",
                    test_convolution);
    g_test_add_func("/inspector/a dense neuron has all but a kernel, and says why", test_dense);
    g_test_add_func("/inspector/its work can be stopped, and goes on", test_stop);
    return g_test_run();
}
