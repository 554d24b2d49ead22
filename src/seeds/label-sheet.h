/* A table of labels, taken apart into its heading, if it has one, and its rows. */
#pragma once

#include "io/table.h"
#include "seeds/classes.h"

/* What a column's heading says that it holds. */
typedef enum {
    DV_COLUMN_OTHER,
    DV_COLUMN_INDEX, /* The row numbers that pandas and R write */
    DV_COLUMN_ID,    /* A file's name, or an id */
    DV_COLUMN_MAYBE_LABEL,
    DV_COLUMN_LABEL,
} DvColumnRole;

typedef struct {
    const char *path;
    GArray *rows; /* DvRow, without the heading and what stood above it */
    int *lengths; /* Of each row */
    int count, width;
    GStrv heading;       /* `width` names; NULL if there is none */
    DvColumnRole *roles; /* Of each column */
} DvLabelSheet;

/* What tells a heading from a row of data. */
typedef struct {
    const DvClasses *classes;
    const DvNameIndex *files;
    int n_seeds;
    const char *label_column; /* Or NULL */
} DvHeadingClues;

/* `path` must outlive the sheet. */
bool dv_label_sheet_load(DvLabelSheet *sheet, const char *path, DvHeadingClues clues, GError **error);
void dv_label_sheet_clear(DvLabelSheet *sheet);

/* Empty beyond the row's end. */
const char *dv_label_sheet_get(const DvLabelSheet *sheet, int row, int column);
int dv_label_sheet_get_line(const DvLabelSheet *sheet, int row);
/* A column's cells, which stay the sheet's. */
GPtrArray *dv_label_sheet_list(const DvLabelSheet *sheet, int column);

char dv_label_sheet_find_decimal_mark(const DvLabelSheet *sheet, int column);
/* Whether a column is neither the `key` nor an index, and so could hold labels. */
bool dv_label_sheet_is_free(const DvLabelSheet *sheet, int key, int column);

/* Its heading, or else its number from 1. Free the result. */
char *dv_label_sheet_name_column(const DvLabelSheet *sheet, int column);
/* By either of those; or -1. */
int dv_label_sheet_find_column(const DvLabelSheet *sheet, const char *name);

/* A sheet whose rows have been paired with seeds. */
typedef struct {
    const DvLabelSheet *sheet;
    const DvClasses *classes;
    const DvSource *source;
    int key;           /* The column that paired them, or -1 */
    const int *paired; /* The seed of each row, or less than 0 */
} DvLabelTable;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvLabelSheet, dv_label_sheet_clear)
