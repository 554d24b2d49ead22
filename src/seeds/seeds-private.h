/* What the files of DvSeeds share. */
#pragma once

#include "io/array.h"
#include "io/feature-table.h"
#include "io/image.h"
#include "seeds/remarks.h"
#include "seeds/seeds.h"

typedef struct DvSeedKind DvSeedKind;

struct DvSeeds {
    DvSource source;
    DvShape shape;
    DvFraming framing;
    int count, passed_over;
    double *labels; /* Classes or values, with NAN for none. NULL if there are none at all */
    bool regress, labels_are_as_released;
    DvLabelChoices label_choices;
    GStrv class_names;

    DvBlob *own_labels; /* That holds `own_label_array`, if the seeds' file carries labels; or NULL */
    DvArray own_label_array;

    const DvSeedKind *kind;
    DvRemarks *remarks;
    GPtrArray *files; /* A path for each seed; or NULL for an array or a table */
    bool takes_runs;  /* Whether the files of runs' folders are listed too */
    DvImageReader *pictures;
    DvBlob *blob;
    DvArray array; /* With the axes N, H, W, C */
    float scale;   /* That takes its values to 0..255 */

    DvFeatures *features;
    GPtrArray *vectors;
    GPtrArray *tables, *rows; /* The paths of CSV files, and a DvFeatureRow for each seed; or NULL */
};

/* Adds to `files` those in a folder and below it that `accepts` takes, in name order. */
bool dv_seeds_list_folder(DvSeeds *seeds, const char *path, bool (*accepts)(const char *path), int depth,
                          GError **error);

void dv_seeds_clear_labels(DvSeeds *seeds);

bool dv_seeds_open_vectors(DvSeeds *seeds, GError **error);

/* For seeds that are rows, their cells in the column of that name. NULL if there is none. */
GPtrArray *dv_seeds_list_column(const DvSeeds *seeds, const char *name);

/* The file that lists the seeds of class 1, as Drebin has one; or NULL. Free the result. */
char *dv_seeds_find_positives(const DvSeeds *seeds);
