#include "suite/recent.h"

static void append(cJSON *list, const char *name, const char *path)
{
    cJSON *entry = dv_json_append_object(list);
    cJSON_AddStringToObject(entry, "name", name);
    cJSON_AddStringToObject(entry, "path", path);
}

cJSON *dv_recent_update(const DvSuite *opened)
{
    g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "diverge", NULL);
    g_autofree char *file = g_build_filename(folder, "recent.json", NULL);
    g_autoptr(cJSON) before = dv_json_load(file, DV_RECENT_FORMAT, NULL);
    const cJSON *earlier = cJSON_GetObjectItemCaseSensitive(before, "suites");
    const bool is_new = opened && !opened->bundled && g_utf8_validate(opened->path, -1, NULL);

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DV_RECENT_FORMAT);
    cJSON *list = cJSON_AddArrayToObject(json, "suites");
    if (is_new)
        append(list, opened->name, opened->path);
    for (const cJSON *entry = earlier ? earlier->child : NULL; entry; entry = entry->next) {
        const char *path = dv_json_peek_string(entry, "path", "");
        g_autofree char *name = g_utf8_make_valid(dv_json_peek_string(entry, "name", path), -1);
        if (cJSON_GetArraySize(list) < DV_MAX_RECENT && !(is_new && g_str_equal(path, opened->path)) &&
            g_utf8_validate(path, -1, NULL) && g_file_test(path, G_FILE_TEST_EXISTS))
            append(list, name, path);
    }
    if (is_new && (before || !g_file_test(file, G_FILE_TEST_EXISTS)) &&
        g_mkdir_with_parents(folder, 0700) == 0)
        dv_json_save(json, file, NULL);
    return cJSON_DetachItemFromObject(json, "suites");
}
