#include "search/settings.h"

#include <math.h>

#include "base/text.h"

/* A choice's field is read as an int. */
G_STATIC_ASSERT(sizeof(DvPreset) == sizeof(int));

const DvSetting *dv_setting_find(const char *name)
{
    g_autofree char *flag = g_strdelimit(g_strdup(name), "_", '-');
    for (int i = 0; i < DV_N_SETTINGS; i++)
        if (g_str_equal(dv_setting_table[i].name, flag))
            return &dv_setting_table[i];
    return NULL;
}

double dv_setting_get(const DvSetting *setting, const DvSettings *settings)
{
    if (setting->kind == DV_KIND_NUMBER)
        return G_STRUCT_MEMBER(const double, settings, setting->offset);
    if (setting->kind == DV_KIND_SWITCH)
        return G_STRUCT_MEMBER(const bool, settings, setting->offset);
    return G_STRUCT_MEMBER(const int, settings, setting->offset);
}

static void setting_set(const DvSetting *setting, DvSettings *settings, double value)
{
    if (setting->kind == DV_KIND_NUMBER)
        G_STRUCT_MEMBER(double, settings, setting->offset) = value;
    else if (setting->kind == DV_KIND_SWITCH)
        G_STRUCT_MEMBER(bool, settings, setting->offset) = value != 0;
    else
        G_STRUCT_MEMBER(int, settings, setting->offset) = (int)value;
}

double dv_setting_get_high(const DvSetting *setting, const DvSuite *suite)
{
    switch (setting->counts) {
    case DV_COUNTS_MODELS:
        return suite->n_models - 1;
    case DV_COUNTS_CLASSES:
        return suite->n_classes - 1;
    case DV_COUNTS_COLUMNS:
        return suite->input.width - 1 + setting->low;
    case DV_COUNTS_ROWS:
        return suite->input.height - 1 + setting->low;
    default:
        return setting->high;
    }
}

static bool parse_choice(const DvSetting *setting, const char *shown, const char *text, double *value,
                         GError **error)
{
    *value = dv_text_index(setting->choices, text);
    if (*value >= 0)
        return true;
    if (setting->offset == G_STRUCT_OFFSET(DvSettings, constraint) && g_str_equal(text, "rules"))
        return dv_refuse(error, _("The constraint “rules” is for suites of features. For images choose "
                                  "light, occlusion, dirt or free."));

    g_autofree char *list = dv_text_join(setting->choices);
    return dv_refuse(error, _("“%s” cannot be “%s”. Choose from: %s."), shown, text, list);
}

bool dv_setting_parse(const DvSetting *setting, const char *shown, const char *text, double *value,
                      GError **error)
{
    if (setting->choices)
        return parse_choice(setting, shown, text, value, error);
    if (g_strcmp0(text, setting->unset) == 0) {
        *value = DV_UNSET;
        return true;
    }

    const bool in_range = dv_text_to_number(text, value) && *value >= setting->low && *value <= setting->high;
    if (in_range && (setting->kind == DV_KIND_NUMBER || *value == floor(*value)))
        return true;

    g_autofree char *low = dv_setting_format(setting, setting->low);
    g_autofree char *high = dv_setting_format(setting, setting->high);
    if (setting->unset)
        return dv_refuse(error, _("“%s” cannot be “%s”. Give “%s”, or a whole number from %s."), shown, text,
                         setting->unset, low);
    if (setting->kind == DV_KIND_WHOLE)
        return dv_refuse(error, _("“%s” cannot be “%s”. Give a whole number from %s to %s."), shown, text,
                         low, high);
    return dv_refuse(error, _("“%s” cannot be “%s”. Give a number from %s to %s, with a decimal point."),
                     shown, text, low, high);
}

char *dv_setting_format(const DvSetting *setting, double value)
{
    if (setting->choices)
        return g_strdup(setting->choices[(int)value]);
    if (setting->unset && value == DV_UNSET)
        return g_strdup(setting->unset);

    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", value));
}

