/* Seeds of features: the rows of CSV files or of an array, or a file with a list for each. */
#include "base/text.h"
#include "io/array-rows.h"
#include "io/feature-list.h"
#include "io/sheet.h"
#include "seeds/seeds-private.h"

/* Drebin's folder holds these two. The second lists the apps that are malware. */
#define LISTS_FOLDER "feature_vectors"
#define POSITIVES_FILE "sha256_family.csv"

bool dv_seeds_is_table(const char *path)
{
    g_autofree char *plain = g_strndup(path, strlen(path) - (g_str_has_suffix(path, ".gz") ? 3 : 0));
    return dv_text_has_ending(plain, (const char *const[]){"csv", "tsv", NULL});
}

static bool holds_rows(const char *path)
{
    return dv_seeds_is_table(path) && !g_str_has_suffix(path, "/" DV_LABELS_FILE) &&
           !g_str_has_suffix(path, "/findings.csv");
}

static bool is_list(const char *path)
{
    static const char *const others[] = {"readme",  "readme.txt",     "license", "license.txt",
                                         "licence", "vocabulary.txt", NULL};
    g_autofree char *name = g_ascii_strdown(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, -1);
    return dv_text_index(others, name) < 0 && !dv_seeds_is_table(path) &&
           !dv_text_has_ending(path, (const char *const[]){"md", "json", "zip", "apk", NULL});
}

static bool list_files(DvSeeds *seeds, bool listed, GError **error)
{
    const char *path = seeds->source.path;
    g_autofree char *inner = g_build_filename(path, LISTS_FOLDER, NULL);
    seeds->files = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(seeds->files, g_strdup(path));
        return !listed || is_list(path) ||
               dv_refuse(error,
                         _("%s: These models take lists of features. Name a text file with one feature on "
                           "each line, or a folder of such files."),
                         path);
    }
    if (!dv_seeds_list_folder(seeds, listed && g_file_test(inner, G_FILE_TEST_IS_DIR) ? inner : path,
                              listed ? is_list : holds_rows, 0, error))
        return false;
    return seeds->files->len > 0 ||
           dv_refuse(error,
                     listed ? _("%s: The folder holds no lists of features. Name one that does.")
                            : _("%s: The folder holds no CSV files. Name one that does, or a file."),
                     path);
}

static bool read_tables(DvSeeds *seeds, GError **error)
{
    seeds->tables = g_steal_pointer(&seeds->files);
    DvFeatures features = *seeds->features;
    if (seeds->source.label_column && !seeds->source.labels)
        features.label = seeds->source.label_column;
    for (guint i = 0; i < seeds->tables->len; i++) {
        GPtrArray *rows = dv_feature_table_load(seeds->tables->pdata[i], &features, error);
        if (!rows)
            return false;
        for (guint r = 0; r < rows->len; r++)
            g_ptr_array_add(seeds->vectors, dv_vector_ref(((DvFeatureRow *)rows->pdata[r])->vector));
        if (seeds->rows)
            g_ptr_array_extend_and_steal(seeds->rows, rows);
        else
            seeds->rows = rows;
    }
    return true;
}

static bool read_lists(DvSeeds *seeds, GError **error)
{
    bool known = false;
    for (guint i = 0; i < seeds->files->len; i++) {
        DvVector *vector = dv_feature_list_load(seeds->files->pdata[i], seeds->features, error);
        if (!vector)
            return false;
        g_ptr_array_add(seeds->vectors, vector);
        known |= vector->count > 0;
    }
    return known || !((const DvVector *)seeds->vectors->pdata[0])->others ||
           dv_refuse(error,
                     _("%s: No line names a feature of the models' vocabulary, such as “%s”. Use lists for "
                       "these models."),
                     seeds->source.path, seeds->features->all[0].name);
}

bool dv_seeds_open_vectors(DvSeeds *seeds, GError **error)
{
    const bool listed = seeds->features->listed;
    seeds->vectors = g_ptr_array_new_with_free_func((GDestroyNotify)dv_vector_unref);
    if (!listed && dv_array_rows_has_name(seeds->source.path)
            ? !dv_array_rows_load(seeds->source.path, seeds->features, seeds->vectors, error)
            : !list_files(seeds, listed, error) ||
                  !(listed ? read_lists(seeds, error) : read_tables(seeds, error)))
        return false;
    seeds->count = (int)seeds->vectors->len;
    return true;
}

bool dv_seeds_gather_vocabulary(const DvSource *source, DvFeatures *features, GError **error)
{
    DvSeeds seeds = {.source = *source};
    bool ok = list_files(&seeds, true, error);
    for (guint i = 0; ok && i < seeds.files->len; i++)
        ok = dv_feature_list_gather(seeds.files->pdata[i], features, error);
    g_ptr_array_unref(seeds.files);
    return ok &&
           (features->count > 0 ||
            dv_refuse(
                error,
                _("%s: No file lists a feature. Use a folder with one feature on each line of each file."),
                source->path));
}

char *dv_seeds_find_positives(const DvSeeds *seeds)
{
    if (!seeds->features || !seeds->features->listed)
        return NULL;
    if (seeds->source.labels)
        return g_str_has_suffix(seeds->source.labels, POSITIVES_FILE) ? g_strdup(seeds->source.labels) : NULL;
    g_autofree char *folder = g_path_get_dirname(seeds->files->pdata[0]);
    g_autofree char *above = g_path_get_dirname(folder);
    g_autofree char *path =
        g_build_filename(g_str_has_suffix(folder, "/" LISTS_FOLDER) ? above : folder, POSITIVES_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

GStrv dv_seeds_list_label_texts(const DvSeeds *seeds)
{
    g_autoptr(GTree) texts = g_tree_new((GCompareFunc)g_strcmp0);
    for (guint i = 0; seeds->rows && i < seeds->rows->len; i++) {
        const char *text = ((const DvFeatureRow *)seeds->rows->pdata[i])->label;
        if (text && *text)
            g_tree_insert(texts, (gpointer)text, NULL);
    }
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(texts); node; node = g_tree_node_next(node))
        g_strv_builder_add(list, g_tree_node_key(node));
    return g_strv_builder_end(list);
}

static bool add_cells(GPtrArray *cells, const char *path, const DvFeatures *features, const char *name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DvSheet) sheet = dv_sheet_open(path, features, &error);
    g_autofree char *key = dv_text_fold(name);
    const int column = sheet ? dv_row_find(&sheet->heading, (const char *const[]){key, NULL}) : -1;
    for (g_auto(DvRow) row = {0}; column >= 0 && dv_sheet_next(sheet, &row, &error);)
        g_ptr_array_add(cells, g_strdup(row.fields[column]));
    return column >= 0;
}

GPtrArray *dv_seeds_list_column(const DvSeeds *seeds, const char *name)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    const char *last = NULL;
    for (guint i = 0; seeds->rows && i < seeds->rows->len; i++) {
        const char *path = ((const DvFeatureRow *)seeds->rows->pdata[i])->path;
        if (path != last && !add_cells(cells, path, seeds->features, name))
            return NULL;
        last = path;
    }
    return (int)cells->len == seeds->count ? g_steal_pointer(&cells) : NULL;
}
