#include "io/table.h"

#include "base/file.h"
#include "base/limits.h"

/* As UTF-8, with \n between lines. */
static char *load_text(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_JSON_BYTES, error);
    if (!bytes)
        return NULL;
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    const bool wide = g_str_has_prefix(data, "\xff\xfe") || g_str_has_prefix(data, "\xfe\xff");
    g_autofree char *text =
        !wide && g_utf8_validate_len(data, size, NULL) ? g_strdup(data)
        : wide || strlen(data) == size
            ? g_convert(data, (gssize)size, "UTF-8", wide ? "UTF-16" : "WINDOWS-1252", NULL, NULL, NULL)
            : NULL;
    if (!text) {
        dv_set_input_error(error, _("%s: This is not a text file. Save it as CSV or plain text."), path);
        return NULL;
    }
    GString *clean = g_string_new(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0));
    gsize kept = 0;
    for (const char *c = clean->str; *c; c++) {
        const bool no_break_space = c[0] == '\xc2' && c[1] == '\xa0';
        if (*c != '\r' || c[1] != '\n')
            clean->str[kept++] = *c == '\r' ? '\n' : no_break_space ? ' ' : *c;
        c += no_break_space;
    }
    return g_string_free(g_string_truncate(clean, kept), FALSE);
}

GStrv dv_table_load_names(const char *path, GError **error)
{
    g_autofree char *text = load_text(path, error);
    if (!text)
        return NULL;
    g_strstrip(text);
    g_auto(GStrv) lines = g_strsplit(text, strchr(text, '\n') ? "\n" : strchr(text, ';') ? ";" : ",", -1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line))
            g_strv_builder_add(names, *line);
    return g_strv_builder_end(names);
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

static void row_clear(gpointer row)
{
    g_strfreev(((DvRow *)row)->fields);
}

/* Reads up to the delimiter or the line's end. */
static const char *read_field(const char *c, char delimiter, GString *field, int *line)
{
    g_string_truncate(field, 0);
    c += strspn(c, " ");
    for (bool quoted = *c == '"' && c++; *c && (quoted || (*c != delimiter && *c != '\n')); c++) {
        *line += *c == '\n';
        if (quoted && *c == '"' && c[1] != '"')
            quoted = false;
        else
            g_string_append_c(field, quoted && *c == '"' ? *++c : *c);
    }
    return c;
}

GArray *dv_table_load(const char *path, GError **error)
{
    g_autofree char *text = load_text(path, error);
    if (!text)
        return NULL;
    const char delimiter = find_delimiter(text);
    GArray *rows = g_array_new(false, false, sizeof(DvRow));
    g_array_set_clear_func(rows, row_clear);
    g_autoptr(GString) field = g_string_new(NULL);
    int line = 1;
    for (const char *c = text; *c; line++, c += *c != '\0') {
        g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
        const bool remark = *c == '#' || g_str_has_prefix(c, "sep=");
        DvRow row = {.line = line};
        bool any = false;
        do {
            c = read_field(c, delimiter, field, &line);
            any |= *g_strstrip(field->str) != '\0';
            g_strv_builder_add(fields, field->str);
        } while (*c == delimiter && c++);
        row.fields = any && !remark ? g_strv_builder_end(fields) : NULL;
        if (row.fields)
            g_array_append_val(rows, row);
    }
    return rows;
}
