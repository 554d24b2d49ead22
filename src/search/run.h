/* Writes a run's folder. docs/formats.md describes it. */
#pragma once

#include "search/campaign.h"

#define DV_RUN_FORMAT 1
#define DV_RUN_FILE "run.json"
#define DV_FINDINGS_FILE "findings.jsonl"

typedef struct DvRun DvRun;

/* Makes the folder if need be, and refuses one that holds a run. From here on it can be verified at any time.
 * The runner's suite and the seeds must outlive the run. */
DvRun *dv_run_create(const char *folder, const DvRunner *runner, const DvSeeds *seeds,
                     const DvSettings *settings, GError **error);
void dv_run_free(DvRun *run);

/* Records an ascent that has ended. A finding's images are in place before its line is. */
bool dv_run_add(DvRun *run, const DvAscent *ascent, GError **error);

/* Writes the totals, and marks the run as complete. */
bool dv_run_finish(DvRun *run, const DvCoverage *coverage, double seconds, GError **error);

const DvTotals *dv_run_get_totals(const DvRun *run);

/* The totals, time and coverage, as run.json has them. */
cJSON *dv_run_summarize(const DvRun *run, const DvCoverage *coverage, double seconds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRun, dv_run_free)
