#include "seeds/one-hot.h"

#include <math.h>

#include "io/cell.h"

/* Rounded shares may miss a total of 1 by this much. */
#define ROUNDING 0.02
/* The columns begin among the first so many. */
#define MOST_BEFORE 40
#define LONGEST_PREFIX 100

/* Some columns, and what the rows that have a seed mark in them. */
typedef struct {
    int count;
    int *columns;
    double *classes; /* Of each column */
    double *places;  /* For each row, the column that it marks among those; or NAN */
    int marked, unmarked, bad, first_bad;
} Marks;

static void marks_clear(Marks *marks)
{
    g_free(marks->columns);
    g_free(marks->classes);
    g_free(marks->places);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Marks, marks_clear)

/* Returns the total of its shares, which is NAN if a cell is no share. */
static double read_row(const DvLabelSheet *sheet, int row, char decimal, Marks *marks)
{
    double total = 0;
    double largest = 0;
    for (int i = 0; i < marks->count; i++) {
        const char *cell = dv_label_sheet_get(sheet, row, marks->columns[i]);
        double share = 0;
        if (*cell && (!dv_cell_to_number(cell, decimal, &share) || share < 0))
            return NAN;
        total += share;
        if (share >= largest)
            marks->places[row] = share > largest ? (double)i : NAN;
        largest = MAX(largest, share);
    }
    return total;
}

static void read_rows(const DvLabelTable *table, Marks *marks)
{
    const char decimal = dv_label_sheet_find_decimal_mark(table->sheet, marks->columns[0]);
    marks->marked = marks->unmarked = marks->bad = 0;
    for (int row = 0; row < table->sheet->count; row++) {
        marks->places[row] = NAN;
        if (table->paired[row] == DV_NAME_UNKNOWN)
            continue;
        const double total = read_row(table->sheet, row, decimal, marks);
        if (total == 0)
            marks->unmarked++;
        else if (fabs(total - 1) <= ROUNDING && !isnan(marks->places[row]))
            marks->marked++;
        else if (marks->bad++ == 0)
            marks->first_bad = row;
    }
}

/* pandas' get_dummies() puts the old column's name in front, as in "label_cat". */
static int find_class(const DvClasses *classes, const char *heading)
{
    int class = dv_classes_find(classes, heading);
    for (const char *rest = strchr(heading, '_');
         class == DV_NAME_UNKNOWN && rest && rest - heading < LONGEST_PREFIX; rest = strchr(rest + 1, '_'))
        class = dv_classes_find(classes, rest + 1);
    return class;
}

static bool find_named(const DvLabelTable *table, Marks *marks)
{
    const DvLabelSheet *sheet = table->sheet;
    for (int column = 0; sheet->heading && column < sheet->width; column++) {
        marks->columns[marks->count] = column;
        marks->classes[marks->count] = find_class(table->classes, sheet->heading[column]);
        marks->count +=
            dv_label_sheet_is_free(sheet, table->key, column) && marks->classes[marks->count] >= 0;
    }
    if (marks->count >= 2)
        read_rows(table, marks);
    return marks->count >= 2;
}

static void read_from(const DvLabelTable *table, int first, Marks *marks)
{
    marks->count = table->classes->rules->n_classes;
    for (int i = 0; i < marks->count; i++) {
        marks->columns[i] = first + i;
        marks->classes[i] = i;
    }
    read_rows(table, marks);
}

/* A column for each class, side by side. Two flags such as "fold" and "diagnosis" mark one of them in about
 * half the rows, so nine in ten must. Two groups that fit equally well leave the choice open. */
static bool find_unnamed(const DvLabelTable *table, Marks *marks)
{
    const int count = table->classes->rules->n_classes;
    int best = -1;
    int most = 0;
    for (int column = 0, run = 0; column < MIN(table->sheet->width, count + MOST_BEFORE); column++) {
        run = dv_label_sheet_is_free(table->sheet, table->key, column) ? run + 1 : 0;
        if (run < count)
            continue;
        read_from(table, column + 1 - count, marks);
        if (marks->marked >= MAX(most, 9 * (marks->unmarked + marks->bad))) {
            best = marks->marked > most ? marks->columns[0] : -1;
            most = marks->marked;
        }
    }
    if (best >= 0)
        read_from(table, best, marks);
    return best >= 0;
}

