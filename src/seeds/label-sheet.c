#include "seeds/label-sheet.h"

#include "io/cell.h"
#include "seeds/file-index.h"

/* The heading is among the first so many rows. */
#define MOST_TITLE_ROWS 10

/* Headings are compared without their case, spaces and punctuation. */
static DvColumnRole find_role(const char *heading)
{
    static const char *const indices[] = {"",       "unnamed0", "unnamed01", "index",
                                          "level0", "rownames", "rowname",   NULL};
    static const char *const ids[] = {
        "file",    "filename",  "filenames", "fname",   "filepath", "path",    "image", "img",
        "imageid", "imagename", "imagepath", "imgid",   "imgname",  "imgpath", "name",  "id",
        "idx",     "sampleid",  "rowid",     "frameid", "sha256",   NULL};
    static const char *const labels[] = {"label",     "labels",     "labelid",       "labelname",
                                         "class",     "classid",    "classname",     "classindex",
                                         "category",  "categoryid", "target",        "groundtruth",
                                         "truelabel", "ytrue",      "steeringangle", NULL};
    static const char *const maybe[] = {"y", "angle", "value", NULL};
    static const char *const *const lists[] = {[DV_COLUMN_INDEX] = indices,
                                               [DV_COLUMN_ID] = ids,
                                               [DV_COLUMN_MAYBE_LABEL] = maybe,
                                               [DV_COLUMN_LABEL] = labels};
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *c = heading; *c; c++)
        if (!strchr(" _-.:", *c))
            g_string_append_c(plain, g_ascii_tolower(*c));
    for (DvColumnRole role = DV_COLUMN_INDEX; (plain->len > 0 || !*heading) && role <= DV_COLUMN_LABEL;
         role++)
        if (dv_text_index(lists[role], plain->str) >= 0)
            return role;
    return DV_COLUMN_OTHER;
}

static DvRow *get_row(const GArray *rows, guint index)
{
    return &g_array_index(rows, DvRow, index);
}

/* ---- The heading ---- */

/* What the cells of a row look like. */
typedef struct {
    int filled, numbers, classes, files;
    int usual;       /* Words that headings have */
    bool counts_up;  /* Its numbers are 0, 1, 2 …, as pandas calls columns that have no names */
    bool names_file; /* With its ending, which no heading does */
} Looks;

static bool recurs(const GArray *rows, guint index, int column)
{
    for (guint i = 0; i < rows->len; i++)
        if (i != index && column < (int)g_strv_length(get_row(rows, i)->fields) &&
            g_str_equal(get_row(rows, i)->fields[column], get_row(rows, index)->fields[column]))
            return true;
    return false;
}

static Looks look_at(const GArray *rows, guint index, const DvHeadingClues *clues)
{
    char *const *cells = get_row(rows, index)->fields;
    Looks looks = {.counts_up = true};
    int last_maybe = -1;
    for (int i = 0; cells[i]; i++) {
        double number = 0;
        const bool is_number = !g_ascii_isalpha(*cells[i]) && (dv_cell_to_number(cells[i], '.', &number) ||
                                                               dv_cell_to_number(cells[i], ',', &number));
        const bool is_word = *cells[i] && !is_number;
        const bool is_class = is_word && dv_classes_find(clues->classes, cells[i]) != DV_NAME_UNKNOWN;
        const bool is_file = is_word && dv_file_index_find(clues->files, cells[i]) != DV_NAME_UNKNOWN;
        const DvColumnRole role = is_word && !is_class ? find_role(cells[i]) : DV_COLUMN_OTHER;
        looks.counts_up &= !is_number || number == looks.numbers;
        looks.filled += *cells[i] != '\0';
        looks.numbers += is_number;
        looks.classes += is_class;
        looks.files += is_file;
        looks.names_file |= is_file && strchr(cells[i], '.');
        looks.usual += (role != DV_COLUMN_OTHER && role != DV_COLUMN_MAYBE_LABEL) ||
                       (is_word && g_strcmp0(cells[i], clues->label_column) == 0);
        last_maybe = role == DV_COLUMN_MAYBE_LABEL ? i : last_maybe;
    }
    /* "y" may be a label, beside "n". */
    looks.usual += last_maybe >= 0 && looks.files == 0 && !recurs(rows, index, last_maybe);
    looks.usual += index == 0 && cells[0] && !*cells[0] && cells[1] && *cells[1] && rows->len > 1 &&
                   *get_row(rows, 1)->fields[0];
    return looks;
}

