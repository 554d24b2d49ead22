#include "assistant/column-survey.h"

#include "base/text.h"
#include "io/array-rows.h"
#include "io/sheet.h"

enum {
    FEWEST_TO_COUNT = 5,  /* Rows that must rise by 1 for a column to be their numbers */
    FEWEST_TO_GROUP = 20, /* Rows that show a one-hot group whose names have nothing in common */
};

typedef struct {
    int numbers, others;
    bool has_fraction, has_negative, has_large, skips;
    double last;
    char *odd_cell; /* The first that has a digit, and is no number */
    GArray *ones;   /* The rows in which it is 1, while it looks binary */
} Tally;

static void tally_clear(gpointer data)
{
    const Tally *tally = data;
    g_free(tally->odd_cell);
    g_array_unref(tally->ones);
}

static bool is_binary(const Tally *tally)
{
    return !tally->has_fraction && !tally->has_negative && !tally->has_large;
}

static void count_cell(Tally *tally, const char *cell, char decimal, int row)
{
    double number = 0;
    if (!dv_cell_to_number(cell, decimal, &number)) {
        tally->others += *cell != '\0';
        if (!tally->odd_cell && strpbrk(cell, G_CSET_DIGITS))
            tally->odd_cell = g_utf8_substring(cell, 0, MIN(g_utf8_strlen(cell, -1), 20));
        return;
    }
    tally->skips |= tally->numbers > 0 && number != tally->last + 1;
    tally->last = number;
    tally->numbers++;
    tally->has_fraction |= number != floor(number);
    tally->has_negative |= number < 0;
    tally->has_large |= number > 1;
    if (number == 1 && is_binary(tally))
        g_array_append_val(tally->ones, row);
}

/* Returns how many rows there are, or -1. */
static int count_cells(DvSheet *sheet, GArray *tallies, GError **error)
{
    g_auto(DvRow) row = {0};
    int rows = 0;
    for (int i = 0; i < sheet->width; i++) {
        const Tally tally = {.ones = g_array_new(false, false, sizeof(int))};
        g_array_append_val(tallies, tally);
    }
    for (; dv_sheet_next(sheet, &row, error); rows++)
        for (int i = 0; i < sheet->width; i++)
            count_cell(&g_array_index(tallies, Tally, i), row.fields[i], sheet->decimal, rows);
    return row.fields ? -1 : rows;
}

/* A column of numbers with a few bad cells is still a feature, so that those get an error with their line. */
static DvColumn suggest(const char *name, const Tally *tally, bool is_label)
{
    static const char *const ids[] = {"id", "index", "unnamed: 0", NULL};
    static const char *const labels[] = {"label", "class", "target", NULL};
    g_autofree char *key = dv_text_fold(name);
    const bool is_rival = !is_label && dv_text_index(labels, key) >= 0;
    const bool is_id = dv_text_index(ids, key) >= 0;
    const bool is_text = tally->numbers <= tally->others;
    const bool counts = tally->numbers >= FEWEST_TO_COUNT && !tally->skips && !tally->has_fraction;
    const DvColumnHint hint = is_id      ? DV_HINT_ID
                              : is_text  ? DV_HINT_TEXT
                              : counts   ? DV_HINT_COUNTER
                              : is_rival ? DV_HINT_LABEL
                                         : DV_HINT_NONE;
    return (DvColumn){
        .name = g_strdup(name),
        .use = is_label                                        ? DV_USE_LABEL
               : hint == DV_HINT_NONE || hint == DV_HINT_LABEL ? DV_USE_FEATURE
                                                               : DV_USE_NONE,
        .type = tally->has_fraction ? DV_FEATURE_REAL
                : is_binary(tally)  ? DV_FEATURE_BINARY
                                    : DV_FEATURE_INTEGER,
        .low = tally->has_negative ? -INFINITY : 0,
        .high = INFINITY,
        .hint = hint,
        .odd_cell = hint == DV_HINT_TEXT ? g_strdup(tally->odd_cell) : NULL,
    };
}

/* A column that rises by 1 may be a year, say. It is a feature if the models need it, unless what they lack
 * could as well be a column of numbers that could not be read. */
static void use_counters(GArray *columns, int wanted)
{
    DvColumn *const first = (DvColumn *)columns->data;
    int usable = 0;
    for (const DvColumn *column = first; column < first + columns->len; column++) {
        if (column->use == DV_USE_NONE && column->odd_cell)
            return;
        usable +=
            column->use == DV_USE_FEATURE || (column->use == DV_USE_NONE && column->hint == DV_HINT_COUNTER);
    }
    for (DvColumn *column = first; usable == wanted && column < first + columns->len; column++)
        if (column->use == DV_USE_NONE && column->hint == DV_HINT_COUNTER)
            column->use = DV_USE_FEATURE;
}