/* Headings such as "3" or "label_3" say which class each column is. */
static bool number_by_headings(const DvClasses *classes, char *const *headings, Marks *marks)
{
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    for (int i = 0; i < marks->count; i++) {
        char *end = strrchr(headings[i], '_') ? strrchr(headings[i], '_') + 1 : headings[i];
        if (!dv_text_to_number(end, &(double){0}))
            return false;
        g_ptr_array_add(ends, end);
    }
    g_auto(DvLabelReading) numbers = dv_label_reading_make(classes, ends, (DvLabelStyle){.decimal = '.'});
    if (numbers.n_known == marks->count)
        memcpy(marks->classes, numbers.answers, marks->count * sizeof(double));
    return numbers.n_known == marks->count;
}

/* Classes without names get those of the columns. Words are usually numbered in alphabetical order. */
static void name_by_headings(const DvLabelTable *table, int first, DvLabelReading *reading)
{
    const DvClasses *classes = table->classes;
    char *const *headings = table->sheet->heading + first;
    bool is_usual = !classes->have_names;
    reading->names = classes->have_names ? NULL : g_new0(char *, classes->rules->n_classes + 1);
    for (int i = 0; reading->names && i < classes->rules->n_classes; i++) {
        reading->names[i] = dv_label_sheet_name_column(table->sheet, first + i);
        is_usual &= i == 0 || strcmp(headings[i - 1], headings[i]) < 0;
    }
    if (!is_usual)
        reading->doubt = g_strdup_printf(_("The one-hot columns are not called as the classes are, so they "
                                           "are taken in order: “%s” is the class “%s”."),
                                         headings[0], classes->have_names ? classes->rules->classes[0] : "0");
}

/* get_dummies(drop_first=True) leaves one class without a column. Returns that class, or NAN. */
static double find_dropped(const DvLabelTable *table, const Marks *marks)
{
    const int n_classes = table->classes->rules->n_classes;
    if (marks->unmarked == 0 || marks->count != n_classes - 1)
        return NAN;
    g_autofree bool *has_column = g_new0(bool, n_classes);
    for (int i = 0; i < marks->count; i++) {
        if (has_column[(int)marks->classes[i]])
            return NAN;
        has_column[(int)marks->classes[i]] = true;
    }
    int dropped = 0;
    while (has_column[dropped])
        dropped++;
    return dropped;
}

static bool refuse_row(const DvLabelSheet *sheet, const Marks *marks, GError **error)
{
    g_autofree char *first = dv_label_sheet_name_column(sheet, marks->columns[0]);
    g_autofree char *last = dv_label_sheet_name_column(sheet, marks->columns[marks->count - 1]);
    return dv_refuse(error,
                     _("The row does not mark one of the one-hot columns “%s” to “%s”. Correct it, or choose "
                       "one column with --label-column."),
                     first, last) ||
           dv_table_name_line(error, sheet->path, dv_label_sheet_get_line(sheet, marks->first_bad));
}

bool dv_one_hot_read(const DvLabelTable *table, int *first, DvLabelReading *reading, GError **error)
{
    const DvLabelSheet *sheet = table->sheet;
    if (table->classes->rules->regress || table->classes->rules->n_classes < 2)
        return true;
    g_auto(Marks) marks = {.columns = g_new0(int, sheet->width),
                           .classes = g_new(double, sheet->width),
                           .places = g_new(double, sheet->count)};
    const bool is_named = find_named(table, &marks);
    if (!is_named && !find_unnamed(table, &marks))
        return true;
    if (marks.bad > 0)
        return refuse_row(sheet, &marks, error);

    *first = marks.columns[0];
    *reading = (DvLabelReading){g_new(double, sheet->count), .n_known = marks.marked, .has_names = is_named};
    if (!is_named && sheet->heading && !number_by_headings(table->classes, sheet->heading + *first, &marks))
        name_by_headings(table, *first, reading);
    const double dropped = find_dropped(table, &marks);
    if (!isnan(dropped)) {
        g_autofree char *name = table->classes->have_names
                                    ? g_strdup(table->classes->rules->classes[(int)dropped])
                                    : g_strdup_printf("%d", (int)dropped);
        reading->doubt =
            g_strdup_printf(_("The class “%s” has no one-hot column, so it is given to the rows that "
                              "mark none. If those have no label, add a column of zeros for it."),
                            name);
        reading->n_known += marks.unmarked;
    }
    for (int row = 0; row < sheet->count; row++)
        reading->answers[row] = isnan(marks.places[row]) ? dropped : marks.classes[(int)marks.places[row]];
    return true;
}
