/* An aim is one way to make a finding: a certain model gives a certain wrong answer. The task spells it out
 * as conditions on the models' outputs, which a strategy weighs and climbs. */
#pragma once

#include "search/terms.h"

typedef struct {
    int model;
    int answer;    /* A class, the side to which a value goes, or a tag given or denied */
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
