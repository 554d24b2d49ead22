/* DeepXplore's ascent: one model is pushed away from the others until they disagree. These are the parts of
 * it that other strategies build on. strategy.h says what each does. */
#pragma once

#include "search/strategy/strategy.h"

bool dv_deepxplore_read_answers(const DvStepArgs *step, GError **error);
void dv_deepxplore_add_difference(const DvStepArgs *step, DvTermList *list);
bool dv_deepxplore_go_on(const DvStrategy *strategy, const DvStepArgs *step, DvMove move);
void dv_deepxplore_fit(DvSettings *settings, const DvSuite *suite);

/* Makes a model the one to push. */
void dv_deepxplore_set_target(DvAscent *ascent, int target);

/* The settings that any search for a disagreement reads. */
#define DV_DIFFERENCE_SETTINGS                                                                               \
    "oracle", "margin", "stop", "walk-back", "cover-disagreed", "gap",                                       \
        "opposite-signs if oracle=disagreement", "lambda1 if baseline=none", "lambda2 if baseline=none",     \
        "score if baseline=none", "to-class if baseline=none", "to-class if only-to-class=on",               \
        "rival if baseline=none", "rival if only-to-class=on", "only-to-class if to-class!=nearest",         \
        "only-to-class if rival=unlike",                                                                     \
        "margin-cap if baseline=none oracle=disagreement score=margin margin=0",                             \
        "margin-cap if baseline=none oracle!=disagreement stop=all margin=0",                                \
        "margin-cap if baseline=none oracle!=disagreement stop=all score!=margin"
