/* `nearest`, wherever the gradient can size a step. Each *lane* has an aim and a change of its own, and a
 * step moves every lane that is still in the race. The rivals drop out, the last lane's change shrinks along
 * the boundary, and then it lands on the far side. */
#pragma once

#include "search/strategy/strategy.h"

/* What a lane looks like from outside. */
typedef struct {
    DvAim aim;
    struct {
        int step;    /* That made the change, or 0 */
        double size; /* In the norm */
    } seen[2];       /* The last two that the models have seen, in order */
} DvLaneView;

/* NULL if there is no such lane, or no race. */
const DvLaneView *dv_race_peek_lane(const DvAscent *ascent, int lane);
/* The lane whose input the ascent has, or DV_UNSET. */
int dv_race_get_leader(const DvAscent *ascent);

extern const DvStrategy dv_race_strategy;
