/* The constraint `rules`, which is the one for features. constraint.h has the contracts. */
#pragma once

#include "search/constraint.h"

/* `scratch` has room for a table's features. */
DvMove dv_rules_move(DvAscent *ascent, const DvSettings *settings, float *gradient, double *scratch);
void dv_rules_make_input(DvAscent *ascent, float along, bool valid);
bool dv_rules_can_divide(const DvAscent *ascent, float from, float to);
bool dv_rules_check(const DvFeatures *features, const DvVector *seed, const DvVector *input, GError **error);
