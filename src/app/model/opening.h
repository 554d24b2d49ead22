/* Opening a suite, an exploration or a run's finding, on an explorer's thread. Each ends in a timeline. */
#pragma once

#include "findings/catalog.h"
#include "findings/exploration.h"
#include "runtime/outside.h"

typedef struct {
    /* What to open: a suite, else an exploration, else a run's suite, at a finding if there is one. */
    char *suite;
    DvSource seeds; /* For an exploration, they stand in for seeds that have moved */
    char *exploration;
    char *run;
    DvCatalog *catalog; /* The finding's */
    const DvFinding *finding;

    DvSuite *stand_in;    /* For an exploration's suite that has moved, or NULL */
    DvCoverage *coverage; /* To show a replay against, if it is taken in an explorer that is open */
    DvDevice device;
    DvRuntimeChoice runtime; /* For what was made with a runtime, or needs one */
    bool has_seed;           /* A run's suite is to open on `seed` */
    int seed;
    GCancellable *cancellable; /* A new explorer keeps it */

    DvExplorer *explorer; /* If it has opened one */
    DvExploration made;
} DvOpening;

/* If there is an `explorer` already, it only replays the finding. */
bool dv_opening_perform(DvOpening *opening, DvExplorer *explorer, GError **error);
/* What a person should be told once it is open, or NULL. Free the result. */
char *dv_opening_dup_remark(const DvOpening *opening, const DvSeeds *seeds);
void dv_opening_clear(DvOpening *opening);

static inline bool dv_opening_replays(const DvOpening *opening)
{
    return opening->finding || opening->exploration;
}
