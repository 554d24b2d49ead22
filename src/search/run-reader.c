#include "search/run-reader.h"

#include "base/file.h"

static bool check_models(const DvSuite *suite, const cJSON *models, GError **error)
{
    if (cJSON_GetArraySize(models) != suite->n_models)
        return dv_refuse(
            error, _("The number of models in %s is not the run's. Name the run's own suite with --suite."),
            suite->path);

    for (int k = 0; k < suite->n_models; k++) {
        const char *sha256 = NULL;
        if (!dv_json_get_string(cJSON_GetArrayItem(models, k), "sha256", DV_REQUIRED, &sha256, error))
            return false;
        if (!g_str_equal(sha256, suite->models[k].sha256))
            return dv_refuse(error,
                             _("%s is not the model that the run was made with. Put that one back, or name "
                               "its suite with --suite."),
                             suite->models[k].path);
    }
    return true;
}

static bool read_description(DvRunReader *reader, const cJSON *json, const char *moved_suite, GError **error)
{
    const char *suite = NULL;
    const cJSON *models = NULL;
    const cJSON *settings = NULL;
    const cJSON *totals = NULL;
    if (!dv_json_get_string(json, "suite", DV_REQUIRED, &suite, error) ||
        !dv_json_get_array(json, "models", DV_REQUIRED, &models, error) ||
        !dv_json_get_object(json, "settings", DV_REQUIRED, &settings, error) ||
        !dv_choices_read_json(&reader->choices, settings, error) ||
        !dv_source_from_json(&reader->seeds, json, "seeds", DV_OPTIONAL, reader->folder, error) ||
        !dv_json_get_bool(json, "complete", DV_REQUIRED, &reader->complete, error) ||
        !dv_json_get_object(json, "totals", reader->complete ? DV_REQUIRED : DV_OPTIONAL, &totals, error) ||
        (totals && !dv_json_get_int(totals, "found", DV_REQUIRED, 0, G_MAXINT, &reader->found, error)))
        return false;

    if (!moved_suite && g_path_is_absolute(suite) && !g_file_test(suite, G_FILE_TEST_EXISTS))
        return dv_refuse(error, _("The suite is no longer at %s. Say where it is with --suite."), suite);
    reader->suite = dv_suite_load(moved_suite ? moved_suite : suite, error);
    if (!reader->suite)
        return false;
    if (!reader->seeds.path)
        reader->seeds =
            (DvSource){g_strdup(reader->suite->seeds.path), g_strdup(reader->suite->seeds.labels)};
    return check_models(reader->suite, models, error);
}

DvRunReader *dv_run_reader_open(const char *folder, const char *suite, GError **error)
{
    g_autofree char *path = g_build_filename(folder, DV_RUN_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        dv_set_input_error(error, _("%s: There is no such file. Name a folder that “run” or Export wrote."),
                           path);
        return NULL;
    }
    g_autoptr(cJSON) json = dv_json_load(path, DV_RUN_FORMAT, error);
    if (!json)
        return NULL;

    g_autoptr(DvRunReader) reader = g_new0(DvRunReader, 1);
    reader->folder = g_strdup(folder);
    if (!read_description(reader, json, suite, error)) {
        dv_error_name_file(error, path);
        return NULL;
    }

    g_autofree char *findings = dv_path_inside(folder, DV_FINDINGS_FILE, error);
    g_autoptr(GInputStream) stream = findings ? dv_file_open(findings, DV_MAX_FILE_BYTES, error) : NULL;
    if (!stream)
        return NULL;
    reader->lines = g_data_input_stream_new(stream);
    return g_steal_pointer(&reader);
}

void dv_run_reader_free(DvRunReader *reader)
{
    g_clear_object(&reader->lines);
    g_clear_pointer(&reader->suite, dv_suite_unref);
    dv_source_clear(&reader->seeds);
    g_free(reader->folder);
    g_free(reader);
}

bool dv_run_reader_next(DvRunReader *reader, char **line, GError **error)
{
    for (;;) {
        GError *cause = NULL;
        *line = g_data_input_stream_read_line(reader->lines, NULL, NULL, &cause);
        reader->line_number++;
        if (cause) {
            g_propagate_error(error, cause);
            return false;
        }
        if (!*line || *g_strstrip(*line))
            return true;
        g_free(*line);
    }
}

bool dv_run_reader_get_settings(const DvRunReader *reader, const cJSON *finding, int step,
                                DvSettings *settings, GError **error)
{
    const cJSON *replay = NULL;
    const cJSON *changes = NULL;
    if (!dv_json_get_object(finding, "replay", DV_REQUIRED, &replay, error) ||
        !dv_json_get_array(replay, "changes", DV_REQUIRED, &changes, error))
        return false;

    DvChoices choices = reader->choices;
    for (const cJSON *change = changes->child; change; change = change->next) {
        const cJSON *changed = NULL;
        int from = 0;
        if (!dv_json_get_int(change, "step", DV_REQUIRED, 1, G_MAXINT, &from, error) ||
            !dv_json_get_object(change, "settings", DV_REQUIRED, &changed, error) ||
            (from <= step && !dv_choices_read_json(&choices, changed, error)))
            return false;
    }
    return dv_settings_resolve(reader->suite, &choices, settings, error);
}
