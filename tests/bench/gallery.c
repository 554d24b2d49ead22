/* Times the gallery on a large run: with-display bench_gallery LARGE SMALL. The peer is the same window on a
 * run that only just scrolls. */
#include "app/findings/gallery.h"
#include "bench/timing.h"

static double time_run(DvTestWindow on, const char *folder)
{
    GArray *others = dv_bench_new_times();
    GArray *frames = dv_bench_new_times();
    gint64 start = g_get_monotonic_time();
    dv_test_act(on, dv_test_format("open-path('%s')", folder));
    GtkWidget *gallery = dv_test_find(GTK_WIDGET(on.window), "DvGallery");
    DV_TEST_UNTIL(dv_gallery_is_complete(DV_GALLERY(gallery)));
    g_print("%u findings open in %.0f ms\n", dv_review_count(dv_test_review(on)), dv_bench_count_ms(start));

    /* It scrolls as a wheel does, and jumps at every fortieth frame. */
    GtkAdjustment *scroll =
        gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(dv_test_find(gallery, "GtkGridView")));
    GArray *jumps = dv_bench_new_times();
    for (int i = 1; i <= 400; i++) {
        GArray *times = i % 40 ? frames : jumps;
        gtk_adjustment_set_value(scroll, i % 40 ? gtk_adjustment_get_value(scroll) + 30
                                                : gtk_adjustment_get_upper(scroll) * (i / 40 * 7 % 11) / 13);
        gtk_widget_queue_draw(gallery);
        for (const guint before = times->len; times->len == before;)
            dv_bench_turn(on.window, times, others);
    }
    const double median = dv_bench_report("  A frame while scrolling", frames);
    dv_bench_report("  A frame after a jump", jumps);

    frames = dv_bench_new_times();
    for (const char *const *action =
             (const char *const[]){"sort('distance')", "filter-dissenter(1)", "grouped", "grouped",
                                   "clear-filters", "sort('order')", NULL};
         *action; action++) {
        start = g_get_monotonic_time();
        dv_test_send(on, *action);
        while (!dv_view_model_is_idle(DV_VIEW_MODEL(on.list)))
            dv_bench_turn(on.window, frames, others);
        g_print("  %s: %.0f ms\n", *action, dv_bench_count_ms(start));
        dv_test_settle(on);
    }
    g_array_unref(frames);
    dv_bench_report("  Other turns of the main loop", others);
    return median;
}

static void run(gconstpointer data)
{
    const char *const *folders = data;
    const DvTestWindow on = dv_test_window_open("digits");
    const double peer = time_run(on, folders[1]);
    g_print("A frame takes %.2f times the peer's\n", time_run(on, folders[0]) / peer);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    if (argc != 3)
        g_error("Name a large run's folder and a small one's");
    g_test_add_data_func("/bench/gallery", argv + 1, run);
    return g_test_run();
}
