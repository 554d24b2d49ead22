/* The joint objective, for a seed of class c and a target model d:
 *
 *     Σ(k ≠ d) score_k − λ1 · score_d + λ2 · Σ(k) neuron_k
 */
#pragma once

#include "search/ascent.h"

/* The most terms that one model's share can have. */
int dv_objective_count_terms(const DvSuite *suite);

/* Gives each model an uncovered neuron for the next step, where the settings call for a new one. Without
 * `coverage` it only keeps the record. `scratch` has room for the suite's neurons. */
void dv_objective_aim(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int *scratch);

/* Writes one model's share as terms for its backward pass, and returns how many. Adds its value at the
 * runner's last forward pass to the ascent's `objective`. `scratch` has room for the model's neurons. */
int dv_objective_write_terms(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item,
                             int model, DvTerm *terms, float *scratch);

/* The logit of the seed's class minus that of the class which a model is pushed or would slip toward. In
 * regression, its lead. */
float dv_objective_get_margin(const DvAscent *ascent, const DvSettings *settings, const float *logits,
                              int model);
