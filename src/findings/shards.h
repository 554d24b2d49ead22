/* Which shards of a campaign are not among a set of runs. */
#pragma once

#include "findings/description.h"

#define DV_MISSING_SHARDS "missing_shards"

/* Adds their numbers to the totals of the runs' merge, and of how many shards they are. The runs may be
 * merges themselves. */
void dv_shards_add_missing(cJSON *totals, const DvDescription *const *runs, int count);

/* Whether a run is a merge that lacks some. */
bool dv_shards_are_missing(const DvDescription *run);
