#include "findings/description.h"

#include "base/file.h"
#include "base/text.h"
#include "findings/fingerprint.h"
#include "runtime/outside.h"

static bool read_models(DvDescription *description, GError **error)
{
    const cJSON *models = NULL;
    const cJSON *classes = NULL;
    if (!dv_json_get_array(description->json, "models", DV_REQUIRED, &models, error) ||
        !dv_json_get_array(description->json, "class_names", DV_REQUIRED, &classes, error))
        return false;
    if (!models->child || cJSON_GetArraySize(models) > DV_MAX_MODELS)
        return dv_refuse(error, _("“models” must list from 1 to %d models."), DV_MAX_MODELS);
    for (const cJSON *model = models->child; model; model = model->next) {
        const int k = description->n_models++;
        if (!dv_json_get_string(model, "name", DV_REQUIRED, &description->model_names[k], error) ||
            !dv_json_get_string(model, "sha256", DV_REQUIRED, &description->checksums[k], error) ||
            !dv_json_get_object(model, DV_PREPROCESSING, DV_OPTIONAL, &description->preprocessing[k], error))
            return false;
    }
    description->is_released = !description->preprocessing[0];

    description->classes = g_new0(const char *, cJSON_GetArraySize(classes) + 1);
    for (const cJSON *name = classes->child; name; name = name->next) {
        if (!cJSON_IsString(name))
            return dv_refuse(error, _("Each entry of “%s” must be text in quotation marks."), "class_names");
        description->classes[description->n_classes++] = name->valuestring;
    }
    if (description->task.tags) {
        description->tag_answers = dv_tags_name_answers(description->classes);
        description->n_classes = (int)g_strv_length(description->tag_answers);
        g_free(description->classes);
        description->classes =
            g_memdup2(description->tag_answers, sizeof(char *) * (description->n_classes + 1));
    }
    return true;
}

/* The first release's findings are held to the feasible set only where it kept to that. */
static void drop_unkept(const DvDescription *description, DvChoices *choices)
{
    const DvConstraint constraint = dv_settings_get_constraint(&choices->values);
    if (cJSON_HasObjectItem(description->json, DV_KEEPS_FEASIBLE_SET) || constraint == DV_CONSTRAINT_FREE ||
        constraint == DV_CONSTRAINT_CAMERA || constraint >= DV_FIRST_LATER_CONSTRAINT)
        return;
    for (const char *const *name = DV_NAMES("mask", "bounds", "max-linf", "max-l2"); *name; name++) {
        const DvSetting *setting = dv_setting_find(*name);
        if (dv_setting_get(setting, &choices->values) != 0)
            dv_warn(_("%s: The version that made this ignored “%s” under this constraint, so its findings "
                      "are not held to it."),
                    description->path, *name);
        dv_choices_set(choices, setting, 0);
    }
}

bool dv_description_get_choices(const DvDescription *description, const cJSON *record, int step,
                                DvChoices *choices, GError **error)
{
    const cJSON *replay = NULL;
    const cJSON *changes = NULL;
    if (!dv_json_get_object(record, "replay", DV_REQUIRED, &replay, error) ||
        !dv_json_get_array(replay, "changes", DV_REQUIRED, &changes, error))
        return false;

    *choices = description->recorded;
    for (const cJSON *change = changes->child; change; change = change->next) {
        const cJSON *changed = NULL;
        int from = 0;
        if (!dv_json_get_int(change, "step", DV_REQUIRED, 1, G_MAXINT, &from, error) ||
            !dv_json_get_object(change, "settings", DV_REQUIRED, &changed, error) ||
            (from <= step && !dv_choices_read_json(choices, changed, error)))
            return false;
    }
    drop_unkept(description, choices);
    return true;
}

/* A suite in the run's own folder moves with it. */
static char *locate_suite(const char *folder, const char *recorded)
{
    g_autofree char *path = dv_text_to_bytes(recorded);
    g_autofree char *own = dv_path_resolve(folder, DV_OWN_SUITE_FILE);
    const bool has_moved = g_path_is_absolute(path) && !g_file_test(path, G_FILE_TEST_EXISTS) &&
                           g_file_test(own, G_FILE_TEST_EXISTS);
    return g_strdup(has_moved ? own : path);
}

