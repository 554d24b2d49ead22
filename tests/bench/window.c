/* Times the window's first frame, and its main loop during play. Run it through tests/app/with-display.
 * DIVERGE_SUITE names another suite than digits, and DIVERGE_SEEDS how many seeds to play. The peer is a
 * window of the same size that paints one colour, in the same run. */
#include <sys/resource.h>

#include "app/model/lenses/why-lens.h"
#include "bench/timing.h"

static gint64 started;

/* Runs all of our drawing code for a whole frame, without GTK's rendering. */
static void redraw_all(GtkWidget *widget)
{
    gtk_widget_queue_draw(widget);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        redraw_all(child);
}

/* In this thread's own time, which other work on the machine does not lengthen. */
static double time_snapshot(GtkWidget *widget)
{
    GtkSnapshot *snapshot = gtk_snapshot_new();
    redraw_all(widget);
    const double start = dv_bench_get_thread_ms();
    gtk_widget_snapshot_child(gtk_widget_get_parent(widget), widget, snapshot);
    const double spent = dv_bench_get_thread_ms() - start;
    GskRenderNode *node = gtk_snapshot_free_to_node(snapshot);
    g_clear_pointer(&node, gsk_render_node_unref);
    return spent;
}

/* Each is timed after its actions, which add to those of the rows above. */
static const struct {
    const char *title, *widget;
    const char *actions[4];
} views[] = {
    {"The pictures", .widget = "figure-step"},
    {"The verdicts", .widget = "verdicts"},
    {"The heatmaps", .widget = "figure-heatmap"},
    {"The chart of confidence", .widget = "figure-confidence"},
    {"The chart of neurons gained", .widget = "figure-gains"},
    {"The chart of coverage", .widget = "figure-coverage"},
    {"The seeds' thumbnails", .widget = "seeds"},
    {"The timeline and the attempts", .widget = "DvTransport"},
    {"Pinned: the pictures", "figure-step", {"pin", "next-seed", "play"}},
    {"Pinned: the chart of confidence", .widget = "figure-confidence"},
    {"Pinned: the chart of neurons gained", .widget = "figure-gains"},
    {"Pinned: every widget at once", .widget = "DvExplorePage"},
    {"The same, zoomed, wiped and amplified", "DvExplorePage", {"zoom-in", "wipe", "amplify(4)"}},
    {"The same, enlarged", "DvExplorePage", {"enlarge"}},
    {"The inspector", "DvExplorePage", {"enlarge", "unpin", "inspect((0, 5))"}},
    {"Why", "DvExplorePage", {"sidebar('settings')", "lens('why')"}},
    {"Network", "DvExplorePage", {"lens('network')"}},
    {"Network, unfolded", "DvExplorePage", {"unfold-blocks"}},
    {"Network, with a layer open", "DvExplorePage", {"open-layer((0, 2))"}},
};

static void time_views(DvTestWindow on)
{
    for (gsize i = 0; i < G_N_ELEMENTS(views); i++) {
        for (const char *const *action = views[i].actions; *action; action++)
            dv_test_act(on, *action);
        GtkWidget *widget = dv_test_find(GTK_WIDGET(on.window), views[i].widget);
        GArray *times = dv_bench_new_times();
        while (times->len < 20)
            g_array_append_vals(times, &(double){time_snapshot(widget)}, 1);
        dv_bench_report(views[i].title, times);
    }
}

/* In steps, of which the quickest so far is the measure. */
static void time_why(DvTestWindow on)
{
    const double step = 1000 * dv_test_timeline(on)->step_seconds;
    const DvExplaining *shown = dv_why_model_get(dv_why_lens_get_model(dv_test_lens(on, &dv_why_lens_kind)));
    const gint64 asked = g_get_monotonic_time();
    dv_test_send(on, "lens('why')");
    DV_TEST_UNTIL(shown->why);
    const double first = dv_bench_count_ms(asked);
    DV_TEST_UNTIL(shown->why->explanation->sharpness == DV_EXPLAINED_SHARPLY);
    const double sharp = dv_bench_count_ms(asked);
    g_print("A step takes %.1f ms. Why has a picture after %.0f ms (%.1f steps), and is sharp after %.0f ms "
            "(%.0f)\n",
            step, first, first / step, sharp, sharp / step);
    dv_test_act(on, "lens('overview')");
}

