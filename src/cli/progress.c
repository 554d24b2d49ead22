#include "cli/progress.h"

#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum {
    BAR_WIDTH = 24,
    TERMINAL_INTERVAL = G_USEC_PER_SEC / 10,
    LOG_INTERVAL = 5 * G_USEC_PER_SEC,
};

DvProgress dv_progress_start(void)
{
    const gint64 now = g_get_monotonic_time();
    return (DvProgress){.terminal = isatty(STDERR_FILENO), .start = now, .last = now};
}

void dv_progress_update(DvProgress *progress, double done, const char *format, ...)
{
    const gint64 now = g_get_monotonic_time();
    const bool waits = progress->drawn || !progress->terminal;
    if (waits && now - progress->last < (progress->terminal ? TERMINAL_INTERVAL : LOG_INTERVAL))
        return;
    progress->last = now;

    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    if (done < 0) {
        g_printerr(progress->terminal ? ERASE_LINE "%s" : "%s\n", text);
        progress->drawn = progress->terminal;
        return;
    }
    if (!progress->terminal) {
        g_printerr("%3.0f%%  %s\n", 100 * done, text);
        return;
    }
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 0.5 < done * BAR_WIDTH ? '#' : '-';
    g_printerr(ERASE_LINE "[%s] %3.0f%%  %s", bar, 100 * done, text);
    progress->drawn = true;
}

void dv_progress_tell(const char *stage, double done, void *progress)
{
    dv_progress_update(progress, done, "%s", stage);
}

double dv_progress_get_seconds(const DvProgress *progress)
{
    return (double)(g_get_monotonic_time() - progress->start) / G_USEC_PER_SEC;
}

void dv_progress_clear(DvProgress *progress)
{
    if (progress->drawn)
        g_printerr(ERASE_LINE);
    progress->drawn = false;
}
