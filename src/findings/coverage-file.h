/* Reads, joins and counts the coverage.json of runs. It does not need the suite. */
#pragma once

#include "findings/description.h"

cJSON *dv_coverage_file_load(const DvDescription *run, GError **error);

/* Joins a run's file into `joined`, which is NULL before the first. */
bool dv_coverage_file_join(cJSON **joined, const DvDescription *run, GError **error);

/* The "coverage" of a run's totals: each model's name, and how much it has covered of how much. */
cJSON *dv_coverage_file_count(const cJSON *file, const DvDescription *run);