void dv_choices_set(DvChoices *choices, const DvSetting *setting, double value)
{
    setting_set(setting, &choices->values, value);
    choices->given[setting - dv_setting_table] = true;
}

void dv_choices_take_campaign(DvChoices *choices, const DvChoices *from)
{
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        if (dv_setting_is_for_campaigns(setting) && from->given[i])
            dv_choices_set(choices, setting, dv_setting_get(setting, &from->values));
        else if (dv_setting_is_for_campaigns(setting))
            dv_choices_unset(choices, setting);
    }
}

bool dv_choices_have(const DvChoices *choices, const char *name)
{
    return choices->given[dv_setting_find(name) - dv_setting_table];
}

void dv_choices_unset(DvChoices *choices, const DvSetting *setting)
{
    choices->given[setting - dv_setting_table] = false;
}

static bool refuse_unknown(const char *key, GError **error)
{
    const char *names[DV_N_SETTINGS + 1] = {NULL};
    for (int i = 0; i < DV_N_SETTINGS; i++)
        names[i] = dv_setting_table[i].name;

    const char *nearest = dv_text_nearest(names, key);
    if (nearest)
        return dv_refuse(error, _("The key “%s” is not known. Did you mean “%s”?"), key, nearest);
    return dv_refuse(error, _("There is no setting “%s”. “diverge-cli run --help” lists them."), key);
}

/* Values go through their text, so that files and flags are checked alike. */
static const char *as_text(const cJSON *item, char buffer[G_ASCII_DTOSTR_BUF_SIZE])
{
    if (cJSON_IsString(item))
        return item->valuestring;
    if (cJSON_IsBool(item))
        return cJSON_IsTrue(item) ? "on" : "off";
    return cJSON_IsNumber(item) ? g_ascii_dtostr(buffer, G_ASCII_DTOSTR_BUF_SIZE, item->valuedouble) : "…";
}

bool dv_choices_read_json(DvChoices *choices, const cJSON *object, GError **error)
{
    for (const cJSON *item = object->child; item; item = item->next) {
        const DvSetting *setting = dv_setting_find(item->string);
        char buffer[G_ASCII_DTOSTR_BUF_SIZE];
        double value = 0;
        if (!setting)
            return refuse_unknown(item->string, error);
        if (!dv_setting_parse(setting, item->string, as_text(item, buffer), &value, error))
            return false;
        dv_choices_set(choices, setting, value);
    }
    return true;
}

static void apply(DvSettings *settings, const DvChoices *choices)
{
    for (int i = 0; choices && i < DV_N_SETTINGS; i++)
        if (choices->given[i])
            setting_set(&dv_setting_table[i], settings,
                        dv_setting_get(&dv_setting_table[i], &choices->values));
}

static DvSettings make_defaults(DvPreset preset, DvConstraint constraint, DvShape image)
{
    DvSettings settings = {0};
    for (int i = 0; i < DV_N_SETTINGS; i++)
        setting_set(&dv_setting_table[i], &settings, dv_setting_table[i].defaults[preset]);

    /* Sizes grow in a line from the paper's digits (10 of 28 pixels) to its photos (50 of 224). */
    const int side = MIN(image.width, image.height);
    const int rect = MAX(1, side < 28 ? side * 10 / 28 : 10 + (side - 28) * 40 / 196);
    settings.rect_width = settings.rect_height = rect;
    settings.dirt_size = MAX(rect / 5, preset == DV_PRESET_RELEASED ? MIN(6, rect) : 1);

    /* One step leaves a black spot. In the model's units, the released step of 10 already does. */
    if (constraint == DV_CONSTRAINT_DIRT && preset != DV_PRESET_RELEASED)
        settings.step = 255;
    return settings;
}

static bool check_fit(const DvSuite *suite, const DvSettings *settings, GError **error)
{
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        const double high = dv_setting_get_high(setting, suite);
        if (setting->kind == DV_KIND_WHOLE && dv_setting_get(setting, settings) > high)
            return dv_refuse(error, _("“%s” can be at most %d in this suite."), setting->name, (int)high);
    }
    if (settings->to_seed != DV_UNSET && settings->to_seed < settings->from_seed)
        return dv_refuse(error, _("The last seed, %d, comes before the first, %d. Change one of them."),
                         settings->to_seed, settings->from_seed);
    return settings->shard_index < settings->shard_count ||
           dv_refuse(error, _("Shards count from 0, so with %d of them the last is %d."),
                     settings->shard_count, settings->shard_count - 1);
}

