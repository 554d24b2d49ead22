/* What step.c hands to the pieces of the search, and what `verify` hands to them to check. */
#pragma once

#include "search/ascent.h"

/* One ascent's part in a step. */
typedef struct {
    DvAscent *ascent;
    const DvSettings *settings;
    DvActivationReader *reader; /* Holds the forward pass of the ascent's input */
    const DvCoverage *coverage; /* NULL in a replay, which is told its neurons */

    float *gradient; /* One for each of the input's `size` values. A move uses it up */
    int size;
    const float *coverage_gradient; /* That of obj2, if the strategy has it apart from the rest. Or NULL */
    bool by_sign; /* Values that move each by itself are to follow the gradient's signs alone */
    bool stays;   /* Somebody looks at this one move, so the ascent is to stay with the input that it moves */
    double length; /* Unless it is 0, such values are to move by this L2 distance, whatever the step size */

    double *scratch;       /* Room for the input, or for an image's positions with one more row and column */
    float *neuron_scratch; /* Room for the suite's neurons, like the next */
    int *candidates;
} DvStepArgs;

static inline const float *dv_step_get_logits(const DvStepArgs *step, int model)
{
    return dv_runner_get_logits(step->reader->runner, step->reader->item, model);
}

typedef enum {
    DV_MOVE_MADE,
    DV_MOVE_STUCK,     /* Nothing that is allowed follows this gradient; another target's may do */
    DV_MOVE_EXHAUSTED, /* Nothing is left to try */
} DvMove;

/* A finding that was read back, with what the models say about it now. */
typedef struct {
    const cJSON *record;
    const DvSettings *settings, *first_settings; /* Of its last step, and of its first */
    DvOracle oracle;
    DvInput seed, input;
    const DvSuite *suite;
    DvAnswer on_seed[DV_MAX_MODELS], answers[DV_MAX_MODELS];
    DvActivationReader *reader; /* Holds the forward pass of `input` */
    int seed_item;              /* Where its runner holds that of `seed`, if the claim is to be checked */
} DvClaim;
