/* Looking closely at Explore's pictures, with real pointer and key events. The digits have 28 pixels a side.
 */
#include "app/explore/picture-view.h"
#include "app/harness.h"
#include "io/mask.h"
#include "io/onnx/onnx.h"

static GtkWidget *find(DvTestWindow on, const char *name)
{
    return dv_test_find(GTK_WIDGET(on.window), name);
}

static const DvViewing *get_viewing(DvTestWindow on)
{
    return dv_viewer_model_get(dv_test_parts(on)->viewer);
}

static const char *get_words(DvTestWindow on, const char *plate)
{
    return g_object_get_data(G_OBJECT(find(on, plate)), DV_SUMMARY_KEY);
}

static DvBox get_frame(DvTestWindow on)
{
    GtkWidget *now = find(on, "now");
    return dv_plate_fit(dv_test_setup(on)->suite->input, dv_widget_get_box(now), dv_widget_get_em(now));
}

/* `x` and `y` are shares of the frame. */
static void point(DvTestWindow on, const char *plate, double x, double y)
{
    const DvBox frame = get_frame(on);
    dv_test_point(on, find(on, plate), frame.x + x * frame.width, frame.y + y * frame.height);
}

static void drag(DvTestWindow on, const char *plate, double x, double y, double dx, double dy)
{
    const DvBox frame = get_frame(on);
    dv_test_drag(on, find(on, plate), frame.x + x * frame.width, frame.y + y * frame.height, dx * frame.width,
                 dy * frame.height);
}

static void click(DvTestWindow on, const char *button)
{
    dv_test_point(on, find(on, button), 10, 10);
    dv_test_xdotool(on, "click 1");
}

/* NULL while the widget waits to be drawn again. */
static GskRenderNode *dup_drawing(GtkWidget *widget)
{
    g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(widget);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    gdk_paintable_snapshot(paintable, snapshot, gtk_widget_get_width(widget), gtk_widget_get_height(widget));
    return gtk_snapshot_free_to_node(snapshot);
}

/* The grey that is on the screen at a place of a plate's frame. */
static int look(DvTestWindow on, const char *plate, double x, double y)
{
    GtkWidget *widget = find(on, plate);
    const DvBox frame = get_frame(on);
    g_autoptr(GskRenderNode) node = NULL;
    DV_TEST_UNTIL((node = dup_drawing(widget)));
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_t *cr = cairo_create(image);
    cairo_translate(cr, -floor(frame.x + x * frame.width), -floor(frame.y + y * frame.height));
    gsk_render_node_draw(node, cr);
    cairo_destroy(cr);
    cairo_surface_flush(image);
    const int grey = cairo_image_surface_get_data(image)[1];
    cairo_surface_destroy(image);
    return grey;
}

static int get_seed(DvTestWindow on, int column, int row)
{
    return (int)dv_test_shown(on)->ascent->seed.pixels[28 * row + column];
}

static int get_input(DvTestWindow on, int column, int row)
{
    return (int)dv_test_shown(on)->ascent->input.pixels[28 * row + column];
}

/* Two steps that change nearly every pixel a little. */
static DvTestWindow open_changed(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    dv_test_xdotool(on, "mousemove 0 0");
    dv_test_act(on, "constraint('free')");
    dv_test_act(on, "step");
    dv_test_act(on, "step");
    return on;
}

/* Of the 14 pixels of a row from `first` on, which fill the frame at its middle. Returns how many differ. */
static int assert_row_shows(DvTestWindow on, int first, int row, double y)
{
    int changed = 0;
    for (int i = 0; i < 14; i++) {
        g_assert_cmpint(look(on, "DvPictureView", (i + 0.5) / 14, y), ==, get_seed(on, first + i, row));
        g_assert_cmpint(look(on, "now", (i + 0.5) / 14, y), ==, get_input(on, first + i, row));
        changed += get_seed(on, first + i, row) != get_input(on, first + i, row);
    }
    return changed;
}

