/* Times the window's first frame, and its main loop during play. Run it through tests/app/with-display.
 * DIVERGE_SUITE names another suite than digits. The peer is a window of the same size that paints one
 * colour, in the same run. */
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

static double time_snapshot(GtkWindow *window)
{
    GtkWidget *content = gtk_window_get_child(window);
    GtkSnapshot *snapshot = gtk_snapshot_new();
    redraw_all(content);
    const gint64 start = g_get_monotonic_time();
    gtk_widget_snapshot_child(GTK_WIDGET(window), content, snapshot);
    const double spent = dv_bench_count_ms(start);
    gsk_render_node_unref(gtk_snapshot_free_to_node(snapshot));
    return spent;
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
        dv_test_window_open(g_getenv("DIVERGE_SUITE") ? g_getenv("DIVERGE_SUITE") : "digits");
    g_print("From main() to the first frame with a seed: %.0f ms\n", dv_bench_count_ms(started));

    GArray *frames = dv_bench_new_times();
    GArray *others = dv_bench_new_times();
    GArray *snapshots = dv_bench_new_times();
    for (int seed = 0; seed < 12; seed++) {
        dv_test_set_speed(on, seed % 2 ? 30 : 10);
        dv_test_send(on, "next-seed");
        dv_test_send(on, "play");
        while (!dv_view_model_is_idle(DV_VIEW_MODEL(on.list)))
            dv_bench_turn(on.window, frames, others);
        dv_test_settle(on);
        g_array_append_vals(snapshots, &(double){time_snapshot(on.window)}, 1);
    }
    dv_bench_report("Callbacks: steps, timers, labels", others);
    dv_bench_report("Callbacks: drawing every widget at once", snapshots);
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
