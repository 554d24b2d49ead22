/* Labels, as people keep them. */
#include <math.h>

#include "base/limits.h"
#include "base/text.h"
#include "io/cell.h"
#include "seeds/seeds-private.h"

/* A name that stands for two things maps to AMBIGUOUS. */
#define AMBIGUOUS (-2)

static void enter(GHashTable *table, char *taken, int index)
{
    const int before = GPOINTER_TO_INT(g_hash_table_lookup(table, taken)) - 1;
    g_hash_table_insert(table, taken,
                        GINT_TO_POINTER((before == -1 || before == index ? index : AMBIGUOUS) + 1));
}

static int look_up(GHashTable *table, const char *text)
{
    g_autofree char *key = dv_text_fold(text);
    return GPOINTER_TO_INT(g_hash_table_lookup(table, key)) - 1;
}

static GHashTable *index_classes(const DvSeedRules *rules)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int c = 0; rules->classes && c < rules->n_classes; c++)
        enter(table, dv_text_fold(rules->classes[c]), c);
    return table;
}

/* By its name, else by its index, which may be followed by "+" as in an export. -1 if it is neither. */
static int find_class(GHashTable *classes, int n_classes, const char *text)
{
    const int named = look_up(classes, text);
    g_autofree char *start = g_strndup(text, strcspn(text, "+"));
    double index = -1;
    if (named >= 0)
        return named;
    return (dv_text_to_number(text, &index) || dv_text_to_number(start, &index)) && index >= 0 &&
                   index < n_classes && index == floor(index)
               ? (int)index
               : -1;
}

/* A class or a value, or NAN. Of two classes, TRUE is the second. */
static double find_label(GHashTable *classes, const DvSeedRules *rules, const char *text, char decimal)
{
    if (rules->regress) {
        double value = 0;
        return dv_cell_to_number(text, decimal, &value) && fabs(value) <= G_MAXFLOAT ? value : NAN;
    }
    const int class = find_class(classes, rules->n_classes, text);
    const bool is_true = g_ascii_strcasecmp(text, "true") == 0;
    if (class < 0 && rules->n_classes == 2 && (is_true || g_ascii_strcasecmp(text, "false") == 0))
        return is_true;
    return class >= 0 ? (double)class : NAN;
}

static bool refuse_class(const DvSeedRules *rules, const char *text, GError **error)
{
    if (rules->regress)
        return dv_refuse(error, _("“%s” is no number. Give each seed's true value."), text);
    const char *nearest = rules->classes ? dv_text_nearest(rules->classes, text) : NULL;
    return nearest && !g_ascii_isdigit(*nearest)
               ? dv_refuse(error, _("“%s” is no class. Did you mean “%s”?"), text, nearest)
               : dv_refuse(error,
                           _("“%s” is no class. Use the suite's class names, or numbers from 0 to %d."), text,
                           rules->n_classes - 1);
}

static void begin_labels(DvSeeds *seeds)
{
    seeds->labels = g_new0(double, seeds->count);
    for (int i = 0; i < seeds->count; i++)
        seeds->labels[i] = NAN;
}

static bool check_count(const DvSeeds *seeds, const char *path, int count, GError **error)
{
    return count == seeds->count || dv_refuse(error,
                                              _("%s: The number of labels is %d, but that of seeds in %s is "
                                                "%d. Use files that belong together."),
                                              path, count, seeds->source.path, seeds->count);
}

/* ---- Arrays ---- */

