/* The quantity that is explained: the logit of the seed's answer minus that of a rival. A tag is a choice
 * between two answers, of which one has the logit 0. A value counts as such a logit, so its margin is itself.
 */
#pragma once

#include "runtime/runner.h"

typedef struct {
    int own, rival; /* Answers */
} DvMargin;

#define DV_MARGIN_TERMS 2

/* The margin of `seed_class` over the best other answer of one model, at the runner's last forward pass. The
 * next two read that pass too. */
DvMargin dv_margin_choose(const DvRunner *runner, int model, int seed_class);
double dv_margin_measure(DvMargin margin, const DvRunner *runner, int model);
/* The answer that a model gives to the margin's question. */
int dv_margin_get_answer(DvMargin margin, const DvRunner *runner, int model);

/* These return how many terms they have set. The second gives those of one answer's logit, or if that is
 * fixed at 0, of its lead over the other. */
int dv_margin_list_terms(DvMargin margin, const DvSuite *suite, int model, DvTerm terms[DV_MARGIN_TERMS]);
int dv_margin_list_support(int answer, const DvSuite *suite, int model, DvTerm terms[DV_MARGIN_TERMS]);
