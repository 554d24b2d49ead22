#include "seeds/label-columns.h"

#include <math.h>

/* No list of columns, in a message or to choose from, is longer. */
#define MOST_LISTED 40

GStrv dv_label_table_list_columns(const DvLabelSheet *sheet, int key)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    for (int column = 0; column < sheet->width && names->len < MOST_LISTED; column++)
        if (dv_label_sheet_is_free(sheet, key, column))
            g_ptr_array_add(names, dv_label_sheet_name_column(sheet, column));
    return names->len > 1 ? (GStrv)g_ptr_array_steal(names, NULL) : NULL;
}

/* Rows without a seed help to tell what the labels are, but must not spoil it. */
static DvLabelReading read_column(const DvLabelTable *table, int column)
{
    const DvLabelStyle style = {DV_LABELS_IN_TEXT,
                                .decimal = dv_label_sheet_find_decimal_mark(table->sheet, column)};
    g_autoptr(GPtrArray) cells = dv_label_sheet_list(table->sheet, column);
    DvLabelReading reading = dv_label_reading_make(table->classes, cells, style);
    if (reading.n_unknown == 0)
        return reading;
    for (guint row = 0; row < cells->len; row++)
        cells->pdata[row] = table->paired[row] == DV_NAME_UNKNOWN ? NULL : cells->pdata[row];
    dv_label_reading_clear(&reading);
    return dv_label_reading_make(table->classes, cells, style);
}

typedef struct {
    int column;
    DvLabelReading reading;
} Candidate;

static void candidate_clear(gpointer candidate)
{
    dv_label_reading_clear(&((Candidate *)candidate)->reading);
}

static bool say_the_same(const DvLabelTable *table, const DvLabelReading *one, const DvLabelReading *other)
{
    for (int row = 0; row < table->sheet->count; row++)
        if (table->paired[row] >= 0 && one->answers[row] != other->answers[row] &&
            !(isnan(one->answers[row]) && isnan(other->answers[row])))
            return false;
    return true;
}

/* Those of a role in which most cells are labels, so that a slip does not hand the choice to another. Of
 * columns that say the same, the first stands for all. */
static GArray *list_candidates(const DvLabelTable *table, DvColumnRole role, int *first, int *n_columns)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    for (int column = 0; column < table->sheet->width && candidates->len < MOST_LISTED; column++) {
        if (!dv_label_sheet_is_free(table->sheet, table->key, column) || table->sheet->roles[column] != role)
            continue;
        Candidate candidate = {column, read_column(table, column)};
        const DvLabelReading *reading = &candidate.reading;
        const bool repeats = candidates->len > 0 &&
                             say_the_same(table, reading, &g_array_index(candidates, Candidate, 0).reading);
        const bool counts = !repeats && (reading->n_known + reading->n_unknown > 0 ||
                                         (table->sheet->heading && *table->sheet->heading[column]));
        *first = counts && *first < 0 ? column : *first;
        *n_columns += counts;
        if (counts && reading->n_known >= MAX(reading->n_unknown, 1))
            g_array_append_val(candidates, candidate);
        else
            candidate_clear(&candidate);
    }
    return candidates;
}

/* Beside a column "label" of indices, the words of "class_name" need not be in alphabetical order. */
static void drop_guesses(GArray *candidates)
{
    for (guint i = candidates->len; i > 0 && candidates->len > 1; i--)
        if (g_array_index(candidates, Candidate, i - 1).reading.is_guess)
            g_array_remove_index(candidates, i - 1);
}

static char *list_names(const DvLabelSheet *sheet, const GArray *candidates)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < candidates->len; i++) {
        g_autofree char *name =
            dv_label_sheet_name_column(sheet, g_array_index(candidates, Candidate, i).column);
        g_string_append_printf(list, "%s“%s”", i > 0 ? ", " : "", name);
    }
    return g_string_free(list, FALSE);
}

/* A suite or a run that has left the choice open goes on opening, with a warning. `*column` stays -1 if no
 * column has the role. */
