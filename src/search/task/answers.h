/* When the models' answers count as a disagreement. */
#pragma once

#include "io/input.h"
#include "runtime/runner.h"

/* Each model's top two logits must be this far apart in a finding, so that other runtimes agree. */
#define DV_FINDING_MARGIN 0.001F

/* The search asks for twice that, so that rounding elsewhere cannot take a finding below it. */
#define DV_SEARCH_MARGIN (2 * DV_FINDING_MARGIN)

/* The first model whose answer is not finite, or DV_UNSET. */
int dv_answers_find_not_finite(const DvAnswer *answers, int n_models);

/* The name of an answer's class, or words that say that it has none. */
const char *dv_answer_get_name(DvAnswer answer, const DvSuite *suite);

bool dv_answers_differ(const DvAnswer *answers, int n_models);

/* Whether every model's lead is finite and at least `margin`. */
bool dv_answers_are_clear(const DvAnswer *answers, int n_models, float margin);

/* Whether `model` differs from all the others, which agree. */
bool dv_answers_isolate(const DvAnswer *answers, int n_models, int model);

/* The model whose answer the fewest share. Among equals: one that has left `seed_class`, then `target`. */
int dv_answers_find_dissenter(const DvAnswer *answers, int n_models, int seed_class, int target);
