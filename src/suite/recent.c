#include "suite/recent.h"

#include "base/text.h"

static void append(cJSON *list, const char *name, const char *path)
{
    cJSON *entry = dv_json_append_object(list);
    cJSON_AddStringToObject(entry, "name", name);
    g_autofree char *text = dv_text_from_bytes(path);
    cJSON_AddStringToObject(entry, "path", text);
}

cJSON *dv_recent_update(const DvSuite *opened)
{
    g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "diverge", NULL);
    g_autofree char *file = g_build_filename(folder, "recent.json", NULL);
    g_autoptr(cJSON) before = dv_json_load(file, DV_RECENT_FORMAT, NULL);
    const cJSON *earlier = cJSON_GetObjectItemCaseSensitive(before, "suites");
    const bool is_new = opened && !opened->bundled;

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DV_RECENT_FORMAT);
    cJSON *list = cJSON_AddArrayToObject(json, "suites");
    if (is_new)
        append(list, opened->name, opened->path);
    for (const cJSON *entry = earlier ? earlier->child : NULL; entry; entry = entry->next) {
        g_autofree char *path = dv_text_to_bytes(dv_json_peek_string(entry, "path", ""));
        g_autofree char *name = g_utf8_make_valid(dv_json_peek_string(entry, "name", path), -1);
        if (cJSON_GetArraySize(list) < DV_MAX_RECENT && !(is_new && g_str_equal(path, opened->path)) &&
            g_file_test(path, G_FILE_TEST_EXISTS))
            append(list, name, path);
    }
    if (is_new && (before || !g_file_test(file, G_FILE_TEST_EXISTS)) &&
        g_mkdir_with_parents(folder, 0700) == 0)
        dv_json_save(json, file, NULL);
    return cJSON_DetachItemFromObject(json, "suites");
}