static double get_peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

static void weigh_layers(DvTestWindow on)
{
    const double stepping = get_peak_megabytes();
    const int last = dv_test_setup(on)->suite->n_models - 1;
    const DvModel *model = &dv_test_setup(on)->suite->models[last];
    dv_test_act(on, "unfold-blocks");
    for (int layer = 0; layer < model->layers->n_layers; layer++)
        dv_test_act(on, dv_test_format("open-layer((%d, %d))", last, layer));
    g_print("Peak memory: %.0f MB for steps, and %.0f MB after opening all %d layers of %s\n", stepping,
            get_peak_megabytes(), model->layers->n_layers, model->name);
    for (const char *const *action = DV_NAMES("close-layer", "fold-blocks", "lens('overview')"); *action;
         action++)
        dv_test_act(on, *action);
}

static void fill(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    cairo_set_source_rgb(cr, 0.2, 0.4, 0.8);
    cairo_paint(cr);
}

static double time_peer(int width, int height)
{
    GtkWidget *area = gtk_drawing_area_new();
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), fill, NULL, NULL);
    GtkWindow *peer = g_object_new(ADW_TYPE_WINDOW, "content", area, "default-width", width, "default-height",
                                   height, NULL);
    GArray *frames = dv_bench_new_times();
    gtk_window_present(peer);
    while (frames->len < 60) {
        gtk_widget_queue_draw(area);
        dv_bench_turn(peer, frames, NULL);
    }
    gtk_window_destroy(peer);
    return dv_bench_report("Peer: a frame of one colour", frames);
}

static void run(void)
{
    const DvTestWindow on =
        dv_test_window_start(g_getenv("DIVERGE_SUITE") ? g_getenv("DIVERGE_SUITE") : "digits");
    GtkWidget *preview = dv_test_find(GTK_WIDGET(on.window), "first-seed");
    DV_TEST_UNTIL(gtk_widget_get_width(preview) > 0 || !dv_test_is_opening(on));
    if (dv_test_is_opening(on))
        g_print("From main() to the seed alone: %.0f ms\n", dv_bench_count_ms(started));
    dv_test_settle(on);
    g_print("From main() to the first frame with a seed: %.0f ms\n", dv_bench_count_ms(started));

    GArray *frames = dv_bench_new_times();
    GArray *others = dv_bench_new_times();
    GArray *snapshots = dv_bench_new_times();
    const int seeds = g_getenv("DIVERGE_SEEDS") ? MAX(atoi(g_getenv("DIVERGE_SEEDS")), 1) : 12;
    for (int seed = 0; seed < seeds; seed++) {
        dv_test_set_speed(on, seed % 2 ? 30 : 10);
        dv_test_send(on, "next-seed");
        dv_test_send(on, "play");
        while (!dv_view_model_is_idle(DV_VIEW_MODEL(on.list)))
            dv_bench_turn(on.window, frames, others);
        dv_test_settle(on);
        g_array_append_vals(snapshots, &(double){time_snapshot(gtk_window_get_child(on.window))}, 1);
    }
    dv_bench_report("Callbacks: steps, timers, labels", others);
    dv_bench_report("Callbacks: drawing every widget at once", snapshots);
    weigh_layers(on);
    time_why(on);
    time_views(on);
    const double ours = dv_bench_report("A whole frame, with GTK's software renderer", frames);
    const double peer =
        time_peer(gtk_widget_get_width(GTK_WIDGET(on.window)), gtk_widget_get_height(GTK_WIDGET(on.window)));
    g_print("A frame takes %.1f times the peer's\n", ours / peer);
}

int main(int argc, char **argv)
{
    started = g_get_monotonic_time();
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/bench/window", run); /* The harness cleans up through the test framework. */
    return g_test_run();
}
