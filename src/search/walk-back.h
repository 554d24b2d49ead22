/* The walk back: once a step has split the models, it looks along that step for the first point that does.
 * Logits are nearly linear over one step, so it aims for where they cross, and mostly needs a probe or two.
 *
 * Models that are much alike, as twins are, cross together in one step. They still cross at different points
 * of it, so the walk looks between those. If it finds no split, it returns to the step's end. */
#pragma once

#include "search/ascent.h"

/* What the models' present answers say about the point `along` the last step. */
void dv_walk_note_agreement(DvAscent *ascent, float along);
void dv_walk_note_split(DvAscent *ascent, float along);

/* Whether the step has taken every model out of the seed's class, from where all were in it. */
bool dv_walk_crossed_together(const DvAscent *ascent);
/* Takes the answers at a probe that did not split such models. */
void dv_walk_narrow(DvAscent *ascent);

/* Whether the nearest known split is as near as is worth having. */
bool dv_walk_is_done(const DvAscent *ascent);

/* The point to look at next. Once the walk is done, that is the split itself. */
float dv_walk_choose_probe(const DvAscent *ascent);
