/* Finds the seeds and labels of a stored run, and tells whether they are still the ones that it was made
 * from. */
#pragma once

#include "findings/description.h"

/* Where they are, with whatever `moved` gives in place of what the run records. Seeds that have moved keep
 * their labels. Clear the result. */
DvSource dv_run_seeds_locate(const DvDescription *run, const DvSuite *suite, const DvSource *moved);

/* These refuse seeds of another number or checksum, and labels of another checksum. */
bool dv_run_seeds_check_inputs(const DvDescription *run, const DvSuite *suite, const DvSeeds *seeds,
                               GError **error);
bool dv_run_seeds_check_labels(const DvDescription *run, const DvSeeds *seeds, GError **error);

/* Refuses a line whose label, or true value, is not its seed's. */
bool dv_run_seeds_check_line(const DvSeeds *seeds, const cJSON *line, GError **error);

/* How many of the run's lines that would refuse. */
int dv_run_seeds_count_relabelled(const DvDescription *run, const DvSeeds *seeds);

/* Whether the first release made the run, and may have paired these labels with other seeds. */
bool dv_run_seeds_may_be_paired_otherwise(const DvDescription *run, const DvSeeds *seeds);
/* Warns if it has, and returns whether it has. */
bool dv_run_seeds_warn_of_pairing(const DvDescription *run, const DvSeeds *seeds);