/* ---- One-hot groups ---- */

/* What two names begin with, up to a separator: "colour" for colour_red and colour_rose. */
static gsize measure_stem(const char *name, const char *other)
{
    gsize stem = 0;
    for (gsize i = 0; name[i] && name[i] == other[i]; i++)
        stem = strchr("_=:.- [", name[i]) ? i : stem;
    return stem;
}

/* How many columns from `first` on have exactly one 1 in each row, or 0 if there is no such run. */
static int measure_run(const GArray *columns, const GArray *tallies, int first, int rows)
{
    g_autofree bool *taken = g_new0(bool, rows);
    int left = rows;
    for (int i = first; i < (int)columns->len; i++) {
        const DvColumn *column = &g_array_index(columns, DvColumn, i);
        const GArray *ones = g_array_index(tallies, Tally, i).ones;
        if (column->use != DV_USE_FEATURE || column->type != DV_FEATURE_BINARY)
            return 0;
        for (guint k = 0; k < ones->len; k++, left--) {
            if (taken[g_array_index(ones, int, k)])
                return 0;
            taken[g_array_index(ones, int, k)] = true;
        }
        if (left == 0)
            return i - first + 1;
    }
    return 0;
}

/* A category that no row has belongs to a group only by its name. */
static bool is_absent_category(const GArray *columns, const GArray *tallies, int index, const char *stem)
{
    const DvColumn *column = &g_array_index(columns, DvColumn, index);
    return column->use == DV_USE_FEATURE && column->type == DV_FEATURE_BINARY && !column->group &&
           g_array_index(tallies, Tally, index).ones->len == 0 && g_str_has_prefix(column->name, stem);
}

static void propose_groups(GArray *columns, const GArray *tallies, int rows)
{
    DvColumn *const all = (DvColumn *)columns->data;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (int first = 0; first < (int)columns->len; first++) {
        const bool may_begin = !all[first].group && g_array_index(tallies, Tally, first).ones->len > 0;
        int end = first + (may_begin ? measure_run(columns, tallies, first, rows) : 0);
        int start = first;
        gsize length = G_MAXSIZE;
        for (int i = first + 1; i < end; i++)
            length = MIN(length, measure_stem(all[first].name, all[i].name));
        if (end - first < 2 || (length == 0 && rows < FEWEST_TO_GROUP))
            continue;
        g_autofree char *stem = g_strndup(all[first].name, length + 1);
        g_autofree char *name = g_strndup(stem, length);
        while (length > 0 && start > 0 && is_absent_category(columns, tallies, start - 1, stem))
            start--;
        while (length > 0 && end < (int)columns->len && is_absent_category(columns, tallies, end, stem))
            end++;
        for (int i = start; i < end; i++)
            all[i].group =
                g_strdup(length > 0 && !g_hash_table_contains(names, name) ? name : all[first].name);
        g_hash_table_add(names, all[first].group);
    }
}

GArray *dv_columns_survey(const char *path, int wanted, GError **error)
{
    g_autoptr(DvSheet) sheet = dv_sheet_open(path, NULL, error);
    g_autoptr(GArray) tallies = g_array_new(false, false, sizeof(Tally));
    g_array_set_clear_func(tallies, tally_clear);
    const int rows = sheet ? count_cells(sheet, tallies, error) : -1;
    if (rows < 0)
        return NULL;

    GArray *columns = dv_columns_new();
    const int labels = dv_sheet_find_labels(sheet, NULL, NULL);
    for (int i = 0; i < sheet->width; i++) {
        if (*sheet->heading.fields[i]) {
            const DvColumn column =
                suggest(sheet->heading.fields[i], &g_array_index(tallies, Tally, columns->len), i == labels);
            g_array_append_val(columns, column);
        } else {
            g_array_remove_index(tallies, columns->len);
        }
    }
    use_counters(columns, wanted);
    propose_groups(columns, tallies, rows);
    return columns;
}

GArray *dv_columns_of_array(DvShape entry)
{
    GArray *columns = dv_columns_new();
    for (int i = 0; i < dv_shape_size(entry); i++) {
        const DvColumn column = {
            .name = dv_array_rows_name_feature(entry, i), .low = -INFINITY, .high = INFINITY};
        g_array_append_val(columns, column);
    }
    return columns;
}
