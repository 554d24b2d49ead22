/* Renders the manual's pictures from the real window. */
#include "app/findings/gallery.h"
#include "app/harness.h"
#include "app/model/lenses/hand-lens.h"
#include "draw/plate.h"
#include "support/copies.h"
#include "teach/lesson.h"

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

static void render_pdf(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    dv_test_act(on, "open-path('pdf')");
    explore(on, (const int[]){1, 2, 3, 4, -1});
    save(on, "pdf");
}

static void render_driving(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    for (const char *const *action = DV_NAMES("open-path('driving')", "step-size(4.0)", "play"); *action;
         action++)
        dv_test_act(on, *action);
    save(on, "driving");
    dv_test_act(on,
                dv_test_format("save-figure-to(('step', '%s'))", dv_test_source("docs/pictures/ascent.gif")));
    for (const char *const *action =
             DV_NAMES("constraint('fog')", "seed(4)", "play", "constraint('rain')", "seed(12)", "play",
                      "constraint('shadow')", "seed(4)", "play", "export-figure");
         *action; action++)
        dv_test_act(on, *action);
    g_autoptr(GtkWindow) dialog = g_list_model_get_item(gtk_window_get_toplevels(), 1);
    save((DvTestWindow){dialog, on.list}, "figure");
}

static void render_weather(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    const char *const *kinds = DV_NAMES("fog", "shadow", "glare", "rain");
    DvBox box;
    DvCanvas canvas = dv_figure_begin(812, 200, &box);
    for (const char *const *action = DV_NAMES("open-path('driving')", "seed(4)", "lens('hand')"); *action;
         action++)
        dv_test_act(on, *action);
    for (int i = 0; kinds[i]; i++) {
        dv_test_act(on, dv_test_format("constraint('%s')", kinds[i]));
        dv_test_act(on, "handle((0, 80.0))");
        const GPtrArray *frames = dv_hand_lens_get(dv_test_lens(on, &dv_hand_lens_kind))->frames;
        const DvPlate plate = {DV_PICTURE_NOW, frames, 1, DV_PLAIN_VIEWING, {204 * i, 0, 200, 200}};
        dv_plate_draw_picture(&plate, &canvas);
    }
    g_autoptr(DvFigure) figure = dv_figure_end(&canvas);
    cairo_surface_t *image = dv_figure_render(figure, 1);
    g_assert_cmpint(cairo_surface_write_to_png(image, dv_test_source("docs/pictures/weather.png")), ==, 0);
    cairo_surface_destroy(image);
}

/* The seed, or else the pinned ascent, beside the scene's end. */
static void draw_scene(const DvTimeline *timeline, const DvCanvas *canvas, double side)
{
    if (timeline->setup->suite->features) {
        cairo_scale(canvas->cr, 0.75, 0.75);
        dv_plate_draw_features(canvas, dv_box_inset((DvBox){0, 0, 2 * side / 0.75, 2 * side}, 16),
                               dv_timeline_get_shown(timeline), 0);
        return;
    }
    const GPtrArray *pinned = timeline->pinned;
    const DvPlate plates[] = {{pinned ? DV_PICTURE_CHANGE : DV_PICTURE_SEED,
                               pinned ? pinned : timeline->frames,
                               pinned ? (int)pinned->len - 1 : 0,
                               DV_PLAIN_VIEWING,
                               {0, 0, side - 2, side}},
                              {pinned ? DV_PICTURE_CHANGE : DV_PICTURE_NOW,
                               timeline->frames,
                               timeline->position,
                               DV_PLAIN_VIEWING,
                               {side + 2, 0, side - 2, side}}};
    for (int i = 0; i < 2; i++) {
        const DvAscent *ascent = ((const DvFrame *)plates[i].frames->pdata[plates[i].position])->ascent;
        dv_plate_draw_picture(&plates[i], canvas);
        if (!ascent->suite->task.regress)
            dv_viewing_draw_badge(
                canvas, (DvBox){plates[i].frame.x + 12, 4, side, side}, 0,
                ascent->suite->classes
                    [ascent->is_finding ? ascent->answers[ascent->dissenter].class : ascent->seed_class]);
    }
}

static void render_scenes(void)
{
    const DvTestWindow on = open_sized(1366, 768, ADW_COLOR_SCHEME_FORCE_LIGHT);
    g_auto(GStrv) paths = dv_lessons_list(true);
    for (int i = 0; paths[i]; i++) {
        dv_test_act(on, dv_test_format("open-path('%s')", paths[i]));
        DvBox box;
        DvCanvas canvas = dv_figure_begin(256, 128, &box);
        draw_scene(dv_test_timeline(on), &canvas, 128);
        g_autoptr(DvFigure) figure = dv_figure_end(&canvas);
        cairo_surface_t *image = dv_figure_render(figure, 2);
        g_autoptr(GdkPixbuf) pixels = gdk_pixbuf_get_from_surface(image, 0, 0, 512, 256);
        cairo_surface_destroy(image);
        const char *name =
            dv_test_format("%.*s.jpg", (int)(strlen(paths[i]) - strlen(DV_SCENE_SUFFIX)), paths[i]);
        g_assert_true(gdk_pixbuf_save(pixels, name, "jpeg", NULL, "quality", "82", NULL));
    }
    dv_test_act(on, "end-tour");
    dv_test_act(on, "page('scenes')");
    save(on, "scenes");
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/pictures/assistant", render_assistant);
    g_test_add_func("/pictures/driving", render_driving);
    g_test_add_func("/pictures/weather", render_weather);
    g_test_add_func("/pictures/pdf", render_pdf);
    g_test_add_func("/pictures/scenes", render_scenes);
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
