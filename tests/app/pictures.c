/* Renders the manual's pictures from the real window. */
#include "app/findings/gallery.h"
#include "app/harness.h"
#include "support/copies.h"

static DvTestWindow open_sized(int width, int height, AdwColorScheme style)
{
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(), style);
    const DvTestWindow on = dv_test_window_start("digits");
    gtk_window_set_default_size(on.window, width, height);
    dv_test_set_speed(on, 0);
    dv_test_settle(on);
    return on;
}

static void save(DvTestWindow on, const char *name)
{
    GtkWidget *window = GTK_WIDGET(on.window);
    g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(window);
    for (int i = 0; i < 20; i++) {
        gtk_widget_queue_draw(window);
        dv_test_settle(on);
    }
    GtkSnapshot *snapshot = gtk_snapshot_new();
    gdk_paintable_snapshot(paintable, snapshot, gdk_paintable_get_intrinsic_width(paintable),
                           gdk_paintable_get_intrinsic_height(paintable));
    g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
    g_autoptr(GdkTexture) texture =
        gsk_renderer_render_texture(gtk_native_get_renderer(GTK_NATIVE(window)), node, NULL);
    g_assert_true(
        gdk_texture_save_to_png(texture, dv_test_source(dv_test_format("docs/pictures/%s.png", name))));
}

static void explore(DvTestWindow on, const int *seeds)
{
    for (; *seeds >= 0; seeds++) {
        dv_timeline_model_begin(dv_test_parts(on)->timeline, *seeds);
        dv_test_act(on, "play");
    }
}

static void render_assistant(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    for (const char *const *file =
             (const char *const[]){"models/digits/lenet5.onnx", "models/digits/lenet1.onnx",
                                   "data/mnist/t10k-images-idx3-ubyte.gz",
                                   "data/mnist/t10k-labels-idx1-ubyte.gz", NULL};
         *file; file++)
        dv_test_act(on, dv_test_format("add-to-suite('%s')", dv_test_source(*file)));
    dv_test_act(on, "preprocessing((1, '-1..1'))");
    g_autoptr(GtkWindow) assistant = g_list_model_get_item(gtk_window_get_toplevels(), 1);
    save((DvTestWindow){assistant, on.list}, "assistant");
}

static void render(void)
{
    const DvTestWindow small = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    explore(small, (const int[]){49, 50, 51, 53, -1});
    save(small, "explore");
    dv_test_act(small, "page('tune')");
    save(small, "tune");
    g_assert_cmpint(dv_test_cli("run digits --out occlusion").status, ==, 0);
    dv_test_act(small, dv_test_format("open-path('%s')", dv_test_path("occlusion")));
    for (const char *const *action =
             (const char *const[]){"finding('000003-0')", "star", "finding('000008-0')", "verdict(5)",
                                   "finding('000011-0')", "star", NULL};
         *action; action++)
        dv_test_act(small, *action);
    DV_TEST_UNTIL(dv_gallery_is_complete(DV_GALLERY(dv_test_find(GTK_WIDGET(small.window), "DvGallery"))));
    save(small, "findings");

    const DvTestWindow large = open_sized(1920, 1080, ADW_COLOR_SCHEME_FORCE_DARK);
    explore(large, (const int[]){72, 73, 74, 75, 77, 78, 79, 76, -1});
    dv_setup_model_choose(dv_test_parts(large)->setup, (DvNeuronId){2, 1});
    save(large, "explore-dark");
}

static void render_teaching(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    explore(on, (const int[]){49, 50, 51, 53, -1});
    dv_test_act(on, "lens('map')");
    save(on, "map");
    dv_test_act(on, "lens('slowly')");
    dv_test_act(on, "position(4)");
    dv_test_act(on, "phase('constraint')");
    save(on, "slowly");
    dv_test_act(on,
                dv_test_format("save-figure-to(('step', '%s'))", dv_test_source("docs/pictures/ascent.gif")));
}

static void render_nearest(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    for (const char *const *action = DV_NAMES("constraint('free')", "strategy('nearest')", "margin(0.0)",
                                              "seed(51)", "play", "position(10)");
         *action; action++)
        dv_test_act(on, *action);
    save(on, "nearest");
}

static void render_coverage(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    dv_test_act(on, "page('coverage')");
    dv_test_act(on, "next-uncovered");
    save(on, "coverage");
}

static void render_maxplore(void)
{
    const DvTestWindow on = open_sized(1920, 1080, ADW_COLOR_SCHEME_FORCE_LIGHT);
    dv_test_act(on, "constraint('free')");
    dv_setup_model_choose(dv_test_parts(on)->setup, (DvNeuronId){0, 2});
    dv_test_act(on, "maximise(262)");
    save(on, "maxplore");
}

static void render_improve(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    g_assert_cmpint(dv_test_cli("run digits --first 2700 --out occlusion").status, ==, 0);
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("occlusion")));
    dv_test_act(on, "page('improve')");
    dv_test_act(on, "retrain");
    save(on, "retrain");
    dv_test_act(on, "demonstrate-pollution");
    save(on, "pollution");
}

static void render_why(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    for (const char *const *action = DV_NAMES("open-path('photos')", "play", "lens('why')"); *action;
         action++)
        dv_test_act(on, *action);
    save(on, "why");
    dv_test_act(on, "open-layer((0, 2))");
    save(on, "network");
}

static void render_compare(void)
{
    const DvTestWindow on = open_sized(1366, 900, ADW_COLOR_SCHEME_FORCE_LIGHT);
    dv_test_act(on, "page('compare')");
    dv_test_act(on, dv_test_format("drop(['%s', '%s'])", dv_test_get_lenet(),
                                   dv_test_write_copy("lenet5-noisy.onnx", DV_TEST_NOISY, true)));
    dv_test_act(on, "compare-preprocessing('0..1')");
    dv_test_act(on, "start-compare");
    save(on, "compare");
}

static void render_domain(gconstpointer name)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    dv_test_act(on, dv_test_format("open-path('%s')", (const char *)name));
    explore(on, (const int[]){1, 2, 3, 4, -1});
    save(on, name);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/pictures/assistant", render_assistant);
    g_test_add_data_func("/pictures/driving", "driving", render_domain);
    g_test_add_data_func("/pictures/pdf", "pdf", render_domain);
    g_test_add_func("/pictures/pages", render);
    g_test_add_func("/pictures/teaching", render_teaching);
    g_test_add_func("/pictures/why", render_why);
    g_test_add_func("/pictures/compare", render_compare);
    g_test_add_func("/pictures/nearest", render_nearest);
    g_test_add_func("/pictures/coverage", render_coverage);
    g_test_add_func("/pictures/maxplore", render_maxplore);
    g_test_add_func("/pictures/improve", render_improve);
    return g_test_run();
}
