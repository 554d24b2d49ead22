/* Models that answer with a value. They disagree if their values are more than a gap apart. */
#pragma once

#include "search/ascent.h"
#include "search/task/gap.h"

/* What the values of such an ascent are held against. */
const DvGap *dv_values_get_gap(const DvAscent *ascent);

/* One number for each model, from a record. */
bool dv_values_read(const cJSON *record, const char *key, int count, double *values, GError **error);
