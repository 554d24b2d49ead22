/* How a long piece of work is to be done, and who hears of it. */
#pragma once

#include "backend/devices.h"

typedef struct {
    int threads;
    GCancellable *cancellable; /* May be NULL, as may `tell` */
    void (*tell)(const char *stage, double done, void *data);
    void *data;

    /* For campaigns. Of all these, only the device and the runtime change the findings. */
    DvDevice device;
    int batch;             /* For each thread, or 0 for what suits the device and its free memory */
    bool may_widen_rounds; /* No round size was chosen, so a new run on a card takes one that fills it */
    struct DvAudit *audit; /* Hears what settings they run under. May be NULL */
    const struct DvRuntimeChoice *runtime; /* For a suite that the work loads. May be NULL */
} DvRunContext;

/* Call it on the thread that was given the run context. `stage` is translated. False once it is cancelled. */
static inline bool dv_run_context_report(const DvRunContext *context, const char *stage, double done,
                                         GError **error)
{
    if (context->tell)
        context->tell(stage, done, context->data);
    return !g_cancellable_set_error_if_cancelled(context->cancellable, error);
}
