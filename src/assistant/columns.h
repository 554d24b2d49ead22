/* The columns of a CSV file, as the assistant takes them: what each is for, and its rule. */
#pragma once

#include "io/features.h"

typedef enum {
    DV_USE_FEATURE,
    DV_USE_LABEL,
    DV_USE_NONE,
} DvUse;

extern const char *const dv_use_names[];

typedef struct {
    char *name;
    DvUse use;
    DvFeatureType type;
    DvMay may;
    double low, high; /* May be infinite */
} DvColumn;

/* Adds to `edits`, an array, that `key` is `value` for the column `name`, or for all that it matches with *
 * and ?. The keys are "use", "type", "may", "min" and "max". An empty bound is none. */
bool dv_edits_add(cJSON *edits, const char *name, const char *key, const char *value, GError **error);

/* A DvColumn for each that has a name, as its cells suggest it and as `edits` then change it. `stray` is set
 * to the name in an edit that matches none, or to NULL. */
GArray *dv_columns_survey(const char *path, const cJSON *edits, const char **stray, GError **error);

/* Those in use, in the file's order. Their deviations are not known yet. */
DvFeatures *dv_columns_to_features(const GArray *columns, GError **error);
