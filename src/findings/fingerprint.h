/* What a run records of the things that it was made from, so that it can tell when they have changed. */
#pragma once

#include "suite/suite.h"

/* Their keys in run.json. The first release wrote none of them. */
#define DV_PREPROCESSING "preprocessing"
#define DV_SEEDS_CHECKSUM "seeds_checksum"
#define DV_LABELS_CHECKSUM "labels_checksum"

/* That of seeds without labels. */
#define DV_NO_LABELS_CHECKSUM "none"

/* A model's preprocessing, which is the same for all ways of writing it in a suite. */
cJSON *dv_fingerprint_preprocessing(const DvSuite *suite, int model);

/* Checksums of all the seeds of a source in their order, wherever they lie, and of their labels. Free them.
 */
char *dv_fingerprint_seeds(const DvSuite *suite, const DvSeeds *seeds);
char *dv_fingerprint_labels(const DvSeeds *seeds);

/* Takes them out of a run's description, which then counts as one of the first release. */
void dv_fingerprints_remove(cJSON *description);
