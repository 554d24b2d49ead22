/* Text files as people save them: UTF-8, UTF-16 with its byte-order mark, or Windows-1252; with any line
 * ends. */
#pragma once

#include "base/error.h"

/* Its lines, trimmed, without the blank ones. A lone line is split at its semicolons or commas. */
GStrv dv_table_load_names(const char *path, GError **error);

typedef struct {
    int line; /* From 1 */
    GStrv fields;
} DvRow;

/* The DvRows of a CSV file, with commas, semicolons, tabs or spaces between the fields. Fields are trimmed,
 * and blank rows and those that start with # are left out. */
GArray *dv_table_load(const char *path, GError **error);
