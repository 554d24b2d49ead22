/* Whether a candidate may stand in for its reference, and why. */
#pragma once

#include "compare/comparison.h"

typedef enum {
    DV_CONCLUDES_PASS,
    DV_CONCLUDES_FAIL,
    DV_CONCLUDES_NOTHING,
} DvConclusion;

/* As JSON has them. */
extern const char *const dv_conclusion_names[];

typedef struct {
    DvConclusion conclusion;
    char *headline;
    GPtrArray *reasons; /* Sentences: of a pass all that held, and what it does not prove */
} DvVerdict;

DvVerdict dv_verdict_reach(const DvComparison *comparison);
void dv_verdict_clear(DvVerdict *verdict);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvVerdict, dv_verdict_clear)