static bool choose(const DvLabelTable *table, DvColumnRole role, int *column, DvLabelReading *reading,
                   GError **error)
{
    const DvLabelSheet *sheet = table->sheet;
    int n_columns = 0;
    g_autoptr(GArray) candidates = list_candidates(table, role, column, &n_columns);
    if (role == DV_COLUMN_LABEL)
        drop_guesses(candidates);
    if (candidates->len == 0) {
        if (*column >= 0)
            *reading = read_column(table, *column);
        return true;
    }
    Candidate *chosen = &g_array_index(candidates, Candidate, 0);
    g_autofree char *names = list_names(sheet, candidates);
    g_autofree char *name = dv_label_sheet_name_column(sheet, chosen->column);
    if (candidates->len > 1 && !table->source->is_stored)
        return dv_refuse(error,
                         _("%s: Several columns could hold the labels: %s. Choose one with --label-column."),
                         sheet->path, names);
    if (candidates->len > 1)
        dv_warn(_("%s: Several columns could hold the labels: %s. The first is used. Choose one with "
                  "--label-column, "
                  "or with “label_column” in the suite."),
                sheet->path, names);
    else if (role == DV_COLUMN_OTHER && n_columns > 1 && !chosen->reading.has_names)
        dv_warn(_("%s: The labels are taken from the column “%s”, because no other holds any. --label-column "
                  "confirms "
                  "that, or chooses another."),
                sheet->path, name);
    *column = chosen->column;
    *reading = chosen->reading;
    chosen->reading = (DvLabelReading){0};
    return true;
}

/* One-hot columns that name no classes may stand for something else, such as a patient's sex. */
static void doubt_one_hot(const DvLabelTable *table, int first, const DvLabelReading *marks)
{
    const DvLabelSheet *sheet = table->sheet;
    const int last = first + table->classes->rules->n_classes - 1;
    for (int column = 0; !marks->has_names && column < sheet->width; column++) {
        if ((column >= first && column <= last) || !dv_label_sheet_is_free(sheet, table->key, column))
            continue;
        g_auto(DvLabelReading) other = read_column(table, column);
        if (other.n_known == 0 || other.n_unknown > 0 || say_the_same(table, marks, &other))
            continue;
        g_autofree char *from = dv_label_sheet_name_column(sheet, first);
        g_autofree char *to = dv_label_sheet_name_column(sheet, last);
        g_autofree char *rival = dv_label_sheet_name_column(sheet, column);
        dv_warn(_("%s: The labels are taken from the one-hot columns “%s” to “%s”, though “%s” could hold "
                  "them too. "
                  "--label-column chooses that."),
                sheet->path, from, to, rival);
        return;
    }
}

/* "y" beside "x" is a coordinate, and "value" is less likely the label than a column of the classes' names.
 */
static void doubt_vague_heading(const DvLabelTable *table, int chosen, const DvLabelReading *reading)
{
    const DvLabelSheet *sheet = table->sheet;
    const bool is_coordinate = chosen > 0 && dv_label_sheet_is_free(sheet, table->key, chosen - 1) &&
                               g_ascii_strcasecmp(sheet->heading[chosen - 1], "x") == 0;
    for (int column = 0; !reading->has_names && column < sheet->width; column++) {
        if (sheet->roles[column] != DV_COLUMN_OTHER || column == table->key ||
            (is_coordinate && column == chosen - 1))
            continue;
        g_auto(DvLabelReading) other = read_column(table, column);
        if (other.n_known == 0 || other.n_unknown > 0 || !(other.has_names || is_coordinate) ||
            say_the_same(table, reading, &other))
            continue;
        g_autofree char *rival = dv_label_sheet_name_column(sheet, column);
        dv_warn(_("%s: The labels are taken from the column “%s”, though “%s” could hold them too. "
                  "Choose with --label-column."),
                sheet->path, sheet->heading[chosen], rival);
        return;
    }
}

static bool find_and_read(const DvLabelTable *table, int *column, DvLabelReading *reading, GError **error)
{
    static const DvColumnRole others[] = {DV_COLUMN_MAYBE_LABEL, DV_COLUMN_OTHER, DV_COLUMN_ID};
    if (!choose(table, DV_COLUMN_LABEL, column, reading, error))
        return false;
    if (*column >= 0)
        return true;
    if (!dv_one_hot_read(table, column, reading, error))
        return false;
    if (*column >= 0)
        doubt_one_hot(table, *column, reading);
    for (gsize i = 0; *column < 0 && i < G_N_ELEMENTS(others); i++)
        if (!choose(table, others[i], column, reading, error))
            return false;
    if (*column >= 0 && table->sheet->roles[*column] == DV_COLUMN_MAYBE_LABEL)
        doubt_vague_heading(table, *column, reading);
    return true;
}

bool dv_label_table_read(const DvLabelTable *table, int *column, DvLabelReading *reading, GError **error)
{
    const DvLabelSheet *sheet = table->sheet;
    if (*column >= 0)
        *reading = read_column(table, *column);
    else if (!find_and_read(table, column, reading, error))
        return false;
    if (reading->n_unknown > 0)
        return dv_classes_refuse(table->classes, dv_label_sheet_get(sheet, reading->first_unknown, *column),
                                 error) ||
               dv_table_name_line(error, sheet->path, dv_label_sheet_get_line(sheet, reading->first_unknown));
    return reading->n_known > 0 ||
           dv_refuse(error, _("%s: No row has a label. Give a file's name and then its label in each."),
                     sheet->path);
}
