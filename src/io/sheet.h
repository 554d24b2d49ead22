/* A table of numbers under a heading, as spreadsheets save one. */
#pragma once

#include "io/cell.h"
#include "io/features.h"

typedef struct {
    char *path, *text;
    DvTable table;
    DvRow heading;
    int width;
    char decimal; /* The mark before a fraction */
} DvSheet;

/* The heading is the row that names the most of `features`. Without those it is the widest that stands over
 * numbers. */
DvSheet *dv_sheet_open(const char *path, const DvFeatures *features, GError **error);
void dv_sheet_free(DvSheet *sheet);

/* The next row of data, with at least the heading's width. False at the end, where the row has no fields, and
 * with `error` set for a row that does not fit. */
bool dv_sheet_next(DvSheet *sheet, DvRow *row, GError **error);

/* The column of labels: the one called `name`, or else one with a usual name that is none of `features`,
 * which may be NULL. -1 if there is none. */
int dv_sheet_find_labels(const DvSheet *sheet, const char *name, const DvFeatures *features);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSheet, dv_sheet_free)
