#include "experiment/line-coverage.h"

#include <math.h>

#include "base/file.h"

#define PROBE "diverge-line-probe"

/* Returns what the program prints. */
static char *call(const char *const *words, const char *folder, GCancellable *cancellable, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_subprocess_launcher_setenv(launcher, "GCOV_PREFIX", folder, TRUE);
    g_subprocess_launcher_setenv(launcher, "GCOV_PREFIX_STRIP", "1000", TRUE);
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(launcher, words, error);
    g_autofree char *output = NULL;
    if (child && g_subprocess_communicate_utf8(child, NULL, cancellable, &output, NULL, error) &&
        g_subprocess_wait_check(child, cancellable, error))
        return g_steal_pointer(&output);
    if (child)
        g_subprocess_force_exit(child);
    return NULL;
}

/* `counts` are of the lines that were run, and of all. */
static void count_file(const cJSON *file, double counts[2])
{
    g_autoptr(GHashTable) entered = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *item = NULL;
    if (!strstr(dv_json_peek_string(file, "file", ""), "backend/plain/"))
        return;
    cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(file, "functions"))
        if (dv_json_peek_number(item, "execution_count", 0) > 0)
            g_hash_table_add(entered, cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, "name")));
    cJSON_ArrayForEach (item, cJSON_GetObjectItemCaseSensitive(file, "lines")) {
        const bool counts_here =
            g_hash_table_contains(entered, dv_json_peek_string(item, "function_name", ""));
        counts[0] += counts_here && dv_json_peek_number(item, "count", 0) > 0;
        counts[1] += counts_here;
    }
}

/* gcov wants each file of counts beside the notes that the compiler left. */
static bool count_object(const char *folder, const char *name, const char *objects, double counts[2],
                         GError **error)
{
    g_autofree char *notes = g_strdup_printf("%.*sno", (int)strlen(name) - 2, name);
    g_autofree char *from = g_build_filename(objects, notes, NULL);
    GBytes *bytes = dv_file_read(from, DV_MAX_TEXT_BYTES, error);
    g_autofree char *output =
        bytes && dv_file_write_in(folder, notes, bytes, error)
            ? call((const char *const[]){"gcov", "--json-format", "--stdout", notes, NULL}, folder, NULL,
                   error)
            : NULL;
    if (!output)
        return false;
    g_autoptr(cJSON) json = dv_json_parse(output, strlen(output), error);
    const cJSON *file = NULL;
    cJSON_ArrayForEach (file, cJSON_GetObjectItemCaseSensitive(json, "files"))
        count_file(file, counts);
    return json != NULL;
}

double dv_measure_line_coverage(const DvSuite *suite, int model, const DvSeeds *seeds, const int *indices,
                                int count, GCancellable *cancellable, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(program ? program : "");
    g_autofree char *probe = g_build_filename(home, PROBE, NULL);
    g_autofree char *objects = g_strconcat(probe, ".p", NULL);
    if (!g_file_test(probe, G_FILE_TEST_IS_EXECUTABLE)) {
        dv_set_input_error(error, _("That takes a build with GCC. Run this in a checkout, with ./run cli."));
        return NAN;
    }

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, probe, suite->path, dv_seeds_get_source(seeds)->path, NULL);
    for (int i = -1; i < count; i++) {
        g_autofree char *number = g_strdup_printf("%d", i < 0 ? model : indices[i]);
        g_strv_builder_add(builder, number);
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(DvTemporary) folder = dv_temporary_make(error);
    g_autofree char *output = folder ? call((const char *const *)words, folder, cancellable, error) : NULL;
    g_autoptr(GDir) files = output ? g_dir_open(folder, 0, error) : NULL;
    double counts[2] = {0};
    for (const char *name = files ? g_dir_read_name(files) : NULL; name; name = g_dir_read_name(files))
        if (g_str_has_suffix(name, ".gcda") && !count_object(folder, name, objects, counts, error))
            return NAN;
    return counts[1] > 0 ? counts[0] / counts[1] : NAN;
}