static void test_wheel(void)
{
    const DvTestWindow on = open_changed();
    point(on, "change", 12.5 / 28, 12.5 / 28);
    const char *words = dv_test_format("x 12, y 12; Grey %d", get_input(on, 12, 12));
    dv_test_assert_contains(get_words(on, "now"), words);
    dv_test_xdotool(on, "click 4 click 4");
    g_assert_cmpfloat_with_epsilon(get_viewing(on)->viewport.zoom, 2, 1e-9);
    dv_test_assert_contains(get_words(on, "now"), words);
    dv_test_assert_contains(get_words(on, "DvPictureView"), dv_test_format("Grey %d", get_seed(on, 12, 12)));
    const int change = get_input(on, 12, 12) - get_seed(on, 12, 12);
    g_assert_cmpint(change, !=, 0);
    dv_test_assert_contains(get_words(on, "change"),
                            dv_test_format("Grey %s%d", change < 0 ? "−" : "+", abs(change)));

    /* It stops at the picture's corner. */
    drag(on, "change", 0.1, 0.1, 0.8, 0.8);
    dv_test_xdotool(on, "mousemove 0 0");
    g_assert_null(strstr(get_words(on, "now"), "Grey"));
    g_assert_cmpint(assert_row_shows(on, 0, 10, 10.5 / 14), >, 0);

    point(on, "now", 0.5, 0.5);
    dv_test_xdotool(on, "click 5 click 5 click 5");
    g_assert_cmpfloat(get_viewing(on)->viewport.zoom, ==, 1);
}

static void test_keys(void)
{
    const DvTestWindow on = open_changed();
    dv_test_xdotool(on, "key plus");
    g_assert_cmpint(assert_row_shows(on, 7, 14, 7.5 / 14), >, 0);

    /* The read-out starts in the middle, and takes the view along. The timeline stays where it is. */
    gtk_widget_grab_focus(find(on, "now"));
    dv_test_xdotool(on, "key Right Right Up shift+Right shift+Right");
    dv_test_assert_contains(get_words(on, "now"), "x 23, y 13");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 2);
    gtk_widget_grab_focus(find(on, "play"));
    dv_test_settle(on);
    assert_row_shows(on, 10, 14, 7.5 / 14);

    dv_test_xdotool(on, "key plus plus plus minus");
    g_assert_cmpfloat(get_viewing(on)->viewport.zoom, ==, 2);
    dv_test_xdotool(on, "key 0");
    g_assert_cmpint(look(on, "now", 12.5 / 28, 12.5 / 28), ==, get_input(on, 12, 12));
}

/* Its own handler would look for the fingers. */
static void keep_from_gtk(GtkGesture *pinch)
{
    g_signal_stop_emission_by_name(pinch, "begin");
}

/* An X server with no screen has no fingers, so this gives the gesture's signals. */
static void test_pinch(void)
{
    const DvTestWindow on = open_changed();
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(find(on, "change"));
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) pinch = g_list_model_get_item(controllers, i);
        if (!GTK_IS_GESTURE_ZOOM(pinch))
            continue;
        g_signal_connect(pinch, "begin", G_CALLBACK(keep_from_gtk), NULL);
        g_signal_emit_by_name(pinch, "begin", NULL);
        g_signal_emit_by_name(pinch, "scale-changed", 1.5);
        g_signal_emit_by_name(pinch, "scale-changed", 2.0);
    }
    dv_test_settle(on);
    assert_row_shows(on, 7, 14, 7.5 / 14);
}

/* How many of a row's first pixels Now shows as the seed's, at least and at most. */
static void assert_seed_shows_up_to(DvTestWindow on, int end)
{
    for (int column = 1; column < 27; column++)
        if (column < end - 1 || column > end)
            g_assert_cmpint(look(on, "now", (column + 0.5) / 28, 12.5 / 28), ==,
                            (column < end ? get_seed : get_input)(on, column, 12));
}

static void test_wipe(void)
{
    const DvTestWindow on = open_changed();
    click(on, "wipe");
    assert_seed_shows_up_to(on, 14);
    drag(on, "now", 0.5, 0.5, 0.25, 0);
    dv_test_xdotool(on, "mousemove 0 0");
    assert_seed_shows_up_to(on, 21);
    gtk_widget_grab_focus(find(on, "now"));
    dv_test_xdotool(on, "key comma comma comma comma comma comma period");
    assert_seed_shows_up_to(on, 7);
    dv_test_xdotool(on, "key w");
    assert_seed_shows_up_to(on, 0);
}

