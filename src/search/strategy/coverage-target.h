/* What λ2 pushes under a rule other than the plain one: a cell that nothing has hit. */
#pragma once

#include "search/ascent.h"

/* How a target stands at one input. */
typedef struct {
    float value;
    float direction; /* The way to push, from −1 to 1. It is 0 well inside its cell */
    bool hit;
    float distance; /* To its cell, as a share of the neuron's range. Infinite if no input could get there */
} DvStanding;

bool dv_coverage_target_measure(DvCoverageRule rule, int model, DvNeuronTarget target,
                                DvActivationReader *reader, DvStanding *standing, GError **error);

/* Sets `target` to the nearest of `draws` cells that `tally`, which may be NULL, lacks. */
bool dv_coverage_target_draw(DvCoverageRule rule, int model, const DvTally *tally, int draws,
                             DvRandom *random, DvActivationReader *reader, DvNeuronTarget *target,
                             GError **error);

bool dv_coverage_target_is_covered(const DvTally *tally, int model, DvNeuronTarget target);
