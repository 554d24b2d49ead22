/* What the strategies share that follow a plan of their own within a budget of passes. */
#pragma once

#include "search/strategy/strategy.h"

/* Puts one in the place of the objective's, with the members that it leaves out filled in. */
void dv_plan_take_over(DvStrategy *strategy, DvStrategy own);

/* The members of their pieces. */
void dv_plan_set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite);
bool dv_plan_check_fit(const DvSuite *suite, const DvSettings *settings, GError **error);

/* The settings of an ascent that none of them reads. */
#define DV_PLAN_IGNORES                                                                                      \
    "objective", "baseline", "lambda1", "lambda2", "score", "margin-cap", "patience", "neuron-term",         \
        "neuron-draws", "neuron-steps", "hold-neurons", "before-activation", "balance-neurons", "gradient",  \
        "walk-back", "valid-inputs", "light-gain"

/* Whether the input is a finding. It notes if it only falls short of the margin. */
bool dv_plan_is_finding(const DvStepArgs *step);

/* Whether `a` is the smaller change. Among equals the shorter is. */
bool dv_distances_are_less(DvDistances a, DvDistances b, DvDistanceNorm norm);
double dv_distances_get(DvDistances distances, DvDistanceNorm norm);

/* What a size is multiplied by for people, who think of an image's largest edit in grey levels. */
double dv_norm_get_scale(DvDistanceNorm norm, const DvSuite *suite);

/* What the ascent's last step did, and its budgets of passes and distance. Free the results. */
char *dv_plan_announce(const DvAscent *ascent);
char *dv_plan_describe_budget(const DvSettings *settings);

/* About how many steps a search will take, with a plan or without. */
int dv_plan_guess_steps(const DvSettings *settings, const DvSuite *suite);
