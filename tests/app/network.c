/* The Network lens. */
#include "app/explore/network/graph-view.h"
#include "app/explore/network/layer-view.h"
#include "app/harness.h"
#include "app/model/lenses/network-lens.h"

static GtkWidget *find(DvTestWindow on, const char *name)
{
    return dv_test_find(GTK_WIDGET(on.window), name);
}

static const DvNetworkState *get_state(DvTestWindow on)
{
    return dv_network_lens_get(dv_test_lens(on, &dv_network_lens_kind));
}

static const char *get_name(DvTestWindow on, DvBlockId id)
{
    return id.model < 0 ? "" : dv_suite_get_block(dv_test_setup(on)->suite, id)->name;
}

static DvBlockId get_block(DvTestWindow on, int model, const char *name)
{
    DvBlockId id = {model, 1};
    while (!g_str_equal(get_name(on, id), name))
        g_assert_cmpint(++id.block, <, dv_suite_get_blocks(dv_test_setup(on)->suite, model)->n_blocks);
    return id;
}

static DvBox locate(DvTestWindow on, DvBlockId id)
{
    return dv_graph_view_locate(DV_GRAPH_VIEW(find(on, "figure-network")), id);
}

static void click_block(DvTestWindow on, DvBlockId id)
{
    const DvBox box = locate(on, id);
    dv_test_point(on, find(on, "figure-network"), box.x + 12, box.y + 8);
    dv_test_xdotool(on, "click 1");
}

static void click_map(DvTestWindow on, int place, double across, double down)
{
    const DvBox box = dv_layer_view_locate(DV_LAYER_VIEW(find(on, "DvLayerView")), place);
    dv_test_point(on, find(on, "maps"), box.x + across * box.width, box.y + down * box.height);
    dv_test_xdotool(on, "click 1");
}

static DvTestWindow open_network(const char *suite)
{
    const DvTestWindow on = dv_test_window_open(suite);
    dv_test_set_speed(on, 0);
    dv_test_point(on, find(on, "headline"), 5, 5);
    dv_test_xdotool(on, "type 6");
    g_assert_cmpstr(dv_test_get(on, "lens"), ==, "'network'");
    return on;
}

/* The mean of each open map is its neuron's raw value at the step that is shown. */
static void assert_maps_are_live(DvTestWindow on)
{
    const DvSuite *suite = dv_test_setup(on)->suite;
    const DvNetworkState *state = get_state(on);
    const float *neurons = dv_neurons_at(suite, dv_test_shown(on)->ascent->neurons, DV_SCALE_NONE) +
                           suite->models[state->opened.model].first_neuron +
                           dv_suite_get_block(suite, state->opened)->first_neuron;
    const int cells = state->maps->rows * state->maps->columns;
    for (int map = 0; map < state->maps->count; map++) {
        double mean = 0;
        for (int cell = 0; cell < cells; cell++)
            mean += dv_layer_maps_get(state->maps, map)[cell] / (double)cells;
        g_assert_cmpfloat_with_epsilon(mean, neurons[map], 1e-4);
    }
}

static void test_pointer(void)
{
    const DvTestWindow on = open_network("digits");
    const DvBlockId conv = get_block(on, 2, "conv2");
    click_block(on, conv);
    g_assert_cmpstr(dv_test_get_text(on, "layer-title"), ==, "LeNet-5, conv2");
    g_assert_cmpint(get_state(on)->maps->count, ==, 16);
    assert_maps_are_live(on);
    dv_test_act(on, "play");
    g_assert_cmpint(dv_test_timeline(on)->position, >, 0);
    assert_maps_are_live(on);

    click_map(on, 3, 0.5, 0.5);
    g_assert_cmpint(dv_test_setup(on)->chosen.model, ==, 2);
    g_assert_cmpint(dv_test_setup(on)->chosen.neuron, ==,
                    dv_suite_get_block(dv_test_setup(on)->suite, conv)->first_neuron + 3);
    g_assert_true(gtk_widget_get_mapped(find(on, "side-inspector")));
    dv_test_point(on, find(on, "close-layer"), 8, 14);
    dv_test_xdotool(on, "click 1");
    g_assert_false(gtk_widget_get_mapped(find(on, "maps")));
}

