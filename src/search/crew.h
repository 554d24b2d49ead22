/* Threads that take many ascents to their ends. Campaigns may share a crew, one at a time. */
#pragma once

#include "search/ascent.h"

typedef struct DvCrew DvCrew;

/* One lot of work. */
typedef struct {
    DvAscent *const *ascents; /* New, with their `seed_index` and `attempt` set */
    int count;
    const DvSeeds *seeds;
    const DvSettings *settings;
    const DvCoverage *coverage;
    gint64 deadline; /* In monotonic time */

    /* The calling thread does this before it joins in, while the others are at work. */
    void (*chore)(void *data);
    void *data;
} DvShift;

/* The runner must outlive the crew, as must `cancellable` if there is one. Each thread steps `batch` at once.
 */
DvCrew *dv_crew_new(const DvRunner *runner, int threads, int batch, GCancellable *cancellable,
                    GError **error);
void dv_crew_free(DvCrew *crew);

/* Room for `count` ascents, which the crew keeps. NULL if there is not the memory. */
DvAscent **dv_crew_get_ascents(DvCrew *crew, int count, GError **error);

/* Cancelling and the deadline are no errors; they leave some of the ascents unfinished. */
bool dv_crew_run(DvCrew *crew, const DvShift *shift, GError **error);
bool dv_crew_is_cancelled(const DvCrew *crew);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCrew, dv_crew_free)
