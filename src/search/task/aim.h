/* What a strategy does with aims, whatever the task. */
#pragma once

#include "search/task/task.h"

/* At the step's forward pass. */
DvConditions dv_aim_list_conditions(const DvStepArgs *step, DvAim aim);

/* The sum of the shortfalls that are positive or, if none is, the one that is nearest to that. */
double dv_aim_measure(const DvStepArgs *step, DvAim aim);

/* Adds one model's share of the conditions, with a weight for each. */
void dv_conditions_add(const DvConditions *conditions, const double *weights, const DvStepArgs *step,
                       DvTermList *list);
/* The same with one weight, for those that are not met. */
void dv_aim_add_unmet(const DvStepArgs *step, DvAim aim, double weight, DvTermList *list);

/* Whether that answer would be a mistake, and the settings let the search aim at it. */
bool dv_aim_is_allowed(const DvStepArgs *step, int model, int answer);

/* Sets a model's `most` nearest aims, which do not isolate, the nearest first. Returns how many there are. */
int dv_aims_list_nearest(const DvStepArgs *step, int model, int most, DvAim *aims);

/* Such as "LeNet-1 → 3". Free the result. */
char *dv_aim_describe(const DvSuite *suite, DvAim aim);
