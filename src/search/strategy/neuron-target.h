/* The paper's obj2: which neuron λ2 pushes in each model, and its term. These are members of a strategy. */
#pragma once

#include "search/terms.h"

/* Gives each model an uncovered neuron for the next step, where the settings call for a new one. */
bool dv_neuron_targets_draw(const DvStepArgs *step, GError **error);

/* Leaves only the neurons that a person has pinned. */
bool dv_neuron_targets_keep_pinned(const DvStepArgs *step, GError **error);

bool dv_neuron_targets_add_terms(const DvStepArgs *step, DvTermList *list, GError **error);