static void test_camera(void)
{
    const DvTestWindow on = open_network("digits");
    GtkWidget *graph = find(on, "figure-network");
    const DvBlockId pool = get_block(on, 1, "pool2");
    const DvBox fitted = locate(on, pool);
    dv_test_point(on, graph, fitted.x, fitted.y);
    dv_test_xdotool(on, "click 4 click 4 click 4");
    const DvBox zoomed = locate(on, pool);
    g_assert_cmpfloat_with_epsilon(zoomed.width / fitted.width, 1.25 * 1.25 * 1.25, 1e-6);
    g_assert_cmpfloat_with_epsilon(zoomed.x, fitted.x, 3);

    dv_test_drag(on, graph, zoomed.x + 20, zoomed.y + 20, 60, 0);
    g_assert_cmpfloat_with_epsilon(locate(on, pool).x, zoomed.x + 60, 1);
    g_assert_cmpint(get_state(on)->opened.model, ==, -1);
    dv_test_xdotool(on, "key minus");
    g_assert_cmpfloat_with_epsilon(locate(on, pool).width, zoomed.width / 1.25, 1e-6);
    dv_test_xdotool(on, "key 0");
    g_assert_cmpfloat_with_epsilon(locate(on, pool).width, fitted.width, 1e-6);
}

static void test_keys(void)
{
    const DvTestWindow on = open_network("pdf");
    gtk_widget_grab_focus(find(on, "figure-network"));
    dv_test_xdotool(on, "key Right Return");
    g_assert_cmpstr(get_name(on, get_state(on)->opened), ==,
                    dv_test_setup(on)->suite->models[0].layers->layers[0].name);
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 0);
    dv_test_assert_contains(dv_test_get_text(on, "layer-note"), "has no positions, so it has no maps");
    gtk_widget_grab_focus(find(on, "maps"));
    dv_test_xdotool(on, "key Right Right Return");
    g_assert_cmpint(dv_test_setup(on)->chosen.neuron, ==, 2);
    gtk_widget_grab_focus(find(on, "maps"));
    dv_test_xdotool(on, "key Escape");
    g_assert_cmpint(get_state(on)->opened.model, ==, -1);
    dv_test_act(on, "open-layer((0, 99))");
    dv_test_assert_contains(dv_test_get_notice(on), "There is no layer 99");
}

static DvTestWindow open_transformer(void)
{
    dv_test_write_png("seeds/a.png", (DvShape){8, 8, 3}, dv_test_random_floats(192, 0, 255, 1));
    return open_network(dv_test_write_json(
        "suite.json",
        dv_test_format("{'format': 1, 'input': {'type': 'image', 'width': 8, 'height': 8, 'channels': 3}, "
                       "'seeds': 'seeds', 'models': [{'file': '%s', 'mean': 128, 'std': 32}]}",
                       dv_test_sample("transformers/vit.onnx"))));
}

static void test_folds_and_search(void)
{
    const DvTestWindow on = open_transformer();
    const DvBlockId block = get_block(on, 0, "blocks.0");
    const bool *unfolded = &get_state(on)->folds->unfolded[0][block.block];
    dv_test_act(on, "unfold-blocks");
    click_block(on, block);
    g_assert_false(*unfolded);

    dv_test_xdotool(on, "type /FC");
    DV_TEST_UNTIL(get_state(on)->folds->n_found == 2);
    dv_test_xdotool(on, "key Return");
    g_assert_true(*unfolded);
    dv_test_assert_contains(get_name(on, get_state(on)->cursor), "blocks.0.mlp.fc");
    dv_test_assert_contains(dv_test_get_text(on, "layers-found"), " of 2");
    dv_test_xdotool(on, "key Escape BackSpace");
    g_assert_false(*unfolded);
}

static void test_attention(void)
{
    const DvTestWindow on = open_transformer();
    DvBlockId leaf = {0, 1};
    while (!dv_suite_has_leaf(dv_test_setup(on)->suite, leaf) ||
           !dv_vertex_is_attention(dv_suite_get_vertex(dv_test_setup(on)->suite, leaf)))
        leaf.block++;
    dv_test_act(on, "unfold-blocks");
    click_block(on, leaf);
    g_assert_cmpint(get_state(on)->maps->count, ==, 2);
    dv_test_assert_contains(dv_test_get_text(on, "layer-note"), "from the class token");
    const float usual = get_state(on)->maps->values[0];
    click_map(on, 1, 0.25, 0.75);
    g_assert_cmpint(get_state(on)->maps->query, ==, 2);
    g_assert_cmpfloat(get_state(on)->maps->values[0], !=, usual);
    gtk_widget_grab_focus(find(on, "maps"));
    dv_test_xdotool(on, "key shift+Right");
    g_assert_cmpint(get_state(on)->maps->query, ==, 3);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/network/a click opens a layer's live maps, and another a neuron", test_pointer);
    g_test_add_func("/network/the graph zooms about the pointer, pans, and fits again", test_camera);
    g_test_add_func("/network/keys reach a dense neuron, whose layer says it has no maps", test_keys);
    g_test_add_func("/network/a block folds, and a search unfolds it", test_folds_and_search);
    g_test_add_func("/network/heads look from the class token, or from a chosen place", test_attention);
    return g_test_run();
}
