/* What λ2 pushes under a rule other than the plain one: a cell that nothing has hit. */
#pragma once

#include "search/ascent.h"

/* How an aim stands at one input. */
typedef struct {
    float value;
    float direction; /* The way to push, from −1 to 1. It is 0 well inside its cell */
    bool hit;
    float distance; /* To its cell, as a share of the neuron's range. Infinite if no input could get there */
} DvStanding;

bool dv_pursuit_measure(DvCoverageRule rule, int model, DvAim aim, DvGauge *gauge, DvStanding *standing,
                        GError **error);

/* Sets `aim` to the nearest of `draws` cells that `tally`, which may be NULL, lacks. */
bool dv_pursuit_draw(DvCoverageRule rule, int model, const DvTally *tally, int draws, DvRandom *random,
                     DvGauge *gauge, DvAim *aim, GError **error);

bool dv_pursuit_is_covered(const DvTally *tally, int model, DvAim aim);
