#include "settings/relevance.h"

#define IF " if "

/* Of conditions such as "criterion=kmnc|tknc lambda2!=0", the setting of the first that fails, or NULL. */
static const DvSetting *find_unmet(const char *conditions, const DvSettings *settings)
{
    g_auto(GStrv) all = g_strsplit(conditions ? conditions : "", " ", -1);
    for (int i = 0; all[i]; i++) {
        g_autofree char *name = g_strndup(all[i], strcspn(all[i], "!="));
        g_auto(GStrv) values = g_strsplit(strchr(all[i], '=') + 1, "|", -1);
        const DvSetting *setting = dv_setting_find(name);
        g_autofree char *value = dv_setting_format(setting, dv_setting_get(setting, settings));
        if (g_strv_contains((const char *const *)values, value) == (all[i][strlen(name)] == '!'))
            return setting;
    }
    return NULL;
}

/* The conditions of an entry that names the setting, or NULL if it names another. */
static const char *get_conditions(const char *entry, const DvSetting *setting)
{
    const char *rest = g_str_has_prefix(entry, setting->name) ? entry + strlen(setting->name) : "?";
    return g_str_has_prefix(rest, IF) ? rest + strlen(IF) : *rest ? NULL : rest;
}

/* Whether an entry for the setting holds. `unmet` is set to what stands in the way of one that does not. */
static bool is_listed(const char *const *entries, const DvSetting *setting, const DvSettings *settings,
                      const DvSetting **unmet)
{
    for (int i = 0; entries && entries[i]; i++) {
        const char *conditions = get_conditions(entries[i], setting);
        const DvSetting *obstacle = conditions ? find_unmet(conditions, settings) : NULL;
        if (conditions && !obstacle)
            return true;
        *unmet = *unmet ? *unmet : obstacle;
    }
    return false;
}

/* Whether any of the pieces that `chooser` has reads the setting at all. */
static bool is_read_by_any(const DvSetting *chooser, const DvSetting *setting)
{
    for (const DvPiece *const *piece = chooser->pieces; *piece; piece++)
        for (int i = 0; (*piece)->reads && (*piece)->reads[i]; i++)
            if (get_conditions((*piece)->reads[i], setting))
                return true;
    return false;
}

const DvSetting *dv_setting_find_obstacle(const DvSetting *setting, const DvSettings *settings)
{
    const DvSetting *unmet = NULL;
    const DvSetting *owner = NULL;

    /* A suite's own constraint becomes a camera as soon as it is given one of the camera's settings. */
    bool is_read = settings->constraint >= DV_N_CONSTRAINTS &&
                   is_listed(dv_constraint_pieces[DV_CONSTRAINT_CAMERA]->reads, setting, settings, &unmet);
    for (const DvSetting *chooser = dv_setting_table; chooser < dv_setting_table + DV_N_SETTINGS; chooser++) {
        if (!chooser->pieces)
            continue;
        const DvPiece *piece = dv_setting_get_piece(chooser, settings);
        if (is_listed(piece->ignores, setting, settings, &(const DvSetting *){NULL}))
            return chooser;
        is_read |= is_listed(piece->reads, setting, settings, &unmet);
        owner = !owner && is_read_by_any(chooser, setting) ? chooser : owner;
    }
    return owner && !is_read ? unmet ? unmet : owner : find_unmet(setting->needs, settings);
}

bool dv_setting_is_shown_first(const DvSetting *setting, const DvSettings *settings)
{
    return setting->place == DV_SHOWN_FIRST ||
           (setting->first_if && !find_unmet(setting->first_if, settings));
}

bool dv_setting_is_in_scope(const DvSetting *setting, const DvTask *task, const DvFeatures *features)
{
    const bool listed = features && features->listed;
    const bool holds[] = {[DV_FOR_ANY] = true,
                          [DV_FOR_CLASSES] = !task->regress,
                          [DV_FOR_VALUES] = task->regress,
                          [DV_FOR_ONE_CLASS] = !task->regress && !task->tags,
                          [DV_FOR_IMAGES] = !features,
                          [DV_FOR_LISTS] = listed,
                          [DV_FOR_DEGREES] = !listed};
    return holds[setting->scope];
}

char *dv_settings_summarise(const DvSettings *settings, const DvTask *task, const DvFeatures *features)
{
    static const char *const names[] = {"strategy", "norm", "preset", "baseline", "objective", "lambda1",
                                        "lambda2",  "step", "margin", "max-l2",   "max-linf"};
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const DvSetting *setting = dv_setting_find(names[i]);
        const double value = dv_setting_get(setting, settings);
        const bool goes_without_saying = value == 0 && (i >= 3 && !g_str_has_prefix(names[i], "lambda"));
        if (goes_without_saying || !dv_setting_matters(setting, settings) ||
            !dv_setting_is_in_scope(setting, task, features))
            continue;
        g_autofree char *shown = dv_setting_describe(setting, value);
        g_string_append(text, text->len > 0 ? " · " : "");
        g_string_append_printf(text, setting->choices ? "%.0s%s" : "%s %s", _(setting->label), shown);
    }
    return g_string_free(text, FALSE);
}
