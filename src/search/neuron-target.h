/* Which neuron λ2 pushes in each model. */
#pragma once

#include "search/ascent.h"

/* Gives each model an uncovered neuron for the next step, where the settings call for a new one. Without
 * `coverage` it only keeps the record. `scratch` has room for the suite's neurons. */
bool dv_neuron_targets_choose(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage,
                              DvActivationReader *reader, int *scratch, GError **error);
