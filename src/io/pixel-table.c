#include "io/pixel-table.h"

#include <math.h>

#include "base/limits.h"
#include "base/text.h"
#include "io/table.h"

/* Of two that fit the same row the first wins, since a comma may be a decimal mark. */
#define DELIMITERS "\t;|, "
/* Titles and remarks above the table take fewer rows than this. */
#define MOST_TITLE_ROWS 50
/* What the heading leaves open is judged by this many rows. */
#define SAMPLE_ROWS 200
/* Beyond this a cell is no pixel on any scale, and its line is named. */
#define LARGEST_VALUE 300

typedef struct {
    const char *path;
    DvShape shape;
    DvTable body;
    DvRow first; /* The heading, or else the first row of the body */
    bool has_heading;
    int width;
    int packed;     /* The cell of the file's rows that holds a whole image, or -1 */
    GArray *pixels; /* The column of each value of an image */
    int label;      /* Its column, or -1 */
} Layout;

static void layout_clear(Layout *layout)
{
    dv_row_clear(&layout->first);
    g_array_unref(layout->pixels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

/* Or NAN. No pixel has a thousand, so a comma is a decimal mark. */
static double read_value(const char *cell)
{
    int whole = 0;
    const char *end = cell;
    for (; g_ascii_isdigit(*end) && whole < 1000; end++)
        whole = 10 * whole + *end - '0';
    if (end > cell && !*end)
        return whole;
    g_autofree char *plain = g_strdelimit(g_strdup(cell), ",", '.');
    double number = NAN;
    return dv_text_to_number(plain, &number) ? number : NAN;
}

static int count_filled(const DvRow *row)
{
    int count = 0;
    for (int i = 0; row->fields[i]; i++)
        count = *row->fields[i] ? i + 1 : count;
    return count;
}

/* ---- The heading ---- */

/* Where columns have no names, pandas numbers them. */
static bool is_heading(const DvRow *row)
{
    int words = 0;
    int numbers = 0;
    bool counts_up = true;
    double last = NAN;
    for (char **cell = row->fields; *cell; cell++) {
        const double value = read_value(*cell);
        words += isnan(value) && **cell;
        if (!isnan(value)) {
            counts_up &= numbers++ == 0 ? value == 0 || value == 1 : value == last + 1;
            last = value;
        }
    }
    return words > numbers || (numbers > 2 && counts_up);
}

/* The first row that is wide enough for an image; or else the widest, for the message. NumPy writes its
 * heading as a remark. */
static void find_first_row(Layout *layout, const char *text)
{
    const int size = dv_shape_size(layout->shape);
    int line = G_MAXINT;
    for (const char *d = DELIMITERS; *d && (*d != ' ' || layout->width < size); d++) {
        DvTable table = dv_table_begin(text, *d);
        g_auto(DvRow) row = {0};
        for (DvTable before = table; table.line < MIN(line, MOST_TITLE_ROWS) && dv_table_next(&table, &row);
             before = table) {
            if (*d == ' ' && g_str_equal(row.fields[0], "#") && row.fields[1]) {
                g_free(row.fields[0]);
                memmove(row.fields, row.fields + 1, sizeof(char *) * (g_strv_length(row.fields + 1) + 1));
            }
            if (count_filled(&row) <= MIN(layout->width, size - 1))
                continue;
            dv_row_clear(&layout->first);
            layout->first = row;
            layout->width = count_filled(&row);
            layout->has_heading = is_heading(&row);
            layout->body = layout->has_heading ? table : before;
            line = layout->width >= size ? row.line : line;
            row.fields = NULL;
        }
    }
}

/* ---- An image in one cell, as in FER-2013 ---- */

static GStrv split_cell(const char *cell)
{
    g_autofree char *copy = g_strdup(cell);
    return dv_table_split(copy, " ");
}

static int find_packed(const DvRow *row, int size)
{
    for (int column = 0; row->fields[column]; column++) {
        g_auto(GStrv) parts = split_cell(row->fields[column]);
        int numbers = 0;
        while (parts[numbers] && !strchr(parts[numbers], ',') && !isnan(read_value(parts[numbers])))
            numbers++;
        if (numbers == size && !parts[numbers])
            return column;
    }
    return -1;
}

/* Takes `cells`, and puts them in the place of one. */
static void replace_cell(DvRow *row, int column, GStrv cells)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (int i = 0; row->fields[i]; i++)
        if (i == column)
            g_strv_builder_addv(builder, (const char **)cells);
        else
            g_strv_builder_add(builder, row->fields[i]);
    g_strfreev(cells);
    g_strfreev(row->fields);
    row->fields = g_strv_builder_end(builder);
}

static void unpack(DvRow *row, int column)
{
    if (column >= 0 && column < (int)g_strv_length(row->fields))
        replace_cell(row, column, split_cell(row->fields[column]));
}

static GStrv name_pixels(int size)
{
    GStrv names = g_new0(char *, size + 1);
    for (int i = 0; i < size; i++)
        names[i] = g_strdup_printf("pixel%d", i);
    return names;
}

/* The first row with such a cell beside others. A row of as many cells above it is the heading. */
static bool find_packed_row(Layout *layout, const char *text, char delimiter)
{
    const int size = dv_shape_size(layout->shape);
    DvTable table = dv_table_begin(text, delimiter);
    g_auto(DvRow) above = {0};
    g_auto(DvRow) row = {0};
    for (DvTable before = table; table.line < MOST_TITLE_ROWS && dv_table_next(&table, &row);
         before = table) {
        layout->packed = size > 2 && row.fields[1] ? find_packed(&row, size) : -1;
        if (layout->packed >= 0) {
            layout->has_heading = above.fields && count_filled(&above) >= count_filled(&row);
            DvRow *first = layout->has_heading ? &above : &row;
            replace_cell(first, layout->packed,
                         layout->has_heading ? name_pixels(size) : split_cell(row.fields[layout->packed]));
            dv_row_clear(&layout->first);
            layout->first = *first;
            layout->width = count_filled(first);
            layout->body = before;
            first->fields = NULL;
            return true;
        }
        dv_row_clear(&above);
        above = row;
        row.fields = NULL;
    }
    return false;
}

static void find_layout(Layout *layout, const char *text)
{
    for (const char *d = DELIMITERS; *d != ' '; d++)
        if (find_packed_row(layout, text, *d))
            return;
    find_first_row(layout, text);
}

/* ---- Columns ---- */

/* The next row of data. Files that were joined repeat their heading. */
static bool next_row(const Layout *layout, DvTable *table, DvRow *row)
{
    while (dv_table_next(table, row)) {
        unpack(row, layout->packed);
        if (!(row->is_remark && count_filled(row) < layout->width) &&
            !(layout->has_heading &&
              g_strv_equal((const char *const *)row->fields, (const char *const *)layout->first.fields)))
            return true;
    }
    return false;
}

static const char *get_name(const Layout *layout, int column)
{
    const char *name = layout->first.fields[column];
    return name + (column == 0 ? strspn(name, "# ") : 0);
}

static bool names_an_index(const char *name)
{
    static const char *const usual[] = {"",     "id",       "index", "imageid", "image_id",
                                        "file", "filename", "name",  NULL};
    g_autofree char *key = dv_text_fold(name);
    return dv_text_index(usual, key) >= 0 || g_str_has_prefix(key, "unnamed:");
}

static int find_named(const Layout *layout, const char *const *names)
{
    for (; *names; names++)
        for (int column = 0; column < layout->width; column++)
            if (g_ascii_strcasecmp(get_name(layout, column), *names) == 0)
                return column;
    return -1;
}

static int compare_numbered(gconstpointer a, gconstpointer b, gpointer layout)
{
    const double one = g_ascii_strtod(strpbrk(get_name(layout, *(const int *)a), G_CSET_DIGITS), NULL);
    const double other = g_ascii_strtod(strpbrk(get_name(layout, *(const int *)b), G_CSET_DIGITS), NULL);
    return (one > other) - (one < other);
}

/* Names that differ only in the number at their end give the order, since pixel10 may stand before pixel2. */
static void sort_numbered(Layout *layout)
{
    const char *first = get_name(layout, g_array_index(layout->pixels, int, 0));
    const gsize stem = strcspn(first, G_CSET_DIGITS);
    for (guint i = 0; i < layout->pixels->len; i++) {
        const char *name = get_name(layout, g_array_index(layout->pixels, int, i));
        if (strncmp(name, first, stem) != 0 || !name[stem] || name[stem + strspn(name + stem, G_CSET_DIGITS)])
            return;
    }
    g_array_sort_with_data(layout->pixels, compare_numbered, layout);
}

/* A pixel's name has a number in it, unless no name has. */
static void list_pixels(Layout *layout)
{
    for (int numbered = 1; numbered >= 0 && layout->pixels->len == 0; numbered--)
        for (int column = 0; column < layout->width; column++)
            if (column != layout->label &&
                (!layout->has_heading || (!names_an_index(get_name(layout, column)) &&
                                          (!numbered || strpbrk(get_name(layout, column), G_CSET_DIGITS)))))
                g_array_append_val(layout->pixels, column);
    if (layout->has_heading && layout->pixels->len > 0)
        sort_numbered(layout);
}

/* How much two of those columns differ. A word is unlike any pixel. */
static double compare_columns(const Layout *layout, guint one, guint other)
{
    DvTable table = layout->body;
    g_auto(DvRow) row = {0};
    double sum = 0;
    for (int i = 0; i < SAMPLE_ROWS && next_row(layout, &table, &row); i++)
        if ((int)g_strv_length(row.fields) >= layout->width)
            sum += fmin(fabs(read_value(row.fields[g_array_index(layout->pixels, int, one)]) -
                             read_value(row.fields[g_array_index(layout->pixels, int, other)])),
                        LARGEST_VALUE);
    return sum;
}

/* One column too many is the labels, and stands first or last. A pixel is more like its neighbour. */
static void guess_labels(Layout *layout, const char *name)
{
    const guint last = layout->pixels->len - 1;
    const bool is_last = compare_columns(layout, last, last - 1) > compare_columns(layout, 0, 1);
    layout->label = g_array_index(layout->pixels, int, is_last ? last : 0);
    g_array_remove_index(layout->pixels, is_last ? last : 0);
    dv_warn(is_last ? _("%s: The last column, and not the first, was taken for the labels. To be sure, name "
                        "the column with --label-column.")
                    : _("%s: The first column, and not the last, was taken for the labels. To be sure, name "
                        "the column with --label-column."),
            name);
}

static void tell_of_spare_column(const Layout *layout, const char *name)
{
    g_autofree bool *is_pixel = g_new0(bool, layout->width);
    for (guint i = 0; i < layout->pixels->len; i++)
        is_pixel[g_array_index(layout->pixels, int, i)] = true;
    for (int column = 0; column < layout->width; column++) {
        if (!is_pixel[column] && !names_an_index(get_name(layout, column))) {
            dv_warn(_("%s: “%s” was left out. If it holds the labels, name it with --label-column."), name,
                    get_name(layout, column));
            return;
        }
    }
}

static bool find_columns(Layout *layout, const char *label_column, const char *name, GError **error)
{
    static const char *const usual[] = {"label", "labels", "class", "target", "y", NULL};
    const DvShape shape = layout->shape;
    if (layout->has_heading)
        layout->label = find_named(layout, label_column ? (const char *const[]){label_column, NULL} : usual);
    guint64 number = 0;
    if (label_column && layout->label < 0 && layout->width > 0 &&
        g_ascii_string_to_unsigned(label_column, 10, 1, layout->width, &number, NULL))
        layout->label = (int)number - 1;
    if (label_column && layout->label < 0)
        return dv_refuse(error, _("%s: No column is called “%s”. Give its heading, or its number from 1."),
                         layout->path, label_column);
    list_pixels(layout);
    if ((int)layout->pixels->len == dv_shape_size(shape) + 1 && layout->label < 0)
        guess_labels(layout, name);
    if ((int)layout->pixels->len != dv_shape_size(shape))
        return dv_refuse(
            error,
            _("%s: A row has %u columns of pixels, and the models take %d×%d×%d, which is %d. Use a "
              "column for each value, with a heading such as “label,pixel0,pixel1”."),
            layout->path, layout->pixels->len, shape.width, shape.height, shape.channels,
            dv_shape_size(shape));
    if (layout->has_heading && layout->label < 0)
        tell_of_spare_column(layout, name);
    return true;
}

/* ---- Rows ---- */

static bool read_row(const Layout *layout, const DvRow *row, GArray *values, GError **error)
{
    const int length = (int)g_strv_length(row->fields);
    if (row->is_unclosed)
        return dv_refuse(error, _("A quotation mark is never closed. Close or remove it."));
    if (count_filled(row) > layout->width || length < layout->width - (layout->label == layout->width - 1))
        return dv_refuse(error, _("The row has %d cells, and the table %d columns. Mend or remove the row."),
                         count_filled(row), layout->width);
    for (guint i = 0; i < layout->pixels->len; i++) {
        const int column = g_array_index(layout->pixels, int, i);
        const double value = read_value(row->fields[column]);
        if (!(fabs(value) <= LARGEST_VALUE))
            return dv_refuse(error,
                             _("Column %d holds “%s”, which is no pixel. Use numbers in 0..255 or 0..1."),
                             column + 1, row->fields[column]);
        g_array_append_vals(values, &(float){(float)value}, 1);
    }
    return true;
}

static void row_free(gpointer data)
{
    g_autofree DvFeatureRow *row = data;
    g_free(row->label);
}

static bool read_rows(const Layout *layout, GArray *values, GPtrArray *rows, GError **error)
{
    DvTable table = layout->body;
    for (g_auto(DvRow) row = {0}; next_row(layout, &table, &row);) {
        if (!read_row(layout, &row, values, error))
            return dv_table_name_line(error, layout->path, row.line);
        DvFeatureRow *kept = g_new(DvFeatureRow, 1);
        *kept = (DvFeatureRow){.path = layout->path, .line = row.line};
        kept->label = layout->label >= 0 ? g_strdup(row.fields[layout->label]) : NULL;
        if (kept->label && table.delimiter != ',' && !isnan(read_value(kept->label)))
            g_strdelimit(kept->label, ",", '.');
        g_ptr_array_add(rows, kept);
    }
    return rows->len > 0 ||
           dv_refuse(error, _("%s: No row holds an image. Use a CSV file with one in each row."),
                     layout->path);
}

/* ---- Colours ---- */

/* How much values differ from those `step` further on. */
static double measure_roughness(const GArray *values, guint count, guint step)
{
    double sum = 0;
    for (guint i = step; i < count; i++)
        sum += fabsf(g_array_index(values, float, i) - g_array_index(values, float, i - step));
    return sum / MAX(count - step, 1);
}

/* A pixel is like the one below it, which each order puts at another distance. */
static bool comes_in_planes(const GArray *values, DvShape shape, const char *name)
{
    const guint count = (guint)MIN((gsize)values->len, (gsize)SAMPLE_ROWS * dv_shape_size(shape));
    const bool planes = measure_roughness(values, count, shape.width) <
                        measure_roughness(values, count, shape.width * shape.channels);
    dv_warn(planes
                ? _("%s: Each row was read as all the reds, then the greens and the blues, and not pixel by "
                    "pixel. To be sure, save the images as a .npy array.")
                : _("%s: Each row was read pixel by pixel, and not as all the reds, then the greens and the "
                    "blues. To be sure, save the images as a .npy array."),
            name);
    return planes;
}

bool dv_pixel_table_load(const char *path, DvShape shape, const char *label_column, DvPixelTable *table,
                         GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_autofree char *text = dv_table_load_text(path, error);
    if (!text)
        return false;
    /* Two characters can become a float, in an array that doubles as it grows. */
    if (!dv_check_memory(5.0 * (double)strlen(text), error))
        return dv_error_name_file(error, path);
    g_auto(Layout) layout = {path, shape, .pixels = g_array_new(false, false, sizeof(int)), .packed = -1,
                             .label = -1};
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(float));
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    find_layout(&layout, text);
    if (!find_columns(&layout, label_column, name, error) || !read_rows(&layout, values, rows, error))
        return false;

    const bool planes = shape.channels > 1 && comes_in_planes(values, shape, name);
    const gsize pixel = sizeof(float) * (planes ? 1 : shape.channels);
    const gsize bytes = sizeof(float) * values->len;
    table->array = (DvArray){{DV_NUMBER_FLOAT, sizeof(float), G_BYTE_ORDER == G_BIG_ENDIAN},
                             DV_ARRAY_RANK,
                             {(int)rows->len, shape.height, shape.width, shape.channels},
                             .strides = {bytes / rows->len, pixel * shape.width, pixel,
                                         sizeof(float) * (planes ? dv_shape_positions(shape) : 1)}};
    table->blob = dv_blob_new(g_bytes_new_take(g_array_steal(values, NULL), bytes));
    table->rows = g_steal_pointer(&rows);
    return true;
}
