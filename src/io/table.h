/* Text files as people save them: UTF-8, UTF-16 or Windows-1252; with any line ends; gzipped or not. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As UTF-8, with \n between lines. Free the result. */
char *dv_table_load_text(const char *path, GError **error);

/* Its lines, trimmed, without the blank ones. */
GStrv dv_table_load_lines(const char *path, GError **error);
/* The same for the parts of a text, which it cuts up. */
GStrv dv_table_split(char *text, const char *separator);

typedef struct {
    int line;         /* From 1 */
    GStrv fields;     /* Trimmed */
    bool is_remark;   /* It starts with # or "sep=" */
    bool is_unclosed; /* A quotation in it runs to the end of the file */
    char delimiter;
} DvRow;

void dv_row_clear(DvRow *row);

/* The column that holds the first of `names`, which are in lower case; or -1. */
int dv_row_find(const DvRow *row, const char *const *names);

/* The DvRows of a CSV file, with commas, semicolons, tabs or spaces between the fields. Blank rows and
 * remarks are left out. */
GArray *dv_table_load(const char *path, GError **error);

/* A place in the text of a CSV file, from which it is read row by row. */
typedef struct {
    const char *at;
    int line;
    char delimiter;
} DvTable;

static inline DvTable dv_table_begin(const char *text, char delimiter)
{
    return (DvTable){text, 1, delimiter};
}

/* Clears `row`, and sets it to the next that is not blank. False at the end. */
bool dv_table_next(DvTable *table, DvRow *row);

/* Sets `field` to the next one, trimmed, for a caller that needs no rows. False if it was its row's last. */
bool dv_table_next_field(DvTable *table, GString *field);

/* Puts a file and a line in front of the message of an error that is already set, and returns false. */
bool dv_table_name_line(GError **error, const char *path, int line);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvRow, dv_row_clear)
