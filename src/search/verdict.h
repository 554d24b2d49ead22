/* When the models' answers count as a disagreement, and how far a finding lies from its seed. */
#pragma once

#include "suite/runner.h"

/* Each model's top two logits must be this far apart in a finding, so that other runtimes agree. */
#define DV_FINDING_MARGIN 0.001F

bool dv_answers_differ(const DvAnswer *answers, int n_models);

/* Whether every model's lead is finite and at least `margin`. */
bool dv_answers_are_clear(const DvAnswer *answers, int n_models, float margin);

/* Whether `model` differs from all the others, which agree. */
bool dv_answers_isolate(const DvAnswer *answers, int n_models, int model);

/* The model whose answer the fewest share. Among equals: one that has left `seed_class`, then `target`. */
int dv_answers_find_dissenter(const DvAnswer *answers, int n_models, int seed_class, int target);

/* With pixels in 0..1. `l0` counts the values that differ. */
typedef struct {
    int l0;
    double l1, l2, linf;
} DvDistances;

DvDistances dv_distances_measure(const float *seed, const float *input, int size);
