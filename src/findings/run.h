/* Writes ascents into a run's folder. */
#pragma once

#include "findings/description.h"

typedef struct {
    DvFolder *folder;
    cJSON *description; /* What the next save writes to run.json */
    DvSettings settings;
    DvTotals totals;
    gint64 chosen; /* How many seeds a campaign is to try. Whoever runs it sets this */
} DvRun;

/* From here on the folder can be verified at any time. `origin` is "campaign" or "window". */
DvRun *dv_run_create(const char *folder, const DvRunner *runner, const DvSeeds *seeds,
                     const DvSettings *settings, const char *origin, GError **error);

/* Goes on in a folder, which it takes, that holds `totals` already. */
DvRun *dv_run_continue(DvFolder *folder, const DvRunner *runner, const DvSeeds *seeds,
                       const DvSettings *settings, const DvDescription *began, DvTotals totals);
void dv_run_free(DvRun *run);

/* Records an ascent that has ended. `number` goes into a finding's id. Its images are in place before
 * its line. */
bool dv_run_add(DvRun *run, const DvSeeds *seeds, const DvAscent *ascent, int number, GError **error);

/* Brings the totals in run.json up to date. With DV_ENDED_NOT the run stays incomplete. */
bool dv_run_save(DvRun *run, const DvCoverage *coverage, double seconds, DvEnding ending, GError **error);

/* The totals, time and coverage as last saved, or NULL. */
const cJSON *dv_run_get_summary(const DvRun *run);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRun, dv_run_free)
