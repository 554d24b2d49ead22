/* Times turns of the main loop. Lists of times hold milliseconds, as doubles. */
#pragma once

#include "app/harness.h"

double dv_bench_count_ms(gint64 since);
/* The processor time that this thread has had. */
double dv_bench_get_thread_ms(void);
GArray *dv_bench_new_times(void);
/* Runs one turn. A turn that draws a frame goes into `frames`, and any other into `others`, which may be
 * NULL. */
void dv_bench_turn(GtkWindow *window, GArray *frames, GArray *others);
/* Prints a line, frees the list, and returns its median. */
double dv_bench_report(const char *name, GArray *times);
