/* Which files of a folder are seeds. */
#include "base/text.h"
#include "seeds/kinds.h"

#define DEEPEST_FOLDER 8

/* What findings/folder.c writes. The first two mark a folder as a run's. */
static const char *const run_parts[] = {
    "run.json", "findings.jsonl", "other-seeds.jsonl", "coverage.json", "marks.json", "images", NULL};

bool dv_seeds_is_run(const char *folder)
{
    g_autofree char *description = g_build_filename(folder, run_parts[0], NULL);
    g_autofree char *findings = g_build_filename(folder, run_parts[1], NULL);
    return g_file_test(description, G_FILE_TEST_EXISTS) && g_file_test(findings, G_FILE_TEST_EXISTS);
}

bool dv_seeds_list_folder(DvSeeds *seeds, const char *path, bool (*accepts)(const char *path), int depth,
                          GError **error)
{
    /* A run may have been written straight into the folder of its seeds. There only its own parts are left
     * out. */
    const bool is_run = !seeds->takes_runs && dv_seeds_is_run(path);
    if (is_run && depth > 0)
        return true;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return dv_refuse(error, _("%s: The folder cannot be read. Check its permissions."), path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder))
        if (!is_run || dv_text_index(run_parts, name) < 0)
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, dv_text_compare);

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *inner = g_build_filename(path, name, NULL);
        const bool hidden = *name == '.' || g_str_equal(name, "__MACOSX") || g_str_equal(name, "+not-fair");
        /* A class's folder may be a link. Any deeper one could lead round in a circle. */
        const bool enters = !hidden && depth < DEEPEST_FOLDER && g_file_test(inner, G_FILE_TEST_IS_DIR) &&
                            (depth == 0 || !g_file_test(inner, G_FILE_TEST_IS_SYMLINK));
        if (enters && !dv_seeds_list_folder(seeds, inner, accepts, depth + 1, error))
            return false;
        if (!enters && !hidden && g_file_test(inner, G_FILE_TEST_IS_REGULAR) && accepts(inner))
            g_ptr_array_add(seeds->files, g_steal_pointer(&inner));
        else if (!enters) /* Labels are no strays, nor is the table that an export puts beside its files */
            seeds->passed_over += !g_str_equal(name, DV_LABELS_FILE) && !g_str_equal(name, "findings.csv") &&
                                  g_strcmp0(inner, seeds->source.labels) != 0;
    }
    return true;
}

bool dv_seeds_list_source(DvSeeds *seeds, bool (*accepts)(const char *path), GError **error)
{
    g_clear_pointer(&seeds->files, g_ptr_array_unref);
    seeds->files = g_ptr_array_new_with_free_func(g_free);
    seeds->passed_over = 0;
    return dv_seeds_list_folder(seeds, seeds->source.path, accepts, 0, error);
}
