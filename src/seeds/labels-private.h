/* What the readers of labels share. */
#pragma once

#include "seeds/label-reading.h"
#include "seeds/seeds-private.h"

/* Gives every seed NAN for its label, and takes up the reading's names and its doubt about the file `path`.
 */
void dv_seeds_begin_labels(DvSeeds *seeds, DvLabelReading *reading, const char *path);

bool dv_seeds_read_label_table(DvSeeds *seeds, const DvClasses *classes, const char *path, GError **error);
/* The files that it names are of class 1, and all others of class 0. */
bool dv_seeds_read_positives(DvSeeds *seeds, const DvClasses *classes, const char *path, GError **error);
bool dv_seeds_read_label_folders(DvSeeds *seeds, const DvClasses *classes, GError **error);
bool dv_seeds_read_label_array(DvSeeds *seeds, const DvClasses *classes, const DvArray *array,
                               const DvBlob *blob, const char *path, GError **error);