/* A class for each seed, or a row whose largest value marks it. */
static bool read_array(DvSeeds *seeds, const DvSeedRules *rules, const DvArray *array, const DvBlob *blob,
                       const char *path, GError **error)
{
    const gsize width = dv_array_count_values(array);
    if (array->rank > 2 || (width != 1 && (rules->regress || width != (gsize)rules->n_classes)))
        return dv_refuse(error, _("%s: This file holds images. Name the file of labels instead."), path);
    if (!check_count(seeds, path, array->sizes[0], error))
        return false;
    g_autofree float *row = g_new(float, width);
    begin_labels(seeds);
    for (int i = 0; i < seeds->count; i++) {
        if (!dv_array_read(array, blob, i, row, error))
            return false;
        int largest = 0;
        for (gsize c = 1; c < width; c++)
            largest = row[c] > row[largest] ? (int)c : largest;
        const double label = width == 1 ? row[0] : (double)largest;
        if (!rules->regress && (!(label >= DV_NO_LABEL && label < rules->n_classes) || label != floor(label)))
            return dv_refuse(error,
                             _("%s: Label %d is %g, and the last class is %d. Use labels for these models."),
                             path, i, label, rules->n_classes - 1);
        seeds->labels[i] = isinf(label) || (!rules->regress && label == DV_NO_LABEL) ? NAN : label;
    }
    return true;
}

/* ---- Tables ---- */

static const char *get_inner_path(const DvSeeds *seeds, int index)
{
    const char *path = seeds->files->pdata[index];
    const char *rest = path + strlen(seeds->source.path);
    return *rest ? rest + strspn(rest, "/") : strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Each file under its path in the folder, its name, and its name without the ending. */
static GHashTable *index_files(const DvSeeds *seeds)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; seeds->files && i < seeds->count; i++) {
        char *path = dv_text_fold(get_inner_path(seeds, i));
        const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
        enter(table, g_strdup(name), i);
        enter(table, g_strndup(name, strrchr(name, '.') ? (gsize)(strrchr(name, '.') - name) : strlen(name)),
              i);
        enter(table, path, i);
    }
    return table;
}

/* Leading folders may be the list's own. */
static int find_file(GHashTable *by_file, const char *name)
{
    int index = look_up(by_file, name);
    for (const char *rest = strpbrk(name, "/\\"); index == -1 && rest; rest = strpbrk(rest + 1, "/\\"))
        index = look_up(by_file, rest + 1);
    return index;
}

static const char *get_field(const DvRow *row, int column)
{
    return column < (int)g_strv_length(row->fields) ? row->fields[column] : "";
}

typedef struct {
    guint first; /* The row after any heading */
    int file, label;
} Columns;

static int count_columns(const GArray *rows)
{
    guint width = 1;
    for (guint i = 0; i < rows->len; i++)
        width = MAX(width, g_strv_length(g_array_index(rows, DvRow, i).fields));
    return (int)width;
}

static Columns find_columns(const GArray *rows, bool has_files)
{
    static const char *const files[] = {"file",     "filename", "file_name", "file name", "path",
                                        "image",    "img",      "image_id",  "name",      "id",
                                        "frame_id", "sha256",   NULL};
    static const char *const labels[] = {"label",    "labels", "class", "class_name",
                                         "category", "target", "y",     "steering_angle",
                                         "angle",    "value",  NULL};
    for (guint i = 0; i < MIN(rows->len, 5); i++) {
        const DvRow *row = &g_array_index(rows, DvRow, i);
        const int label = dv_row_find(row, labels);
        if (label >= 0)
            return (Columns){i + 1, dv_row_find(row, files) >= 0 ? dv_row_find(row, files) : label == 0,
                             label};
    }
    const int width = count_columns(rows);
    return (Columns){0, 0, has_files ? MIN(width - 1, 1) : width - 1};
}

