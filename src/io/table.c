#include "io/table.h"

#include "base/blob.h"
#include "base/limits.h"
#include "base/text.h"

/* A field that is held as a string costs about this many bytes, however short it is. */
#define FIELD_BYTES 80.0
#define ROWS_AT_ONCE 3

/* Refuses a text whose fields would not fit the memory: all of them, or those of a few of its longest rows.
 */
static bool check_fields(const char *text, bool holds_all, const char *path, GError **error)
{
    gsize all = 0;
    gsize in_row = 0;
    gsize most = 0;
    for (const char *c = text + strcspn(text, ",;|\t \n"); *c; c += 1 + strcspn(c + 1, ",;|\t \n")) {
        all++;
        in_row = *c == '\n' ? 0 : in_row + 1;
        most = MAX(most, in_row);
    }
    return dv_check_memory(FIELD_BYTES * (double)(holds_all ? all : ROWS_AT_ONCE * most), error) ||
           dv_error_name_file(error, path);
}

static char *load_text(const char *path, bool holds_all, GError **error)
{
    g_autoptr(DvBlob) blob = dv_blob_open(path, DV_MAX_TEXT_BYTES, error);
    g_autoptr(GBytes) bytes = blob ? dv_blob_read(blob, 0, DV_MAX_TEXT_BYTES, error) : NULL;
    if (!bytes)
        return NULL;
    g_autofree char *text = dv_text_decode(bytes, DV_UNICODE_OR_WESTERN);
    if (!text)
        return dv_refuse_null(error, _("%s: This is not a text file. Save it as CSV or plain text."), path);

    char *kept = text;
    for (const char *c = text; *c; c++) {
        const bool no_break_space = c[0] == '\xc2' && c[1] == '\xa0';
        if (*c != '\r' || c[1] != '\n')
            *kept++ = *c == '\r' ? '\n' : no_break_space ? ' ' : *c;
        c += no_break_space;
    }
    *kept = '\0';
    return check_fields(text, holds_all, path, error) ? g_steal_pointer(&text) : NULL;
}

char *dv_table_load_text(const char *path, GError **error)
{
    return load_text(path, false, error);
}

GStrv dv_table_split(char *text, const char *separator)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    char *rest = NULL;
    for (char *part = strtok_r(text, separator, &rest); part; part = strtok_r(NULL, separator, &rest))
        if (*g_strstrip(part))
            g_strv_builder_add(parts, part);
    return g_strv_builder_end(parts);
}

GStrv dv_table_load_lines(const char *path, GError **error)
{
    g_autofree char *text = load_text(path, true, error);
    return text ? dv_table_split(text, "\n") : NULL;
}

/* The one that stands in the most lines. A space is the last resort, since names have them too. */
static char find_delimiter(const char *text)
{
    const char *delimiters = "\t;,";
    char best = ' ';
    int most = 0;
    for (const char *d = delimiters; *d; d++) {
        int lines = 0;
        bool quoted = false;
        bool seen = false;
        for (const char *c = text; *c; c++) {
            quoted ^= *c == '"';
            lines += !quoted && !seen && *c == *d;
            seen = *c != '\n' && (seen || (!quoted && *c == *d));
        }
        best = lines > most ? *d : best;
        most = MAX(most, lines);
    }
    return best;
}

void dv_row_clear(DvRow *row)
{
    g_clear_pointer(&row->fields, g_strfreev);
}

int dv_row_find(const DvRow *row, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        for (int column = 0; row->fields[column]; column++) {
            g_autofree char *field = dv_text_fold(row->fields[column]);
            if (g_str_equal(field, names[i]))
                return column;
        }
    }
    return -1;
}

/* Reads up to the delimiter or the line's end, and trims the field. Returns whether a quotation is left open.
 */
static bool read_field(DvTable *table, GString *field)
{
    const char *c = table->at;
    while (*c == ' ')
        c++;
    bool quoted = *c == '"' && c++;
    field->str[field->len = 0] = '\0';
    for (; *c && (quoted || (*c != table->delimiter && *c != '\n')); c++) {
        table->line += *c == '\n';
        if (quoted && *c == '"' && c[1] != '"')
            quoted = false;
        else
            g_string_append_c(field, quoted && *c == '"' ? *++c : *c);
    }
    table->at = c;
    if (field->len > 0 && (g_ascii_isspace(field->str[0]) || g_ascii_isspace(field->str[field->len - 1])))
        field->len = strlen(g_strstrip(field->str));
    return quoted;
}

/* Steps over what ended a field. False if that was the row's end. */
static bool pass_delimiter(DvTable *table)
{
    const bool goes_on = *table->at == table->delimiter;
    table->line += !goes_on;
    table->at += *table->at != '\0';
    return goes_on;
}

bool dv_table_next_field(DvTable *table, GString *field)
{
    read_field(table, field);
    return pass_delimiter(table);
}

bool dv_table_next(DvTable *table, DvRow *row)
{
    g_autoptr(GString) field = g_string_new(NULL);
    for (dv_row_clear(row); *table->at && !row->fields;) {
        GPtrArray *fields = g_ptr_array_new_null_terminated(0, g_free, true);
        bool any = false;
        *row = (DvRow){table->line, .is_remark = *table->at == '#' || strncmp(table->at, "sep=", 4) == 0,
                       .delimiter = table->delimiter};
        do {
            row->is_unclosed = read_field(table, field);
            any |= field->len > 0;
            g_ptr_array_add(fields, g_memdup2(field->str, field->len + 1));
        } while (pass_delimiter(table));
        row->fields = (GStrv)g_ptr_array_free(fields, !any);
    }
    return row->fields != NULL;
}

GArray *dv_table_load(const char *path, GError **error)
{
    g_autofree char *text = load_text(path, true, error);
    if (!text)
        return NULL;
    GArray *rows = g_array_new(false, false, sizeof(DvRow));
    g_array_set_clear_func(rows, (GDestroyNotify)dv_row_clear);
    bool has_warned = false;
    DvTable table = dv_table_begin(text, find_delimiter(text));
    for (DvRow row = {0}; dv_table_next(&table, &row);) {
        if (!row.is_remark) {
            g_array_append_val(rows, row);
            row.fields = NULL;
        } else if (!has_warned && row.fields[0][0] == '#' && g_ascii_isalnum(row.fields[0][1]) &&
                   row.fields[1]) {
            has_warned = true;
            dv_warn(_("%s: Lines that begin with # are taken for remarks. If they are rows, put their first "
                      "cell in quotes."),
                    path);
        }
    }
    return rows;
}

bool dv_table_name_line(GError **error, const char *path, int line)
{
    g_autofree char *name = g_filename_display_name(path);
    return dv_refuse_at(error, _("%s, line %d: "), name, line);
}