static void test_blink(void)
{
    const DvTestWindow on = open_changed();
    g_assert_cmpint(get_seed(on, 12, 12), !=, get_input(on, 12, 12));
    dv_test_xdotool(on, "key w b");
    g_assert_cmpstr(dv_test_get(on, "wipe"), ==, "false");
    for (int turn = 0; turn < 3; turn++)
        DV_TEST_UNTIL(look(on, "now", 12.5 / 28, 12.5 / 28) == (turn % 2 ? get_input : get_seed)(on, 12, 12));
    click(on, "blink");
    assert_seed_shows_up_to(on, 0);
}

static void test_amplify(void)
{
    const DvTestWindow on = open_changed();
    click(on, "amplify");
    for (int column = 1; column < 27; column++) {
        const int seed = get_seed(on, column, 12);
        const int amplified = seed + 4 * (get_input(on, column, 12) - seed);
        g_assert_cmpint(look(on, "now", (column + 0.5) / 28, 12.5 / 28), ==, CLAMP(amplified, 0, 255));
    }
    point(on, "now", 12.5 / 28, 12.5 / 28);
    dv_test_assert_contains(get_words(on, "now"),
                            dv_test_format("Amplified ×4; x 12, y 12; Grey %d", get_input(on, 12, 12)));
    dv_test_assert_contains(
        get_words(on, "change"),
        dv_test_format("+%.0f;", ceil(round(255 * dv_test_shown(on)->distances.linf) / 4)));
    dv_test_xdotool(on, "key x x");
    g_assert_null(strstr(get_words(on, "now"), "Amplified"));
    dv_test_act(on, "amplify(0)");
    dv_test_assert_contains(dv_test_get_notice(on), "from 1 to 64");
}

static void test_rectangle(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    for (const char *const *action = (const char *const[]){"rect-x(9)", "rect-y(9)", "rect-width(6)",
                                                           "rect-height(6)", "zoom-in", NULL};
         *action; action++)
        dv_test_act(on, *action);
    drag(on, "now", 5 / 14.0, 5 / 14.0, 3 / 14.0, 1 / 14.0);
    g_assert_cmpstr(dv_test_get(on, "rect-x"), ==, "12");
    g_assert_cmpstr(dv_test_get(on, "rect-y"), ==, "10");
    drag(on, "now", 11 / 14.0, 6 / 14.0, 2 / 14.0, 0);
    g_assert_cmpstr(dv_test_get(on, "rect-width"), ==, "8");
    g_assert_cmpfloat(get_viewing(on)->viewport.left, ==, 0.25);

    /* Beside the rectangle, a drag pans. */
    drag(on, "now", 1 / 14.0, 12 / 14.0, 0.25, 0);
    g_assert_cmpfloat_with_epsilon(get_viewing(on)->viewport.left, 0.125, 0.01);
    g_assert_cmpstr(dv_test_get(on, "rect-x"), ==, "12");
}

/* The stroke runs on beyond the frame, where the zoom hides the picture. */
static void test_mask(void)
{
    const DvTestWindow on = dv_test_window_focus_digits();
    dv_test_act(on, "zoom-in");
    dv_test_act(on, "paint-mask");
    drag(on, "DvPictureView", 3.5 / 14, 8.5 / 14, 0, 10 / 14.0);
    g_autofree guint8 *open = dv_mask_decode(g_quark_to_string(dv_test_setup(on)->params.settings.mask),
                                             dv_test_setup(on)->suite->input);
    for (int i = 0; i < 784; i++) {
        g_assert_true(open[i] || !dv_rect_contains((DvRect){10, 15, 1, 6}, i % 28, i / 28));
        g_assert_true(!open[i] || dv_rect_contains((DvRect){9, 14, 3, 8}, i % 28, i / 28));
    }
}