static bool read_table(DvSeeds *seeds, const DvSeedRules *rules, const char *path, GError **error)
{
    g_autoptr(GArray) rows = dv_table_load(path, error);
    if (!rows)
        return false;
    g_autoptr(GHashTable) classes = index_classes(rules);
    g_autoptr(GHashTable) by_file = index_files(seeds);
    Columns columns = find_columns(rows, seeds->files);
    const char decimal = dv_rows_find_decimal_mark(rows, columns.label, columns.label);
    const bool by_name = seeds->files && count_columns(rows) > 1;
    if (!by_name && rows->len - columns.first == (guint)seeds->count + 1 &&
        isnan(find_label(classes, rules, get_field(&g_array_index(rows, DvRow, 0), columns.label), decimal)))
        columns.first++;
    if (!by_name && !check_count(seeds, path, (int)(rows->len - columns.first), error))
        return false;

    int matched = 0;
    begin_labels(seeds);
    for (guint i = columns.first; i < rows->len; i++) {
        const DvRow *row = &g_array_index(rows, DvRow, i);
        const char *text = get_field(row, columns.label);
        const int index =
            by_name ? find_file(by_file, get_field(row, columns.file)) : (int)(i - columns.first);
        const double label = find_label(classes, rules, text, decimal);
        if (index == -1 || !*text)
            continue;
        if (index == AMBIGUOUS)
            return dv_refuse(
                error,
                _("%s, line %d: Several images are called “%s”. Give the sub-folder and the ending too."),
                path, row->line, get_field(row, columns.file));
        if (!isnan(label) && !isnan(seeds->labels[index]) && seeds->labels[index] != label)
            return dv_refuse(error,
                             _("%s, line %d: “%s” has had another label above. Remove one of the two."), path,
                             row->line, get_field(row, columns.file));
        if (isnan(label))
            return refuse_class(rules, text, error) || dv_table_name_line(error, path, row->line);
        seeds->labels[index] = label;
        matched++;
    }
    return matched > 0 ||
           dv_refuse(error,
                     _("%s: No row names an image in %s. Give a file's name and then its label in each."),
                     path, seeds->source.path);
}

/* A table's own column. One that merely has a usual name, and holds no label at all, is some other column. */
static bool read_column(DvSeeds *seeds, const DvSeedRules *rules, GError **error)
{
    g_autoptr(GHashTable) classes = index_classes(rules);
    const DvFeatureRow *bad = NULL;
    bool any = false;
    begin_labels(seeds);
    for (int i = 0; i < seeds->count; i++) {
        const DvFeatureRow *row = seeds->rows->pdata[i];
        seeds->labels[i] = row->label ? find_label(classes, rules, row->label, '.') : NAN;
        any |= !isnan(seeds->labels[i]);
        bad = !bad && row->label && *row->label && isnan(seeds->labels[i]) ? row : bad;
    }
    if (bad && (any || (seeds->features && seeds->features->label)))
        return refuse_class(rules, bad->label, error) || dv_table_name_line(error, bad->path, bad->line);
    if (!any)
        g_clear_pointer(&seeds->labels, g_free);
    return true;
}

/* The files that it names are of class 1, and all others of class 0. */
static bool read_positives(DvSeeds *seeds, const char *path, GError **error)
{
    g_autoptr(GArray) rows = dv_table_load(path, error);
    if (!rows)
        return false;
    g_autoptr(GHashTable) files = index_files(seeds);
    seeds->labels = g_new0(double, seeds->count);
    for (guint i = 0; i < rows->len; i++) {
        const int index = find_file(files, g_array_index(rows, DvRow, i).fields[0]);
        if (index >= 0)
            seeds->labels[index] = 1;
    }
    return true;
}

static bool read_file(DvSeeds *seeds, const DvSeedRules *rules, const char *path, GError **error)
{
    g_autoptr(DvBlob) blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
    g_autoptr(GBytes) head = blob ? dv_blob_read(blob, 0, DV_ARRAY_HEAD, error) : NULL;
    DvArray array;
    if (!head || !dv_array_parse(head, dv_blob_get_size(blob), path, &array, error))
        return false;
    return array.rank > 0 ? read_array(seeds, rules, &array, blob, path, error)
                          : read_table(seeds, rules, path, error);
}

/* ---- Sub-folders ---- */

static char *dup_sub_folder(const DvSeeds *seeds, int index)
{
    const char *path = get_inner_path(seeds, index);
    return strchr(path, '/') ? g_strndup(path, strcspn(path, "/")) : NULL;
}