/* The row with the most usual words, or -1. */
static int find_usual_heading(const Looks *looks, int count)
{
    int best = -1;
    for (int i = 0; i < count && !looks[i].names_file; i++)
        if (looks[i].usual > 0 && looks[i].counts_up && (looks[i].numbers != 1 || looks[i].files == 0) &&
            (best < 0 || looks[i].usual >= looks[best].usual))
            best = i;
    return best;
}

/* pandas heads a lone column "0", and two one-hot columns "0,1". Those could as well be data. */
static bool is_short_count(const GArray *rows, const Looks *top)
{
    return top->counts_up && top->numbers == top->filled &&
           (int)g_strv_length(get_row(rows, rows->len - 1)->fields) == top->numbers &&
           (top->numbers == 1 || (top->numbers == 2 && recurs(rows, 0, 0)));
}

/* How many rows stand above the data. The last of them may be a heading. */
static int count_top_rows(const GArray *rows, const DvHeadingClues *clues, const char *path)
{
    Looks looks[MOST_TITLE_ROWS];
    const int count = (int)MIN(rows->len, MOST_TITLE_ROWS);
    const int spare = (int)rows->len - clues->n_seeds;
    for (int i = 0; i < count; i++)
        looks[i] = look_at(rows, i, clues);
    const int usual = find_usual_heading(looks, count);
    if (usual >= 0 || count == 0)
        return usual + 1;
    if (spare == 1 && looks[0].counts_up && looks[0].numbers > 2)
        return 1;
    if (spare == 1 && is_short_count(rows, &looks[0])) {
        dv_warn(
            _("%s: There is one more row than there are seeds, so the first is taken for the heading that "
              "pandas writes. To be sure, give the columns names."),
            path);
        return 1;
    }
    for (int i = 0; i < count; i++)
        if (looks[i].numbers > 0 || looks[i].files > 0 || looks[i].classes == 1)
            return spare == 0 && looks[i].files == 0 && looks[i].filled == 1 ? 0 : i;
    return spare == 1 && !recurs(rows, 0, (int)g_strv_length(get_row(rows, 0)->fields) - 1);
}

/* ---- Rows ---- */

/* With nothing else between the fields, a space may be part of a class's name. */
static void join_name(DvRow *row, const DvClasses *classes)
{
    for (int i = 0; row->delimiter == ' ' && i < 2 && row->fields[i] && row->fields[i + 1]; i++) {
        g_autofree char *name = g_strjoinv(" ", row->fields + i);
        if (strchr(g_strstrip(name), ' ') && dv_classes_find(classes, name) != DV_NAME_UNKNOWN) {
            for (int k = i; row->fields[k]; k++)
                g_clear_pointer(&row->fields[k], g_free);
            row->fields[i] = g_steal_pointer(&name);
        }
    }
}

