/* Which shards of a campaign are not among a set of runs. */
#pragma once

#include "findings/description.h"

#define DV_MISSING_SHARDS "missing_shards"

/* Their numbers, for the totals of the runs' merge. The runs may be merges themselves. */
cJSON *dv_shards_list_missing(const DvDescription *const *runs, int count);

/* Whether a run is a merge that lacks some. */
bool dv_shards_are_missing(const DvDescription *run);
