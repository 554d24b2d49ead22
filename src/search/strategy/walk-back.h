/* When a search for a disagreement stops, and its walk back. Once a step has split the models, it looks along
 * that step for the first point that does. Logits are nearly linear over one step, so it aims for where they
 * cross, and mostly needs a probe or two.
 *
 * Models that are much alike, as twins are, cross together in one step. They still cross at different points
 * of it, so the walk looks between those. If it finds no split, it returns to the step's end. */
#pragma once

#include "search/step-args.h"

/* A strategy's members of these names. */
DvAscentState dv_walk_judge(const DvStepArgs *step);
float dv_walk_choose_point(DvAscent *ascent);

/* Says that the next step leaves from an earlier moment of the ascent. */
void dv_walk_leave_from(DvAscent *ascent, const DvAscent *earlier);
