/* Constraints: how a gradient becomes a change that is allowed, and whether a saved finding keeps its rule.
 */
#pragma once

#include "search/ascent.h"

typedef enum {
    DV_MOVE_MADE,
    DV_MOVE_STUCK,     /* Nothing that is allowed follows this gradient; another target's may do */
    DV_MOVE_EXHAUSTED, /* Nothing is left to try */
} DvMove;

/* How many doubles of scratch a move needs. */
gsize dv_constraint_count_scratch(const DvSuite *suite);

/* Takes one step: sets the ascent's `change`, and `previous` to the allowed point that it left from. Whatever
 * the change was, it then keeps the constraint in `settings`. The gradient is overwritten. */
DvMove dv_constraint_move(DvAscent *ascent, const DvSettings *settings, float *gradient, double *scratch);

/* Forgets what no longer holds when the settings go from `before` to `now`. */
void dv_constraint_adapt(DvAscent *ascent, const DvSettings *before, const DvSettings *now);

/* Makes ready for another target, after a stall. */
void dv_constraint_retry(DvAscent *ascent, const DvSettings *settings);

/* Sets the ascent's `input` to the point `along` its last step. If `valid`, as it would be saved. */
void dv_constraint_make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid);

/* Whether other inputs lie between two points along the last step. */
bool dv_constraint_can_divide(const DvAscent *ascent, float from, float to);

/* Where the rectangle will be at the next step. False if that is still for the gradient to decide. */
bool dv_constraint_get_rect(const DvAscent *ascent, const DvSettings *settings, DvRect *rect);

/* The only part of the gradient that the next move will look at. Empty for all of it. */
DvRect dv_constraint_get_window(const DvAscent *ascent, const DvSettings *settings);

/* Adds what the constraint settled on to a finding's record. */
void dv_constraint_add_to_json(const DvAscent *ascent, const DvSettings *settings, cJSON *finding);

/* Checks an input that was read back against its seed, its record and its settings. */
bool dv_constraint_check(const DvSettings *settings, const cJSON *finding, DvInput seed, DvInput input,
                         GError **error);