static bool read_description(DvDescription *description, GError **error)
{
    const cJSON *json = description->json;
    const cJSON *settings = NULL;
    const char *suite = NULL;
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        dv_choices_set(&description->recorded, setting, setting->defaults[DV_PRESET_GUIDED]);
    if (!dv_json_get_string(json, "suite", DV_REQUIRED, &suite, error) ||
        !dv_task_read(json, &description->task, error) ||
        !dv_input_read_kind(json, description->folder, &description->input, &description->features, error) ||
        !read_models(description, error) ||
        !dv_json_get_object(json, "settings", DV_REQUIRED, &settings, error) ||
        !dv_choices_read_json(&description->recorded, settings, error) ||
        !dv_source_from_json(&description->seeds, json, "seeds", DV_OPTIONAL, description->folder, error) ||
        !dv_json_get_string(json, DV_SEEDS_CHECKSUM, DV_OPTIONAL, &description->seeds_checksum, error) ||
        !dv_json_get_string(json, DV_LABELS_CHECKSUM, DV_OPTIONAL, &description->labels_checksum, error) ||
        !dv_json_get_bool(json, "complete", DV_OPTIONAL, &description->complete, error) ||
        !dv_json_get_object(json, "totals", description->complete ? DV_REQUIRED : DV_OPTIONAL,
                            &description->summary, error))
        return false;

    if (description->is_released && description->seeds.path)
        description->seeds.released_count =
            (int)CLAMP(dv_json_peek_number(json, "seed_count", -1), -1, G_MAXINT);
    description->suite = locate_suite(description->folder, suite);
    const cJSON *runtime = cJSON_GetObjectItemCaseSensitive(json, DV_RUNTIME_KEY);
    description->runtime = dv_json_peek_string(runtime, "name", NULL);
    description->runtime_version = dv_json_peek_string(runtime, "version", "");
    description->choices = description->recorded;
    drop_unkept(description, &description->choices);
    description->suite_name = dv_json_peek_string(json, "suite_name", suite);
    description->is_campaign = g_str_equal(dv_json_peek_string(json, "origin", ""), "campaign");
    dv_totals_add_from_json(&description->totals, description->summary);
    return true;
}

DvDescription *dv_description_open(const char *path, int newest_format, GError **error)
{
    g_autoptr(DvDescription) description = g_new0(DvDescription, 1);
    description->path = g_strdup(path);
    description->folder = g_path_get_dirname(path);
    description->json = dv_json_load(path, newest_format, error);
    const bool ok =
        description->json && (read_description(description, error) || dv_error_name_file(error, path));
    return ok ? g_steal_pointer(&description) : NULL;
}

DvDescription *dv_description_open_run(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, DV_RUN_FILE, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return dv_description_open(path, DV_RUN_FORMAT, error);
    return dv_refuse_null(error, _("%s: There is no such file. Name a folder that “run” or Export wrote."),
                          path);
}

void dv_description_free(DvDescription *description)
{
    g_free(description->folder);
    g_free(description->path);
    g_free(description->suite);
    g_free(description->classes);
    g_strfreev(description->tag_answers);
    g_clear_pointer(&description->features, dv_features_unref);
    dv_source_clear(&description->seeds);
    cJSON_Delete(description->json);
    g_free(description);
}

DvSuite *dv_description_load_suite(const DvDescription *description, const char *moved, GError **error)
{
    if (moved || !g_path_is_absolute(description->suite) ||
        g_file_test(description->suite, G_FILE_TEST_EXISTS))
        return dv_suite_load(moved ? moved : description->suite, error);
    return dv_refuse_null(error, _("%s: The suite is no longer at %s. Say where it is with --suite."),
                          description->path, description->suite);
}

bool dv_description_fits(const DvDescription *description, const DvSuite *suite)
{
    const DvFeatures *own = description->features;
    if (description->n_classes != suite->n_classes || !dv_tasks_match(&description->task, &suite->task) ||
        !own != !suite->features)
        return false;
    if (!own)
        return dv_shape_equal(description->input, suite->input);
    return own->listed ? suite->features->listed : dv_features_match(own, suite->features);
}

static bool has_input(const DvDescription *description, const cJSON *input)
{
    return !description->features ||
           cJSON_Compare(cJSON_GetObjectItemCaseSensitive(description->json, "input"), input, true);
}

bool dv_description_check_rules(const DvDescription *description, const DvSuite *suite, GError **error)
{
    g_autoptr(cJSON) input = dv_input_describe_kind(suite->input, suite->features);
    return has_input(description, input) ||
           dv_refuse(error,
                     _("%s: Its features or their rules are not those that %s records. Put those back."),
                     suite->path, description->path);
}

