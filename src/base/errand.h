/* How a long piece of work is to be done, and who hears of it. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct {
    int threads;
    GCancellable *cancellable; /* May be NULL, as may `tell` */
    void (*tell)(const char *stage, double done, void *data);
    void *data;
} DvErrand;

/* Call it on the thread that was given the errand. `stage` is translated. False once it is cancelled. */
static inline bool dv_errand_report(const DvErrand *errand, const char *stage, double done, GError **error)
{
    if (errand->tell)
        errand->tell(stage, done, errand->data);
    return !g_cancellable_set_error_if_cancelled(errand->cancellable, error);
}
