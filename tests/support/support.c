#include "support/support.h"

#include <math.h>
#include <sys/wait.h>

#include "backend/gpu.h"
#include "base/file.h"
#include "io/architecture.h"
#include "io/image.h"

/* Away from the checkout, tests/gpu/pack has the suites and the program in one folder. */
static const char *get_folder(const char *usual)
{
    const char *pack = g_getenv("DIVERGE_TEST_PACK");
    return pack ? pack : usual;
}

void dv_test_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    g_setenv("DIVERGE_PROFILES", DV_TEST_NOWHERE, true);
    g_setenv("DIVERGE_DATA_DIR", get_folder(DV_SOURCE_DIR), true);
}

static char *keep(char *text)
{
    g_test_queue_free(text);
    return text;
}

static void remove_folder(gpointer variable)
{
    char **folder = variable;
    dv_file_remove_tree(*folder);
    g_clear_pointer(folder, g_free);
}

const char *dv_test_path(const char *name)
{
    static char *folder;
    if (!folder) {
        folder = g_dir_make_tmp("diverge-XXXXXX", NULL);
        g_assert_nonnull(folder);
        g_test_queue_destroy(remove_folder, &folder);
    }
    char *path = keep(g_build_filename(folder, name, NULL));
    g_assert_cmpint(g_mkdir_with_parents(keep(g_path_get_dirname(path)), 0777), ==, 0);
    return path;
}

const char *dv_test_source(const char *name)
{
    return keep(g_build_filename(get_folder(DV_SOURCE_DIR), name, NULL));
}

const char *dv_test_sample(const char *name)
{
    return dv_test_source(dv_test_format("tests/io/samples/%s", name));
}

const char *dv_test_outside(const char *name)
{
    const char *chosen = g_getenv("DIVERGE_TEST_DATA");
    const char *folder = keep(dv_path_resolve(DV_SOURCE_DIR, chosen ? chosen : "../shared/data"));
    const char *path = keep(g_build_filename(folder, name, NULL));
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    g_test_skip_printf("needs %s", path);
    return NULL;
}

const char *dv_test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text);
}

GBytes *dv_test_read_bytes(const char *path)
{
    g_autoptr(GError) error = NULL;
    GBytes *bytes = dv_file_read(path, G_MAXINT, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)g_bytes_unref, bytes);
    return bytes;
}

const char *dv_test_read(const char *path)
{
    return g_bytes_get_data(dv_test_read_bytes(path), NULL);
}

const char *dv_test_write_bytes(const char *name, const guint8 *data, gsize size)
{
    const char *path = dv_test_path(name);
    g_assert_true(g_file_set_contents_full(path, (const char *)data, (gssize)size,
                                           G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
    return path;
}

static const char *requote(const char *json)
{
    return keep(g_strdelimit(g_strdup(json), "'", '"'));
}

const char *dv_test_write_json(const char *name, const char *json)
{
    return dv_test_write_bytes(name, (const guint8 *)requote(json), strlen(json));
}

const char *dv_test_write_png(const char *name, DvShape shape, const float *pixels)
{
    g_autoptr(GBytes) png = dv_image_encode_png(shape, pixels);
    return dv_test_write_bytes(name, g_bytes_get_data(png, NULL), g_bytes_get_size(png));
}

const char *dv_test_copy(const char *from, const char *name, gsize most_bytes)
{
    GBytes *bytes = dv_test_read_bytes(from);
    return dv_test_write_bytes(name, g_bytes_get_data(bytes, NULL), MIN(most_bytes, g_bytes_get_size(bytes)));
}

void dv_test_edit(const char *path, const char *old, const char *new)
{
    g_autoptr(GString) text = g_string_new(dv_test_read(path));
    g_assert_cmpuint(g_string_replace(text, requote(old), requote(new), 1), ==, 1);
    g_assert_true(g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
}

const cJSON *dv_test_parse(const char *json)
{
    cJSON *parsed = cJSON_Parse(json);
    if (!parsed)
        parsed = cJSON_Parse(requote(json));
    if (!parsed)
        g_error("Not JSON: %s", json);
    g_test_queue_destroy((GDestroyNotify)cJSON_Delete, parsed);
    return parsed;
}

const cJSON *dv_test_at(const cJSON *json, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (int i = 0; keys[i]; i++)
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)g_ascii_strtoll(keys[i], NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, keys[i]);
    if (!json)
        g_error("The JSON has no %s", path);
    return json;
}

double dv_test_number(const cJSON *json, const char *path)
{
    g_assert_true(cJSON_IsNumber(dv_test_at(json, path)));
    return dv_test_at(json, path)->valuedouble;
}

void dv_test_assert_contains(const char *text, const char *part)
{
    g_assert_nonnull(text);
    if (!strstr(text, part))
        g_error("<%s> is not in <%s>", part, text);
}

void dv_test_assert_refused(GError **error, const char *part, const char *other_part)
{
    if (!*error)
        g_error("Nothing was refused, where <%s> was expected", other_part);
    g_assert_error(*error, DV_ERROR, DV_ERROR_INPUT);
    dv_test_assert_contains((*error)->message, part);
    dv_test_assert_contains((*error)->message, other_part);
    g_clear_error(error);
}

void dv_test_assert_close(const float *actual, const float *expected, int count, float tolerance)
{
    float largest = 0;
    for (int i = 0; i < count; i++)
        largest = MAX(largest, fabsf(expected[i]));
    for (int i = 0; i < count; i++)
        g_assert_cmpfloat(fabsf(actual[i] - expected[i]), <=, tolerance * largest);
}

float *dv_test_random_floats(gsize count, float low, float high, int stream)
{
    DvRandom random = dv_random_stream(7, stream);
    float *values = g_new(float, count + 1);
    for (gsize i = 0; i < count; i++)
        values[i] = dv_random_between(&random, low, high);
    g_test_queue_free(values);
    return values;
}

bool dv_test_has_gpu(void)
{
    return g_getenv("DIVERGE_CUDA_PLUGIN") != NULL;
}

int dv_test_list_backends(const DvBackend *backends[DV_MAX_BACKENDS])
{
    const int count = dv_backends_list(backends);
    if (!dv_test_has_gpu())
        return count;
    g_autoptr(GError) error = NULL;
    const DvGpu *gpu = dv_gpu_load(&error);
    g_assert_no_error(error);

    /* With so few multiprocessors, small layers take the large tiles too. Without fusing, they take the
     * kernels of large networks. */
    DvGpu *small = g_memdup2(gpu, sizeof *gpu);
    g_test_queue_free(small);
    small->multiprocessors = 4;
    small->fuses = false;
    backends[1] = &gpu->backend;
    backends[2] = &small->backend;
    return 3;
}

DvGraph *dv_test_build_graph(DvShape input, const char *layers)
{
    g_autoptr(GError) error = NULL;
    DvGraph *graph = dv_architecture_build(input, dv_test_parse(layers), &error);
    g_assert_no_error(error);
    DvRandom random = dv_random_stream(7, 0);
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++) {
        for (int i = 0; i < node->n_weights; i++)
            node->weights[i] = dv_random_between(&random, -0.5F, 0.5F);
        for (int i = 0; i < node->n_bias; i++)
            node->bias[i] = dv_random_between(&random, -0.5F, 0.5F);
    }
    g_test_queue_destroy((GDestroyNotify)dv_graph_free, graph);
    return graph;
}

DvTestSuite dv_test_open(const char *where)
{
    g_autoptr(GError) error = NULL;
    DvTestSuite opened = {.suite = dv_suite_load(where, &error)};
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)dv_suite_unref, opened.suite);
    opened.runner = dv_runner_new(opened.suite, DV_DEVICE_CPU, (DvLoad){0}, 1, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)dv_runner_free, opened.runner);
    if (opened.suite->seeds.path) {
        opened.seeds = dv_suite_open_seeds(opened.suite, NULL, &error);
        g_assert_no_error(error);
        g_test_queue_destroy((GDestroyNotify)dv_seeds_unref, opened.seeds);
    }
    return opened;
}