static int count_filled(char *const *cells)
{
    int count = 0;
    for (int i = 0; cells[i]; i++)
        count = *cells[i] ? i + 1 : count;
    return count;
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Sets the lengths and the width, and returns the middle length. A few rows that are far longer than the rest
 * do not widen the table. */
static int measure(DvLabelSheet *sheet)
{
    sheet->count = (int)sheet->rows->len;
    sheet->lengths = g_new0(int, sheet->count + 1);
    for (int i = 0; i < sheet->count; i++)
        sheet->lengths[i] = count_filled(get_row(sheet->rows, i)->fields);
    g_autofree int *sorted = g_memdup2(sheet->lengths, sizeof(int) * (sheet->count + 1));
    qsort(sorted, sheet->count, sizeof(int), compare_ints);
    const int middle = sorted[sheet->count / 2];
    sheet->width = CLAMP(sorted[MAX(sheet->count - 1, 0)], 1, 2 * middle + 8);
    return middle;
}

/* R's write.table() has no heading for its row names. A lone title is no heading at all. */
static void take_heading(DvLabelSheet *sheet, char *const *cells, int usual_length)
{
    const int length = cells ? count_filled(cells) : 0;
    const bool is_title = length == 1 && usual_length > 1 && find_role(cells[0]) < DV_COLUMN_MAYBE_LABEL;
    const int shift = length + 1 == usual_length && usual_length == sheet->width && length > 0 && *cells[0] &&
                      !cells[length];
    if (length > 0 && !is_title) {
        sheet->width = MAX(sheet->width, MIN(length, 2 * usual_length + 8));
        sheet->heading = g_new0(char *, sheet->width + 1);
    }
    sheet->roles = g_new0(DvColumnRole, sheet->width);
    for (int i = 0; sheet->heading && i < sheet->width; i++) {
        sheet->heading[i] = g_strdup(i >= shift && i - shift < length ? cells[i - shift] : "");
        /* R reads a column without a name back as "X" or "...1". */
        const bool is_renamed =
            i < 2 && (g_str_equal(sheet->heading[i], "X") || g_str_equal(sheet->heading[i], "...1"));
        sheet->roles[i] = is_renamed                     ? DV_COLUMN_INDEX
                          : i > 0 && !*sheet->heading[i] ? DV_COLUMN_OTHER
                                                         : find_role(sheet->heading[i]);
    }
}

bool dv_label_sheet_load(DvLabelSheet *sheet, const char *path, DvHeadingClues clues, GError **error)
{
    g_autoptr(GArray) rows = dv_table_load(path, error);
    if (!rows)
        return false;
    if (rows->len > 0 && strspn(get_row(rows, 0)->fields[0], "[{") > 0 &&
        (g_str_has_suffix(path, ".json") || g_str_has_suffix(path, ".jsonl")))
        return dv_refuse(
            error, _("%s: Labels are not read from JSON. Save them as CSV, with a row for each seed."), path);
    for (guint i = 0; i < rows->len; i++) {
        if (get_row(rows, i)->is_unclosed)
            return dv_refuse(error, _("A quotation mark is never closed. Close or remove it.")) ||
                   dv_table_name_line(error, path, get_row(rows, i)->line);
        join_name(get_row(rows, i), clues.classes);
    }

    const int top = count_top_rows(rows, &clues, path);
    char *const *heading = top > 0 ? get_row(rows, top - 1)->fields : NULL;
    *sheet = (DvLabelSheet){path, .rows = g_array_new(false, false, sizeof(DvRow))};
    g_array_set_clear_func(sheet->rows, (GDestroyNotify)dv_row_clear);
    for (guint i = top; i < rows->len; i++) {
        DvRow *row = get_row(rows, i);
        /* Files that were joined repeat their heading. But "0" and "0,1" recur as labels. */
        if (heading && !g_str_equal(heading[0], "0") &&
            g_strv_equal((const char *const *)heading, (const char *const *)row->fields))
            continue;
        g_array_append_val(sheet->rows, *row);
        row->fields = NULL;
    }
    take_heading(sheet, heading, measure(sheet));
    return true;
}

void dv_label_sheet_clear(DvLabelSheet *sheet)
{
    g_clear_pointer(&sheet->rows, g_array_unref);
    g_free(sheet->lengths);
    g_strfreev(sheet->heading);
    g_free(sheet->roles);
}

const char *dv_label_sheet_get(const DvLabelSheet *sheet, int row, int column)
{
    return row < sheet->count && column < sheet->lengths[row] ? get_row(sheet->rows, row)->fields[column]
                                                              : "";
}

int dv_label_sheet_get_line(const DvLabelSheet *sheet, int row)
{
    return get_row(sheet->rows, row)->line;
}

GPtrArray *dv_label_sheet_list(const DvLabelSheet *sheet, int column)
{
    GPtrArray *cells = g_ptr_array_sized_new(sheet->count);
    for (int row = 0; row < sheet->count; row++)
        g_ptr_array_add(cells, (gpointer)dv_label_sheet_get(sheet, row, column));
    return cells;
}

char dv_label_sheet_find_decimal_mark(const DvLabelSheet *sheet, int column)
{
    DvMarkVotes votes = {0};
    for (int row = 0; row < sheet->count; row++)
        dv_mark_votes_add(&votes, dv_label_sheet_get(sheet, row, column));
    return dv_mark_votes_decide(votes, sheet->count > 0 ? get_row(sheet->rows, 0)->delimiter : ',');
}

bool dv_label_sheet_is_free(const DvLabelSheet *sheet, int key, int column)
{
    return column != key && sheet->roles[column] != DV_COLUMN_INDEX;
}

char *dv_label_sheet_name_column(const DvLabelSheet *sheet, int column)
{
    const bool has_own = sheet->heading && *sheet->heading[column] &&
                         dv_text_index((const char *const *)sheet->heading, sheet->heading[column]) == column;
    return has_own ? g_strdup(sheet->heading[column]) : g_strdup_printf("%d", column + 1);
}

int dv_label_sheet_find_column(const DvLabelSheet *sheet, const char *name)
{
    g_autofree char *folded = dv_text_fold(name);
    int column = sheet->heading ? dv_text_index((const char *const *)sheet->heading, name) : -1;
    if (column < 0 && sheet->heading)
        column = dv_row_find(&(DvRow){.fields = sheet->heading}, (const char *const[]){folded, NULL});
    gint64 number = 0;
    return column < 0 && g_ascii_string_to_signed(name, 10, 1, sheet->width, &number, NULL) ? (int)number - 1
                                                                                            : column;
}
