#include "io/sheet.h"

#include "base/text.h"

/* Titles and remarks above the heading take fewer rows than this. */
#define MOST_TITLE_ROWS 50

#define DELIMITERS ",;\t| "

/* The columns that are read have the first say. */
static char find_decimal_mark(const DvSheet *sheet, const DvFeatures *features)
{
    const int labels = features ? dv_sheet_find_labels(sheet, features->label, features) : -1;
    g_autofree bool *is_read = g_new(bool, sheet->width);
    for (int i = 0; i < sheet->width; i++)
        is_read[i] = !features || i == labels || dv_features_find(features, sheet->heading.fields[i]) >= 0;
    DvMarkVotes read = {0};
    DvMarkVotes others = {0};
    DvTable rest = sheet->table;
    g_autoptr(GString) cell = g_string_new(NULL);
    for (int column = 0; *rest.at;) {
        const bool ends_row = !dv_table_next_field(&rest, cell);
        if (column < sheet->width)
            dv_mark_votes_add(is_read[column] ? &read : &others, cell->str);
        column = ends_row ? 0 : column + 1;
    }
    read.for_comma = read.for_comma ? read.for_comma : others.for_comma;
    return dv_mark_votes_decide(read, sheet->table.delimiter);
}

/* ---- The heading ---- */

static int count_numbers(const DvRow *row)
{
    int count = 0;
    for (char **cell = row->fields; *cell; cell++)
        count += dv_cell_to_number(*cell, '.', &(double){0}) || dv_cell_to_number(*cell, ',', &(double){0});
    return count;
}

/* NumPy writes its heading as a remark. */
static bool is_remarked(const DvRow *row)
{
    return row->is_remark && g_str_has_prefix(row->fields[0], "# ");
}

/* Where columns have no names, pandas numbers them. */
static bool counts_up(const DvRow *row)
{
    const int first = !*row->fields[0];
    for (int i = first; row->fields[i]; i++) {
        char number[16];
        g_snprintf(number, sizeof number, "%d", i - first);
        if (!g_str_equal(row->fields[i], number))
            return false;
    }
    return row->line == 1;
}

static int rate_heading(const DvRow *row, const DvRow *next, const DvFeatures *features)
{
    int rating = 0;
    for (int i = 0; features && row->fields[i]; i++)
        rating += dv_features_find(features, row->fields[i] + (i == 0 && is_remarked(row) ? 2 : 0)) >= 0;
    if (features || !next->fields || g_strv_length(row->fields) != g_strv_length(next->fields))
        return rating;
    if (counts_up(row))
        return count_numbers(next);
    for (int i = 0; row->fields[i]; i++)
        rating += *row->fields[i] != '\0';
    return count_numbers(row) < count_numbers(next) ? MIN(rating - count_numbers(row), count_numbers(next))
                                                    : 0;
}

/* Leaves the table after the heading, with the delimiter that gives the best one. */
static void find_heading(DvSheet *sheet, const DvFeatures *features)
{
    int best = 0;
    for (const char *d = DELIMITERS; *d; d++) {
        DvTable table = dv_table_begin(sheet->text, *d);
        g_auto(DvRow) next = {0};
        dv_table_next(&table, &next);
        for (int i = 0; i < MOST_TITLE_ROWS && next.fields; i++) {
            const DvTable after = table;
            g_auto(DvRow) row = next;
            next.fields = NULL;
            dv_table_next(&table, &next);
            const int rating = rate_heading(&row, &next, features);
            if (rating > best) {
                best = rating;
                dv_row_clear(&sheet->heading);
                sheet->heading = row;
                sheet->table = after;
                row.fields = NULL;
            }
        }
    }
}

DvSheet *dv_sheet_open(const char *path, const DvFeatures *features, GError **error)
{
    g_autoptr(DvSheet) sheet = g_new0(DvSheet, 1);
    sheet->path = g_strdup(path);
    sheet->text = dv_table_load_text(path, error);
    if (!sheet->text)
        return NULL;
    find_heading(sheet, features);
    if (!sheet->heading.fields && features)
        return dv_refuse_null(error,
                              _("%s: No line names the suite's features, such as “%s”. Use a CSV file with "
                                "their names above the rows."),
                              path, features->all[0].name);
    if (!sheet->heading.fields)
        return dv_refuse_null(
            error, _("%s: No line of names stands over a line of numbers. Use a CSV file with a heading."),
            path);

    char *first = sheet->heading.fields[0];
    if (is_remarked(&sheet->heading) && !(features && dv_features_find(features, first) >= 0))
        memmove(first, first + 2, strlen(first + 1));
    sheet->width = (int)g_strv_length(sheet->heading.fields);
    sheet->decimal = find_decimal_mark(sheet, features);
    return g_steal_pointer(&sheet);
}

void dv_sheet_free(DvSheet *sheet)
{
    g_free(sheet->text);
    dv_row_clear(&sheet->heading);
    g_free(sheet->path);
    g_free(sheet);
}

/* ---- Rows ---- */

static int count_filled(char *const *cells)
{
    int count = 0;
    for (int i = 0; cells[i]; i++)
        count = *cells[i] ? i + 1 : count;
    return count;
}

/* Files that were joined repeat their heading. */
static bool holds_data(const DvSheet *sheet, const DvRow *row)
{
    return !g_strv_equal((const char *const *)row->fields, (const char *const *)sheet->heading.fields) &&
           !is_remarked(row) &&
           !(row->is_remark &&
             ((int)g_strv_length(row->fields) < sheet->width || count_filled(row->fields) == 1));
}

bool dv_sheet_next(DvSheet *sheet, DvRow *row, GError **error)
{
    while (dv_table_next(&sheet->table, row)) {
        const int length = (int)g_strv_length(row->fields);
        if (row->is_unclosed)
            dv_set_input_error(error, _("A quotation mark is never closed. Close or remove it."));
        else if (!holds_data(sheet, row))
            continue;
        else if (count_filled(row->fields) > sheet->width)
            dv_set_input_error(
                error, _("The row has %d cells, and the heading %d. Quote a cell that holds the separator."),
                count_filled(row->fields), sheet->width);
        else {
            row->fields = g_renew(char *, row->fields, MAX(length, sheet->width) + 1);
            for (int i = length; i <= sheet->width; i++)
                row->fields[i] = i < sheet->width ? g_strdup("") : NULL;
            return true;
        }
        return dv_table_name_line(error, sheet->path, row->line);
    }
    return false;
}

static int find_beside_features(const DvSheet *sheet, const char *name, const DvFeatures *features)
{
    g_autofree char *key = dv_text_fold(name);
    return features && dv_features_find(features, key) >= 0
               ? -1
               : dv_row_find(&sheet->heading, (const char *const[]){key, NULL});
}

int dv_sheet_find_labels(const DvSheet *sheet, const char *name, const DvFeatures *features)
{
    static const char *const usual[] = {"label", "class", "target", "y", NULL};
    const char *const own[] = {name, NULL};
    int found = -1;
    for (const char *const *wanted = name ? own : usual; *wanted && **wanted; wanted++) {
        const int column = find_beside_features(sheet, *wanted, features);
        if (column >= 0 && found >= 0 && features)
            dv_warn(_("%s: The labels are taken from the column “%s”, though “%s” could hold them too. "
                      "Choose with --label-column."),
                    sheet->path, sheet->heading.fields[found], sheet->heading.fields[column]);
        found = found < 0 ? column : found;
    }
    return found;
}
