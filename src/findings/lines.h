/* Reads one of a run's lists, line by line. */
#pragma once

#include <stdio.h>

#include "findings/folder.h"

typedef struct {
    FILE *file; /* NULL for a list that is not there */
    GString *line;
    goffset offset; /* Where the next line starts */
} DvLines;

/* Starts at `offset`. A list that is not there reads as empty. */
DvLines *dv_lines_open(const char *folder, DvList list, goffset offset, GError **error);
void dv_lines_free(DvLines *lines);

typedef enum {
    DV_LINE_GOOD,
    DV_LINE_DAMAGED,
    DV_LINE_UNENDED, /* The last, cut or still being written: no newline, so the offset stays before it */
    DV_LINE_NONE,
} DvLineState;

/* Sets `json` to the next line's object, or to NULL if it has none. Blank lines are passed over. */
DvLineState dv_lines_next(DvLines *lines, cJSON **json);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvLines, dv_lines_free)
