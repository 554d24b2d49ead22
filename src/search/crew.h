/* Threads that take many ascents to their ends. Campaigns may share a crew, one at a time. */
#pragma once

#include "search/ascent.h"

typedef struct DvCrew DvCrew;

/* What a campaign may use. None of it changes the findings, except the device. */
typedef struct {
    DvDevice device;
    int threads;
    int batch;                 /* For each thread, or 0 for what suits the device and its free memory */
    GCancellable *cancellable; /* Stops it cleanly. May be NULL */

    /* As an errand's, for the profiles that have to be made first. */
    void (*tell)(const char *stage, double done, void *data);
    void *data;
} DvMeans;

static inline DvErrand dv_means_get_errand(DvMeans means)
{
    return (DvErrand){means.threads, means.cancellable, means.tell, means.data};
}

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

/* The runner must outlive the crew, as must a cancellable. No shift will be larger than `round_size`. */
DvCrew *dv_crew_new(const DvRunner *runner, DvMeans means, int round_size, GError **error);
void dv_crew_free(DvCrew *crew);

/* Room for `count` ascents, which the crew keeps. NULL if there is not the memory. */
DvAscent **dv_crew_get_ascents(DvCrew *crew, int count, GError **error);

/* Cancelling and the deadline are no errors; they leave some of the ascents unfinished. */
bool dv_crew_run(DvCrew *crew, const DvShift *shift, GError **error);
bool dv_crew_is_cancelled(const DvCrew *crew);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCrew, dv_crew_free)
