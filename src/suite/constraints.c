#include "suite/constraints.h"

#include "base/file.h"
#include "io/mask.h"

/* [low, high], or one such pair for each channel, as the setting writes it. */
static bool add_bounds(cJSON *settings, const cJSON *bounds, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const bool nested = cJSON_IsArray(bounds->child);
    for (const cJSON *pair = nested ? bounds->child : bounds; pair; pair = nested ? pair->next : NULL) {
        int ends[2];
        if (!dv_json_to_ints(pair, 2, ends))
            return dv_refuse(
                error,
                _("“bounds” must be [low, high] in whole grey levels, or one such pair for each channel."));
        g_string_append_printf(text, "%s%d:%d", text->len ? "," : "", ends[0], ends[1]);
    }
    cJSON_AddStringToObject(settings, "bounds", text->str);
    return true;
}

static bool read_constraint(cJSON *settings, const cJSON *json, const char *base, GError **error)
{
    static const char *const keys[] = {"mask", "bounds", "max_linf", "max_l2", "camera", NULL};
    static const char *const changes[] = {"contrast", "colour", "blur", "shift", "rotation", "zoom", NULL};
    const cJSON *bounds = NULL;
    const cJSON *camera = NULL;
    const char *mask = NULL;
    if (!cJSON_IsObject(json))
        return dv_refuse(error, _("A constraint must be an object, in curly brackets."));
    if (!dv_json_check_all_keys(json, keys, error) ||
        !dv_json_get_string(json, "mask", DV_OPTIONAL, &mask, error) ||
        !dv_json_get_array(json, "bounds", DV_OPTIONAL, &bounds, error) ||
        (bounds && !add_bounds(settings, bounds, error)) ||
        !dv_json_get_object(json, "camera", DV_OPTIONAL, &camera, error) ||
        (camera && !dv_json_check_all_keys(camera, changes, error)))
        return false;
    for (const cJSON *item = json->child; item; item = item->next)
        if (g_str_has_prefix(item->string, "max_"))
            cJSON_AddItemToObject(settings, item->string, cJSON_Duplicate(item, false));
    for (const cJSON *item = camera ? camera->child : NULL; item; item = item->next) {
        g_autofree char *key = g_strconcat("camera_", item->string, NULL);
        cJSON_AddItemToObject(settings, key, cJSON_Duplicate(item, false));
    }
    if (!mask)
        return true;
    g_autofree char *path = dv_path_resolve(base, mask);
    g_autofree char *text = dv_mask_is_valid(mask) ? g_strdup(mask) : dv_mask_load(path, error);
    return text && cJSON_AddStringToObject(settings, "mask", text);
}

cJSON *dv_constraints_read(const cJSON *all, const char *base, GError **error)
{
    g_autoptr(cJSON) named = cJSON_CreateObject();
    for (const cJSON *item = all ? all->child : NULL; item; item = item->next) {
        g_autofree char *name = g_utf8_make_valid(item->string, -1);
        if (!*name || cJSON_GetObjectItemCaseSensitive(named, name))
            return dv_refuse_null(error, _("Each constraint needs a name of its own, and “%s” is none."),
                                  name);
        if (!read_constraint(cJSON_AddObjectToObject(named, name), item, base, error))
            return dv_refuse_null_at(error, "constraints: %s: ", name);
    }
    return g_steal_pointer(&named);
}
