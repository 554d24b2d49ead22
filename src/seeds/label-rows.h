/* Which seed each row of a table of labels belongs to. */
#pragma once

#include "seeds/file-index.h"
#include "seeds/label-sheet.h"

/* The column that says so, or -1. It is not `labels`, which may be -1. */
int dv_label_rows_find_key(const DvLabelSheet *sheet, const DvSeeds *seeds, const DvNameIndex *files,
                           int labels);

/* For each row its seed, DV_NAME_UNKNOWN or DV_NAME_AMBIGUOUS. Free the result. */
int *dv_label_rows_pair(const DvLabelSheet *sheet, int key, DvSeeds *seeds, const DvNameIndex *files,
                        GError **error);

/* Warns of the rows that have no seed. Only those count whose cell in `column` is filled. */
void dv_label_rows_tell_of_strays(const DvLabelSheet *sheet, int key, int column, const int *paired,
                                  const DvSeeds *seeds);
/* Warns if the key holds numbers, and another column than `labels` would pair as many rows otherwise. */
void dv_label_rows_tell_of_rival(const DvLabelTable *table, int labels, const DvSeeds *seeds,
                                 const DvNameIndex *files);
