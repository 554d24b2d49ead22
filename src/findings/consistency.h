/* Checks that a run's folder agrees with itself: each line with the settings, the lines with each other, and
 * the totals with the lines. None of this asks the models. */
#pragma once

#include "findings/description.h"

typedef struct {
    const DvDescription *run;
    DvTotals counted;
    GHashTable *attempts; /* Of a campaign: each seed and cycle that has had a line */
    GArray *mistakes;
    gint64 attempt; /* These two are of the line before */
    DvAttemptPart part;
} DvConsistency;

DvConsistency dv_consistency_begin(const DvDescription *run);
void dv_consistency_clear(DvConsistency *consistency);

/* Counts a line in, and refuses one that the search cannot have written. */
bool dv_consistency_take(DvConsistency *consistency, DvList list, const cJSON *line, GError **error);

/* After the last line. Adds a sentence for each thing that is wrong with run.json, coverage.json or
 * marks.json. */
void dv_consistency_check_files(const DvConsistency *consistency, GPtrArray *problems);

/* After the last line. Refuses a finished campaign whose lines are not for the seeds that its settings
 * choose. */
bool dv_consistency_check_choice(const DvConsistency *consistency, const DvSuite *suite, const DvSeeds *seeds,
                                 GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvConsistency, dv_consistency_clear)
