/* Ctrl+C, and the signal with which a scheduler ends a job. */
#pragma once

#include <gio/gio.h>

/* The first such signal cancels the result, and a second ends the process. Call it once, before any other
 * thread starts. The result lives as long as the process. */
GCancellable *dv_interrupt_catch(void);
