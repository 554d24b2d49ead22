/* What the two forms of `rules` share: table.c is for a table's rows, and list.c for lists of features. */
#pragma once

#include "search/constraint/constraint.h"

extern const DvConstraintPiece dv_list_constraint;

#define DV_RULES_SENTENCE N_("Each feature keeps to its rule, so some may not move at all.")

/* Makes `entries`, which are DvEntry, the ascent's input. */
void dv_features_set_input(DvAscent *ascent, GArray *entries);

/* Refuses a finding in which a feature has left its type or its range, has gone the wrong way, or has broken
 * its one-hot group. */
bool dv_features_check_rules(const DvClaim *claim, GError **error);