GStrv dv_seeds_list_sub_folders(const DvSeeds *seeds)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *last = NULL;
    for (int i = 0; seeds->files && i < seeds->count; i++) {
        g_autofree char *name = dup_sub_folder(seeds, i);
        if (name && g_strcmp0(name, last) != 0) {
            g_strv_builder_add(names, name);
            g_free(last);
            last = g_steal_pointer(&name);
        }
    }
    return g_strv_builder_end(names);
}

/* With unnamed classes and one sub-folder for each, their order gives the labels, as in torchvision and
 * Keras. Sub-folders of which none names a class are just folders. */
static bool read_sub_folders(DvSeeds *seeds, const DvSeedRules *rules, GError **error)
{
    g_autoptr(GHashTable) classes = index_classes(rules);
    g_auto(GStrv) names = dv_seeds_list_sub_folders(seeds);
    const char *unknown = NULL;
    bool any_known = false;
    for (int k = 0; names[k]; k++) {
        const bool known = find_class(classes, rules->n_classes, names[k]) >= 0;
        unknown = unknown || known ? unknown : names[k];
        any_known |= known;
    }
    const bool unnamed = !rules->classes || g_str_equal(rules->classes[0], "0");
    const bool by_order = unnamed && (int)g_strv_length(names) == rules->n_classes;
    if (!any_known && !by_order)
        return true;
    if (unknown && !by_order) {
        (void)refuse_class(rules, unknown, error);
        g_autofree char *name = g_filename_display_name(seeds->source.path);
        return dv_refuse_at(error, _("%s: Sub-folders give the labels, and "), name);
    }
    begin_labels(seeds);
    for (int i = 0, k = 0; i < seeds->count; i++) {
        g_autofree char *name = dup_sub_folder(seeds, i);
        k += name && !g_str_equal(name, names[k]);
        seeds->labels[i] = !name ? NAN : (double)(unknown ? k : find_class(classes, rules->n_classes, name));
    }
    return true;
}

static bool read_any(DvSeeds *seeds, const DvSeedRules *rules, GError **error)
{
    g_autofree char *beside = g_build_filename(seeds->source.path, DV_LABELS_FILE, NULL);
    g_autofree char *positives = rules->regress ? NULL : dv_seeds_find_positives(seeds);
    seeds->regress = rules->regress;
    if (positives)
        return read_positives(seeds, positives, error);
    if (seeds->source.labels || g_file_test(beside, G_FILE_TEST_EXISTS))
        return read_file(seeds, rules, seeds->source.labels ? seeds->source.labels : beside, error);
    if (seeds->rows)
        return read_column(seeds, rules, error);
    if (rules->regress)
        return true;
    if (seeds->own_labels)
        return read_array(seeds, rules, &seeds->own_label_array, seeds->own_labels, seeds->source.path,
                          error);
    if (!seeds->array.is_cifar)
        return read_sub_folders(seeds, rules, error);
    const DvArray labels = {seeds->array.type,
                            1,
                            {seeds->count, 1, 1, 1},
                            seeds->array.start - 1,
                            .strides = {seeds->array.strides[0]}};
    return read_array(seeds, rules, &labels, seeds->blob, seeds->source.path, error);
}

bool dv_seeds_read_labels(DvSeeds *seeds, const DvSeedRules *rules, GError **error)
{
    if (read_any(seeds, rules, error))
        return true;
    g_clear_pointer(&seeds->labels, g_free);
    return false;
}

void dv_seeds_clear_labels(DvSeeds *seeds)
{
    g_clear_pointer(&seeds->labels, g_free);
    g_clear_pointer(&seeds->label_choices.columns, g_strfreev);
    g_clear_pointer(&seeds->class_names, g_strfreev);
}

bool dv_seeds_labels_are_as_released(const DvSeeds *seeds)
{
    return seeds->labels_are_as_released;
}
