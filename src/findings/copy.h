/* New runs' folders made from old ones. Neither needs the suite. */
#pragma once

#include "findings/query.h"

/* Copies findings with their marks. A selection of all of them takes the other seeds, totals and coverage
 * along. */
bool dv_copy_selection(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                       GError **error);

/* Joins complete runs of the same models, settings, seeds and labels that tried different seeds, in the order
 * of an unsharded run. Returns the new totals, which list any `missing_shards`. */
cJSON *dv_copy_merge(const char *const *sources, const char *folder, GError **error);
