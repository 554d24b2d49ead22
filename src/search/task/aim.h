/* An aim is one way to make a finding: a certain model gives a certain wrong answer. The task spells it out
 * as conditions on the models' outputs, which a strategy weighs and climbs. */
#pragma once

#include "search/terms.h"

typedef struct {
    int model;
    int answer;    /* A class, or the side to which a value goes */
    bool isolates; /* The other models' answers are part of it. Else it asks only that this one gives way */
    float spare;   /* What it asks for beyond the settings' margin, in logits */
} DvAim;

#define DV_MAX_CONDITIONS (DV_MAX_MODELS + 4)

/* A sum of outputs that has to rise. */
typedef struct {
    float shortfall; /* By how much, in logits. It is negative once there is some to spare */
    struct {
        int model, output;
        float weight; /* 0 in a part that is not used */
    } parts[3];
} DvCondition;

typedef struct {
    int count;
    DvCondition all[DV_MAX_CONDITIONS];
} DvConditions;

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