static void test_enlarge(void)
{
    const DvTestWindow on = open_changed();
    const double width = get_frame(on).width;
    click(on, "enlarge");
    g_assert_cmpfloat(get_frame(on).width, >, 2 * width);
    GtkWidget *card = find(on, "figure-step");
    g_assert_cmpint(gtk_widget_get_width(card) * gtk_widget_get_height(card), >, 1366 * 768 / 2);
    dv_test_xdotool(on, "key Escape");
    g_assert_cmpfloat(get_frame(on).width, ==, width);
    dv_test_xdotool(on, "key 2 f");
    g_assert_cmpstr(dv_test_get(on, "lens"), ==, "'overview'");
    dv_test_xdotool(on, "key 2");
    g_assert_cmpstr(dv_test_get(on, "enlarge"), ==, "false");
    g_assert_true(gtk_widget_get_mapped(find(on, "seeds")));
}

static void test_table(void)
{
    const DvTestWindow on = dv_test_window_open("pdf");
    const int height = gtk_widget_get_height(find(on, "changes"));
    for (const char *const *action = (const char *const[]){"zoom-in", "blink", "enlarge", NULL}; *action;
         action++)
        dv_test_act(on, *action);
    g_assert_false(gtk_widget_get_mapped(find(on, "zoom-in")));
    g_assert_cmpstr(dv_test_get(on, "blink"), ==, "false");
    g_assert_cmpint(gtk_widget_get_height(find(on, "changes")), >, 3 * height / 2);
}

static void test_own_size(void)
{
    const DvShape shape = {224, 224, 3};
    const char *layers =
        "[{'type': 'max_pool', 'size': 32}, {'type': 'dense', 'units': 3}, {'type': 'softmax'}]";
    g_autoptr(GBytes) model = dv_onnx_encode(dv_test_build_graph(shape, layers), "own", NULL, false);
    dv_test_write_bytes("own.onnx", g_bytes_get_data(model, NULL), g_bytes_get_size(model));
    dv_test_write_png("seeds/one.png", shape, dv_test_random_floats(dv_shape_size(shape), 0, 200, 1));
    const DvTestWindow on = dv_test_window_open(dv_test_write_json(
        "suite.json", "{'format': 1, 'name': 'Large', 'task': 'classify', 'seeds': 'seeds',"
                      " 'input': {'type': 'image', 'width': 224, 'height': 224, 'channels': 3},"
                      " 'models': [{'name': 'a', 'file': 'own.onnx'}, {'name': 'b', 'file': 'own.onnx'}]}"));
    for (const char *const *action = (const char *const[]){"step", "pin", "offer-tour", NULL}; *action;
         action++) {
        dv_test_act(on, *action);
        g_assert_cmpfloat(get_frame(on).width, >=, 224);
        g_assert_true(gtk_widget_get_mapped(find(on, "verdicts")));
    }
    g_assert_true(gtk_widget_get_mapped(find(on, "pinned")));
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/zoom/the-wheel-zooms-all-pictures-about-the-pixel-that-is-read-out", test_wheel);
    g_test_add_func("/zoom/keys-zoom-pan-and-read-out", test_keys);
    g_test_add_func("/zoom/a-pinch-zooms", test_pinch);
    g_test_add_func("/zoom/a-wipe-shows-the-seed-up-to-its-line", test_wipe);
    g_test_add_func("/zoom/a-blink-shows-the-seed-and-the-input-in-turn", test_blink);
    g_test_add_func("/zoom/an-amplified-change-says-so-and-reads-out-its-true-values", test_amplify);
    g_test_add_func("/zoom/the-rectangle-follows-the-pointer-when-zoomed", test_rectangle);
    g_test_add_func("/zoom/the-brush-paints-only-what-is-in-sight", test_mask);
    g_test_add_func("/zoom/the-pictures-can-have-most-of-the-window", test_enlarge);
    g_test_add_func("/zoom/a-table-can-be-enlarged-but-not-zoomed", test_table);
    g_test_add_func("/zoom/a-photo-has-its-own-size-even-beside-a-pinned-one", test_own_size);
    return g_test_run();
}
