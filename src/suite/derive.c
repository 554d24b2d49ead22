#include "suite/derive.h"

#include "base/file.h"
#include "io/architecture.h"
#include "io/downloads.h"
#include "io/mask.h"

static void anchor(cJSON *object, const char *key, const char *base)
{
    const char *path = dv_json_peek_string(object, key, NULL);
    if (!path || g_str_has_prefix(path, DV_DOWNLOADS_PREFIX))
        return;
    g_autofree char *whole =
        g_str_equal(key, "architecture") ? dv_architecture_locate(base, path) : dv_path_resolve(base, path);
    dv_json_set(object, key, cJSON_CreateString(whole));
}

cJSON *dv_suite_dup_json(const DvSuite *suite, GError **error)
{
    static const char *const paths[][2] = {{"seeds", "path"},     {"seeds", "labels"},
                                           {"training", "path"},  {"training", "labels"},
                                           {"input", "features"}, {"input", "vocabulary"}};
    g_autofree char *base = g_path_get_dirname(suite->path);
    g_autoptr(cJSON) json = dv_json_load(suite->path, DV_SUITE_FORMAT, error);
    const cJSON *models = cJSON_GetObjectItemCaseSensitive(json, "models");
    if (!json)
        return NULL;
    dv_suite_json_drop_missing(json, false);
    if (!cJSON_IsArray(models) || cJSON_GetArraySize(models) != suite->n_models)
        return dv_refuse_null(error, _("%s: It has changed since it was opened. Open it again."),
                              suite->path);

    anchor(json, "classes", base);
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        anchor(json, paths[i][0], base);
        anchor(cJSON_GetObjectItemCaseSensitive(json, paths[i][0]), paths[i][1], base);
    }
    for (cJSON *model = models->child; model; model = model->next) {
        anchor(model, "file", base);
        anchor(model, "architecture", base);
    }
    cJSON *constraint = NULL;
    cJSON_ArrayForEach (constraint, cJSON_GetObjectItemCaseSensitive(json, "constraints"))
        if (!dv_mask_is_valid(dv_json_peek_string(constraint, "mask", "")))
            anchor(constraint, "mask", base);
    return g_steal_pointer(&json);
}

void dv_suite_json_replace(cJSON *json, int model, const char *name, const char *file)
{
    cJSON *entry = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(json, "models"), model);
    dv_json_set(entry, "name", cJSON_CreateString(name));
    dv_json_set(entry, "file", cJSON_CreateString(file));
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "architecture");
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "twin");
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "output_name");
}

void dv_suite_json_pair(cJSON *json, int model)
{
    const cJSON *entry = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(json, "models"), model);
    cJSON *pair = cJSON_CreateArray();
    for (int k = 0; k < 2; k++)
        cJSON_AddItemToArray(pair, cJSON_Duplicate(entry, true));
    dv_json_set(json, "models", pair);
}

DvSuite *dv_suite_save_and_load(const cJSON *json, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "suite.json", NULL);
    return dv_json_save(json, path, error) ? dv_suite_load(path, error) : NULL;
}