/* What is not recorded is taken on trust. */
static bool preprocess_alike(const cJSON *one, const cJSON *other)
{
    return !one || !other || cJSON_Compare(one, other, true);
}

bool dv_description_check_models(const DvDescription *description, const DvSuite *suite, GError **error)
{
    if (description->n_models != suite->n_models || !dv_description_fits(description, suite))
        return dv_refuse(error,
                         _("%s: The suite has other models or another input than %s records. Use the suite "
                           "that it was made with."),
                         suite->path, description->path);
    for (int k = 0; k < suite->n_models; k++) {
        g_autoptr(cJSON) preprocessing = dv_fingerprint_preprocessing(suite, k);
        if (!g_str_equal(description->checksums[k], suite->models[k].sha256))
            return dv_refuse(error,
                             _("%s: This is not the file that %s records for %s. Put that one back, or name "
                               "its suite with --suite."),
                             suite->models[k].path, description->path, description->model_names[k]);
        if (!preprocess_alike(description->preprocessing[k], preprocessing))
            return dv_refuse(error,
                             _("%s: The preprocessing of %s is not what %s records. Put back its “mean”, its "
                               "“std” and its order of channels."),
                             suite->path, suite->models[k].name, description->path);
    }
    return true;
}

bool dv_description_check_runtime(const DvDescription *description, const DvSuite *suite, GError **error)
{
    const char *name = suite->outside ? dv_outside_get_name(suite->outside) : NULL;
    if (g_strcmp0(name, description->runtime) != 0)
        return description->runtime
                   ? dv_refuse(error,
                               _("%s: The runtime “%s” gave its last model's answers. Give the same "
                                 "--runtime or --runtime-command."),
                               description->path, description->runtime)
                   : dv_refuse(error, _("%s: It was made without an outside runtime."), description->path);
    if (name && !g_str_equal(dv_outside_get_version(suite->outside), description->runtime_version))
        dv_warn(_("%s: It was made with version %s of “%s”, and this is version %s."), description->path,
                description->runtime_version, name, dv_outside_get_version(suite->outside));
    return true;
}

bool dv_description_check_alike(const DvDescription *description, const DvDescription *other, GError **error)
{
    if (g_strcmp0(description->runtime, other->runtime) != 0)
        return dv_refuse(
            error, _("%s: Its runtime is not the one in %s. Only runs of the same models can be joined."),
            other->path, description->path);
    const bool fits = description->n_models == other->n_models &&
                      description->n_classes == other->n_classes &&
                      dv_shape_equal(description->input, other->input) &&
                      dv_tasks_match(&description->task, &other->task) &&
                      has_input(description, cJSON_GetObjectItemCaseSensitive(other->json, "input"));
    for (int k = 0; k < other->n_models; k++) {
        if (!fits || !g_str_equal(description->checksums[k], other->checksums[k]))
            return dv_refuse(
                error,
                _("%s: Its model %s is not the one in %s. Only runs of the same models can be joined."),
                other->path, other->model_names[k], description->path);
        if (!preprocess_alike(description->preprocessing[k], other->preprocessing[k]))
            return dv_refuse(error,
                             _("%s: The preprocessing of %s is not that in %s. Only runs of the same models "
                               "can be joined."),
                             other->path, other->model_names[k], description->path);
    }
    return true;
}

bool dv_description_is_cut_short(const DvDescription *description)
{
    const cJSON *recorded = cJSON_GetObjectItemCaseSensitive(description->summary, DV_CUT_SHORT);
    if (!description->complete ||
        g_str_equal(dv_json_peek_string(description->json, "origin", ""), "selection"))
        return true;
    if (recorded)
        return cJSON_IsTrue(recorded);

    /* The first release did not say. A limit that ends a single cycle leaves seeds untried. */
    const char *all = dv_ending_get_name(DV_ENDED_SEEDS);
    return description->choices.values.cycles == 1 &&
           !g_str_equal(dv_json_peek_string(description->summary, "ended", all), all);
}

DvDevice dv_description_choose_device(const DvDescription *description, DvDevice asked)
{
    const bool on_gpu = g_str_equal(dv_json_peek_string(description->json, "device", ""), "cuda");
    return asked != DV_DEVICE_AUTO ? asked : on_gpu ? DV_DEVICE_CUDA_IF_ANY : DV_DEVICE_CPU;
}
