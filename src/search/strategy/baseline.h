/* What the baselines share. Each takes the same steps under the same constraint as the search, in directions
 * of its own. */
#pragma once

#include "search/strategy/strategy.h"

/* Takes away the objective and the neurons. A baseline never turns to another model either, since to start
 * afresh would only weaken it. */
void dv_baseline_wrap(DvStrategy *strategy);

/* Sets each value of the gradient at random, between −1 and 1. */
void dv_baseline_roll_dice(const DvStepArgs *step);
