/* The columns of a CSV file, as the assistant takes them: what each is for, and its rule. */
#pragma once

#include "io/features.h"

typedef enum {
    DV_USE_FEATURE,
    DV_USE_LABEL,
    DV_USE_NONE,
} DvUse;

extern const char *const dv_use_names[];

/* Why its cells or its name suggest that a column is no feature. */
typedef enum {
    DV_HINT_NONE,
    DV_HINT_ID,
    DV_HINT_TEXT,
    DV_HINT_COUNTER, /* It rises by 1 from row to row */
    DV_HINT_LABEL,   /* It is called as labels are, but so is another */
} DvColumnHint;

typedef struct {
    char *name;
    DvUse use;
    DvFeatureType type;
    DvMay may;
    double low, high; /* May be infinite */
    char *group;      /* Its one-hot group, or NULL */
    DvColumnHint hint;
    char *odd_cell; /* Of a column of text: a cell with a digit in it, or NULL */
    bool is_chosen; /* Its use is the user's */
} DvColumn;

/* An empty array of DvColumn. */
GArray *dv_columns_new(void);

/* Adds to `edits`, an array, that `key` is `value` for the column `name`, or for all that it matches with *
 * and ?. The keys are "use", "type", "may", "min", "max" and "group". An empty bound or group is none. */
bool dv_edits_add(cJSON *edits, const char *name, const char *key, const char *value, GError **error);

/* Returns the name in an edit that matches no column, or NULL. */
const char *dv_columns_edit(GArray *columns, const cJSON *edits);

/* Sentences on which columns are in use and which are left out, and why. Each list ends after `most` names.
 * Free the result. */
char *dv_columns_describe(const GArray *columns, int most);
/* A sentence if the use that was suggested for a column may well be wrong, or NULL. Free it. */
char *dv_column_describe_doubt(const DvColumn *column);

/* Those in use, in the file's order. Their deviations are not known yet. */
DvFeatures *dv_columns_to_features(const GArray *columns, GError **error);
