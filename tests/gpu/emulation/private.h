/* What the emulation's files share. One lock guards all of it. A mistake that a card might let pass aborts.
 */
#pragma once

#include <stdbool.h>

#include "cublas_v2.h"
#include "emulation.h"

#define DV_INSIST(condition, ...)                                                                            \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            g_error("Emulation: " __VA_ARGS__);                                                              \
    } while (0)

GRecMutexLocker *dv_emulation_lock(void);
#define DV_LOCKED g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = dv_emulation_lock()

/* The sticky error, or success. */
cudaError_t dv_emulation_get_status(void);

/* ---- streams.c ---- */

/* Adds a task to the stream or to its capture, with a copy of `data`. Nothing runs before someone waits for
 * it. */
cudaError_t dv_stream_push(cudaStream_t stream, DvTaskFunc func, const char *data, gsize size);
bool dv_stream_is_capturing(cudaStream_t stream);

/* For calls that a capture does not allow: on its own thread, or on any if they wait for the whole device. */
void dv_streams_forbid_capture(bool on_any_thread);
void dv_streams_wait_all(void);

/* ---- memory.c ---- */

/* The card's memory can be read only while it is open. */
void dv_memory_set_open(bool open);
bool dv_memory_is_on_device(const char *start, gsize size);

/* ---- fibers.c ---- */

void dv_fibers_run_block(DvTaskFunc func, gconstpointer data, unsigned threads, bool reversed);
