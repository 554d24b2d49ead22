/* `--neuron-term soft-count`: λ2 pushes all the uncovered neurons at once, and those near the threshold most.
 * Which were uncovered is part of an ascent's record, so that a replay needs no coverage. */
#pragma once

#include "search/ascent.h"

/* Adds that part to a record's "replay", if the ascent has one. */
void dv_soft_count_describe(const DvAscent *ascent, cJSON *replay);
/* Gives it to an ascent that is about to follow the record. */
bool dv_soft_count_restore(DvAscent *ascent, const cJSON *replay, GError **error);
