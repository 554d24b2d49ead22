#include "bench/timing.h"

double dv_bench_count_ms(gint64 since)
{
    return (double)(g_get_monotonic_time() - since) / 1000;
}

double dv_bench_get_thread_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static int compare(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double dv_bench_report(const char *name, GArray *times)
{
    g_array_sort(times, compare);
    const double median = g_array_index(times, double, times->len / 2);
    g_print("%-44s median %6.2f ms, longest %6.2f ms, of %u\n", name, median,
            g_array_index(times, double, times->len - 1), times->len);
    g_array_unref(times);
    return median;
}

void dv_bench_turn(GtkWindow *window, GArray *frames, GArray *others)
{
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    const gint64 frame = gdk_frame_clock_get_frame_counter(clock);
    const gint64 start = g_get_monotonic_time();
    const bool worked = g_main_context_iteration(NULL, FALSE);
    const double spent = dv_bench_count_ms(start);
    GArray *times = gdk_frame_clock_get_frame_counter(clock) > frame ? frames : others;
    if (!worked)
        g_usleep(200);
    else if (times)
        g_array_append_val(times, spent);
}

GArray *dv_bench_new_times(void)
{
    return g_array_new(false, false, sizeof(double));
}
