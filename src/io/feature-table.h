/* Inputs as the rows of a CSV file, whose columns are matched to features by name. */
#pragma once

#include "io/vector.h"

typedef struct {
    DvVector *vector;
    const char *path; /* Borrowed from the caller */
    int line;
    char *label; /* As the file has it, with any decimal comma as a point. NULL without such a column */
} DvFeatureRow;

/* At least one DvFeatureRow. */
GPtrArray *dv_feature_table_load(const char *path, const DvFeatures *features, GError **error);

/* These leave the row open, for further cells. Values are written so that they read back the same. */
void dv_feature_table_add_heading(GString *csv, const DvFeatures *features);
void dv_feature_table_add_row(GString *csv, const DvFeatures *features, const DvVector *vector);
