/* The gate for CI: whether few enough of a run's seeds break within a distance. docs/campaigns.md has the
 * rules. */
#pragma once

#include "findings/catalog.h"

typedef struct {
    double rate, distance; /* Infinite unless they are given */
} DvGate;

/* Why a gate fails. */
typedef enum {
    DV_GATE_NO_SEEDS,
    DV_GATE_BROKEN,
    DV_GATE_BAD_SEEDS, /* They disagree already, or give an answer that is not finite */
    DV_GATE_MISSING_SHARDS,
    DV_GATE_INCOMPLETE,
    DV_N_GATE_REASONS,
} DvGateReason;

typedef struct {
    int tried, already_disagreed, not_finite; /* Each seed counts once, whatever the cycles */
    int agreed, broken;
    bool reasons[DV_N_GATE_REASONS]; /* None without a rate */
    bool passed;
} DvGateResult;

/* It warns of a pass that shows nothing about the models. */
DvGateResult dv_gate_apply(DvGate gate, const DvCatalog *catalog);

cJSON *dv_gate_to_json(DvGate gate, const DvGateResult *result);

/* Lines for people. Free the result. */
char *dv_gate_describe(DvGate gate, const DvGateResult *result);
