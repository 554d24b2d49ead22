#include "experiment/line-coverage.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"

#define PROBE "diverge-line-probe"

static bool call(GStrv words, const char *folder, char **output, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GCOV_PREFIX", folder, TRUE);
    environment = g_environ_setenv(environment, "GCOV_PREFIX_STRIP", "1000", TRUE);
    int status = 0;
    return g_spawn_sync(folder, words, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                        NULL, output, NULL, &status, error) &&
           g_spawn_check_wait_status(status, error);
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
    g_autofree char *to = g_build_filename(folder, notes, NULL);
    g_autoptr(GBytes) bytes = dv_file_read(from, DV_MAX_TEXT_BYTES, error);
    g_autofree char *output = NULL;
    g_auto(GStrv) words =
        g_strdupv((char *[]){(char[]){"gcov"}, (char[]){"--json-format"}, (char[]){"--stdout"}, notes, NULL});
    if (!bytes || !dv_file_write(to, bytes, error) || !call(words, folder, &output, error))
        return false;
    g_autoptr(cJSON) json = dv_json_parse(output, strlen(output), error);
    const cJSON *file = NULL;
    cJSON_ArrayForEach (file, cJSON_GetObjectItemCaseSensitive(json, "files"))
        count_file(file, counts);
    return json != NULL;
}

double dv_measure_line_coverage(const DvSuite *suite, int model, const DvSeeds *seeds, const int *indices,
                                int count, GError **error)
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
    g_autoptr(GDir) files = folder && call(words, folder, NULL, error) ? g_dir_open(folder, 0, error) : NULL;
    double counts[2] = {0};
    for (const char *name = files ? g_dir_read_name(files) : NULL; name; name = g_dir_read_name(files))
        if (g_str_has_suffix(name, ".gcda") && !count_object(folder, name, objects, counts, error))
            return NAN;
    return counts[1] > 0 ? counts[0] / counts[1] : NAN;
}
