/* The joint objective, for a seed of class c and a target model d:
 *
 *     Σ(k ≠ d) score_k − λ1 · score_d + λ2 · Σ(k) neuron_k
 *
 * Multi-Top-k has the sum of its focus in place of the neurons. One and Top-k have that sum alone. */
#pragma once

#include "search/ascent.h"

/* The most terms that one model's share can have. */
int dv_objective_count_terms(const DvSuite *suite);

/* Adds one model's share to the terms of its backward pass, and its value at the reader's input to the
 * ascent's `objective`. `scratch` has room for the model's neurons. */
bool dv_objective_write_terms(DvAscent *ascent, const DvSettings *settings, DvActivationReader *reader,
                              int model, DvTerms *terms, float *scratch, GError **error);

/* The logit of the seed's class minus that of the class which a model is pushed or would slip toward. In
 * regression, its lead. */
float dv_objective_get_margin(const DvAscent *ascent, const DvSettings *settings, const float *logits,
                              int model);