DvChoices dv_test_choices(const char *words)
{
    DvChoices choices = {0};
    g_auto(GStrv) parts = g_strsplit_set(words, " =", -1);
    for (int i = 0; parts[i]; i += 2) {
        g_autoptr(GError) error = NULL;
        const DvSetting *setting = dv_setting_find(parts[i]);
        double value = 0;
        g_assert_nonnull(setting);
        dv_setting_parse(setting, parts[i], parts[i + 1], &value, &error);
        g_assert_no_error(error);
        dv_choices_set(&choices, setting, value);
    }
    return choices;
}

DvSettings dv_test_settings(const DvSuite *suite, const char *words)
{
    g_autoptr(GError) error = NULL;
    const DvChoices choices = dv_test_choices(words);
    DvSettings settings;
    dv_settings_resolve(suite, &choices, &settings, &error);
    g_assert_no_error(error);
    return settings;
}

static bool collect(const DvAscent *ascent, void *data, GError **error)
{
    DvTestCampaign *result = data;
    g_ptr_array_add(result->ascents, dv_ascent_copy(ascent));
    dv_totals_add(&result->totals, ascent);
    return true;
}

DvTestCampaign dv_test_campaign(DvTestSuite on, const char *words, int first)
{
    g_autoptr(GError) error = NULL;
    const DvSettings settings = dv_test_settings(on.suite, dv_test_format("%s first=%d", words, first));
    g_autoptr(DvCampaignPool) pool = dv_campaign_pool_new(on.runner, (DvRunContext){.threads = 2}, 32, NULL);
    g_autoptr(DvCampaign) campaign = dv_campaign_new(on.suite, on.seeds, &settings, &error);
    g_assert_no_error(error);

    DvTestCampaign result = {.ascents = g_ptr_array_new_with_free_func((GDestroyNotify)dv_ascent_free)};
    dv_campaign_run(campaign, pool, G_MAXINT64, collect, &result, &error);
    g_assert_no_error(error);
    DvCoverage *coverage = dv_coverage_copy(campaign->coverage);
    g_test_queue_destroy((GDestroyNotify)dv_coverage_unref, coverage);
    g_test_queue_destroy((GDestroyNotify)g_ptr_array_unref, result.ascents);
    result.coverage = coverage;
    return result;
}

DvTestCall dv_test_spawn(const char *line)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = NULL;
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
    g_spawn_sync(keep(g_path_get_dirname(dv_test_path("file"))), words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                 &out, &err, &status, &error);
    g_assert_no_error(error);
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 2)
        g_error("%s crashed: %s", line, err);
    return (DvTestCall){WEXITSTATUS(status), keep(out), keep(err)};
}

DvTestCall dv_test_cli(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = keep(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return dv_test_spawn(dv_test_format("'%s/diverge-cli' %s", get_folder(DV_BUILD_DIR), line));
}