/* The defaults depend on the preset and the constraint, which are choices themselves: hence the two passes.
 */
static DvSettings lay_over_defaults(const DvSuite *suite, const DvChoices *first, const DvChoices *second)
{
    DvSettings settings = {.preset = DV_PRESET_GUIDED, .constraint = DV_CONSTRAINT_FREE};
    for (int pass = 0; pass < 2; pass++) {
        settings = make_defaults(settings.preset, settings.constraint, suite->input);
        apply(&settings, first);
        apply(&settings, second);
    }
    return settings;
}

static bool read_suite_choices(const DvSuite *suite, DvChoices *choices, GError **error)
{
    if (!dv_choices_read_json(choices, suite->settings, error))
        return false;
    const DvSettings alone = lay_over_defaults(suite, choices, NULL);
    return check_fit(suite, &alone, error);
}

bool dv_settings_resolve(const DvSuite *suite, const DvChoices *choices, DvSettings *settings, GError **error)
{
    DvChoices own = {0};
    if (suite->settings && !read_suite_choices(suite, &own, error)) {
        g_prefix_error(error, "settings: ");
        dv_error_name_file(error, suite->path);
        return false;
    }

    const DvSettings resolved = lay_over_defaults(suite, &own, choices);
    if (!check_fit(suite, &resolved, error))
        return false;
    *settings = resolved;
    return true;
}

bool dv_settings_equal(const DvSettings *a, const DvSettings *b)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (!dv_setting_is_for_campaigns(setting) && dv_setting_get(setting, a) != dv_setting_get(setting, b))
            return false;
    return true;
}

DvChoices dv_settings_to_choices(const DvSuite *suite, const DvSettings *settings)
{
    /* The preset and the constraint come first in the table, and the other defaults follow from them. */
    DvChoices choices = {.values = *settings};
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        DvChoices own = {0};
        if (suite->settings)
            dv_choices_read_json(&own, suite->settings, NULL);
        const DvSettings so_far = lay_over_defaults(suite, &own, &choices);
        choices.given[i] =
            dv_setting_get(&dv_setting_table[i], &so_far) != dv_setting_get(&dv_setting_table[i], settings);
    }
    return choices;
}

char *dv_choices_to_flags(const DvChoices *choices)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        g_autofree char *value =
            choices->given[i] ? dv_setting_format(setting, dv_setting_get(setting, &choices->values)) : NULL;
        if (value)
            g_string_append_printf(text, " --%s %s", setting->name, value);
    }
    return g_string_free(text, FALSE);
}

cJSON *dv_choices_to_json(const DvChoices *choices)
{
    cJSON *json = cJSON_CreateObject();
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        if (!choices->given[i])
            continue;
        const DvSetting *setting = &dv_setting_table[i];
        const double value = dv_setting_get(setting, &choices->values);
        g_autofree char *key = g_strdelimit(g_strdup(setting->name), "-", '_');
        g_autofree char *word = dv_setting_format(setting, value);
        if (setting->kind == DV_KIND_SWITCH)
            cJSON_AddBoolToObject(json, key, value != 0);
        else if (setting->choices || (setting->unset && value == DV_UNSET))
            cJSON_AddStringToObject(json, key, word);
        else
            cJSON_AddNumberToObject(json, key, value);
    }
    return json;
}

cJSON *dv_settings_to_json(const DvSettings *settings, const DvSettings *base)
{
    DvChoices choices = {.values = *settings};
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        choices.given[i] = !base || (!dv_setting_is_for_campaigns(setting) &&
                                     dv_setting_get(setting, settings) != dv_setting_get(setting, base));
    }
    return dv_choices_to_json(&choices);
}
