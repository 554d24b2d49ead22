/* How each ascent of an exploration ended, and the coverage that they add up to. */
#pragma once

#include "campaign/explorer.h"
#include "findings/run.h"

typedef struct {
    GPtrArray *frames;    /* The last DvFrame of each ascent, or each finding that it kept, oldest first */
    DvCoverage *coverage; /* Replaced and never changed, so frames may share it */
    int found;
} DvOutcomes;

/* The suite must outlive the outcomes. */
DvOutcomes *dv_outcomes_new(const DvSuite *suite);
DvOutcomes *dv_outcomes_copy(const DvOutcomes *outcomes);
void dv_outcomes_free(DvOutcomes *outcomes);

/* Adds a frame that has ended or kept a finding, unless its seed has come to the same before. Returns whether
 * it was new. */
bool dv_outcomes_add(DvOutcomes *outcomes, DvFrame *frame);

/* Whether their coverage can be told under a rule. If not, the models must look at each again. */
bool dv_outcomes_are_counted(const DvOutcomes *outcomes, DvCoverageRule rule);
DvOutcomes *dv_outcomes_recount(const DvOutcomes *outcomes, DvExplorer *explorer, DvCoverageRule rule,
                                GError **error);

/* The share of a model that was covered after 0, 1, ... `found` findings. Free the result. */
double *dv_outcomes_dup_curve(const DvOutcomes *outcomes, DvCoverageRule rule, int model);

/* Adds to a run those that it does not hold yet, and marks it complete. */
bool dv_outcomes_write(const DvOutcomes *outcomes, DvRun *run, const DvSeeds *seeds, double seconds,
                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvOutcomes, dv_outcomes_free)
