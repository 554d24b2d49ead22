#include "settings/saved.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "base/file.h"
#include "base/text.h"
#include "settings/relevance.h"

#define SUFFIX ".json"

static char *dup_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "diverge", "settings", NULL);
}

/* Escaped, any name is one file inside the folder. */
static char *dup_path(const char *name)
{
    g_autofree char *folder = dup_folder();
    g_autofree char *escaped = g_uri_escape_string(name, " ", TRUE);
    return g_strconcat(folder, "/", escaped, SUFFIX, NULL);
}

static int compare(gconstpointer a, gconstpointer b)
{
    return g_utf8_collate(*(const char *const *)a, *(const char *const *)b);
}

GStrv dv_saved_settings_list(void)
{
    g_autofree char *path = dup_folder();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *file = folder ? g_dir_read_name(folder) : NULL; file; file = g_dir_read_name(folder)) {
        g_autofree char *name = g_str_has_suffix(file, SUFFIX)
                                    ? g_uri_unescape_segment(file, file + strlen(file) - strlen(SUFFIX), NULL)
                                    : NULL;
        if (name && g_utf8_validate(name, -1, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_ptr_array_sort(names, compare);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

bool dv_saved_settings_save(const char *name, const DvChoices *choices, GError **error)
{
    g_autofree char *folder = dup_folder();
    g_autofree char *path = dup_path(name);
    if (!*name)
        return dv_refuse(error, _("Give the settings a name."));
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return dv_file_write_failed(folder, errno, error);

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DV_SAVED_SETTINGS_FORMAT);
    cJSON_AddItemToObject(json, "settings", dv_choices_to_json(choices));
    return dv_json_save(json, path, error);
}

bool dv_saved_settings_remove(const char *name, GError **error)
{
    g_autofree char *path = dup_path(name);
    return g_unlink(path) == 0 || dv_file_write_failed(path, errno, error);
}

bool dv_saved_settings_load(const char *name, DvChoices *choices, GError **error)
{
    g_autofree char *saved = dup_path(name);
    const char *path = g_file_test(saved, G_FILE_TEST_EXISTS) ? saved : name;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_auto(GStrv) names = dv_saved_settings_list();
        g_autofree char *list = names[0] ? dv_text_join((const char *const *)names) : g_strdup(_("none"));
        return dv_refuse(error,
                         _("No settings are saved as “%s”, and there is no such file. Saved so far: %s."),
                         name, list);
    }

    g_autoptr(cJSON) json = dv_json_load(path, DV_SAVED_SETTINGS_FORMAT, error);
    const cJSON *settings = NULL;
    DvChoices loaded = {0};
    if (!json)
        return false;
    if (!dv_json_get_object(json, "settings", DV_REQUIRED, &settings, error) ||
        !dv_choices_read_json(&loaded, settings, error)) {
        dv_error_name_file(error, path);
        return false;
    }
    for (int i = 0; i < DV_N_SETTINGS; i++)
        if (loaded.given[i] && !choices->given[i])
            dv_choices_set(choices, &dv_setting_table[i],
                           dv_setting_get(&dv_setting_table[i], &loaded.values));
    return true;
}

static void append_path(GString *text, const char *flag, const char *path)
{
    g_autofree char *quoted = dv_path_quote(path);
    g_string_append_printf(text, "%s %s", flag, quoted);
}

char *dv_settings_to_command(const DvSuite *suite, const DvSource *seeds, const DvSettings *settings)
{
    DvChoices choices = dv_settings_to_choices(suite, settings);
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (setting->kind == DV_KIND_TEXT && !dv_setting_matters(setting, settings))
            dv_choices_unset(&choices, setting);
    g_autofree char *flags = dv_choices_to_flags(&choices);
    GString *text = g_string_new("diverge-cli run");
    if (suite->bundled)
        g_string_append_printf(text, " %s", suite->bundled);
    else
        append_path(text, "", suite->path);
    if (seeds && !dv_source_equal(seeds, &suite->seeds))
        dv_source_append_flags(seeds, "seeds", "", text);
    g_string_append_printf(text, "%s --out findings", flags);
    return g_string_free(text, FALSE);
}
