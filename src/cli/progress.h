/* Progress on standard error: a bar on a terminal, and elsewhere a line every few seconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    bool terminal, drawn;
    gint64 start, last;
} DvProgress;

DvProgress dv_progress_start(void);

/* `done` is from 0 to 1, or negative if there is no telling. Calls that come too soon after the last cost
 * next to nothing. */
void dv_progress_update(DvProgress *progress, double done, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* As a run context's `tell`, with the progress as its data. */
void dv_progress_tell(const char *stage, double done, void *progress);

double dv_progress_get_seconds(const DvProgress *progress);

/* Takes the bar off the screen. */
void dv_progress_clear(DvProgress *progress);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvProgress, dv_progress_clear)
