#include "settings/settings.h"

#include <math.h>

#include "base/text.h"
#include "coverage/profile.h"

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

void dv_setting_set(const DvSetting *setting, DvSettings *settings, double value)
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

double dv_setting_get_unit(const DvSetting *setting, const DvSuite *suite)
{
    const double gap = dv_json_peek_number(suite->settings, "gap", 0);
    if (g_str_equal(setting->name, "gap") && gap > 0)
        return pow(10, round(log10(gap / setting->defaults[DV_PRESET_GUIDED])));
    return g_str_equal(setting->name, "step") && suite->features ? 0.01 : 1;
}

static bool is_constraint(const DvSetting *setting)
{
    return setting->pieces == dv_constraint_pieces;
}

static bool parse_text(const DvSetting *setting, const char *shown, const char *text, double *value,
                       GError **error)
{
    const bool none = g_str_equal(text, "none");
    if (!none && !setting->accepts(text))
        return dv_refuse(error, _("“%s” cannot be “%.60s”. %s"), shown, text, _(setting->help));
    *value = none ? 0 : g_quark_from_string(text);
    return true;
}

static bool parse_choice(const DvSetting *setting, const char *shown, const char *text, double *value,
                         GError **error)
{
    *value = dv_text_index(setting->choices, text);
    if (*value < 0 && is_constraint(setting) && g_utf8_validate(text, -1, NULL))
        *value = DV_N_CONSTRAINTS + g_quark_from_string(text); /* Only a suite can say whether it has one */
    if (*value >= 0)
        return true;
    g_autofree char *list = dv_text_join(setting->choices);
    return dv_refuse(error, _("“%s” cannot be “%s”. Choose from: %s."), shown, text, list);
}

bool dv_setting_parse(const DvSetting *setting, const char *shown, const char *text, double *value,
                      GError **error)
{
    if (setting->choices)
        return parse_choice(setting, shown, text, value, error);
    if (setting->kind == DV_KIND_TEXT)
        return parse_text(setting, shown, text, value, error);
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
    if (setting->kind == DV_KIND_TEXT)
        return g_strdup(value == 0 ? "none" : g_quark_to_string((GQuark)value));
    if (is_constraint(setting) && value >= DV_N_CONSTRAINTS)
        return g_strdup(g_quark_to_string((GQuark)value - DV_N_CONSTRAINTS));
    if (setting->choices)
        return g_strdup(setting->choices[(int)value]);
    if (setting->unset && value == DV_UNSET)
        return g_strdup(setting->unset);

    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", value));
}

char *dv_setting_describe(const DvSetting *setting, double value)
{
    if (setting->choice_labels && !(is_constraint(setting) && value >= DV_N_CONSTRAINTS))
        return g_strdup(_(setting->choice_labels[(int)value]));
    if (setting->zero_label && value == 0)
        return g_strdup(_(setting->zero_label));
    if (setting->counts == DV_COUNTS_LAYERS && value == 0)
        return g_strdup(_(setting->unset_label));
    g_autofree char *text = dv_setting_format(setting, value);
    return setting->kind == DV_KIND_TEXT && strlen(text) > 30 ? g_strdup_printf("%.20s…", text)
                                                              : dv_text_localise(text);
}

static bool is_offered(const DvSetting *setting, int choice, const DvSuite *suite)
{
    if (setting->pieces && setting->pieces[choice]->suits)
        return setting->pieces[choice]->suits(suite);
    return !is_constraint(setting) || ((choice == DV_CONSTRAINT_RULES) == (suite->features != NULL) &&
                                       (int)dv_constraint_prefer_own(suite, choice) == choice);
}

GArray *dv_setting_list_choices(const DvSetting *setting, const DvSuite *suite)
{
    GArray *values = g_array_new(false, false, sizeof(double));
    for (int i = 0; setting->choices[i]; i++)
        if (is_offered(setting, i, suite))
            g_array_append_val(values, (double){i});
    for (const cJSON *own = is_constraint(setting) ? suite->constraints->child : NULL; own; own = own->next)
        g_array_append_val(values, (double){DV_N_CONSTRAINTS + g_quark_from_string(own->string)});
    return values;
}

GArray *dv_settings_list_layers(const DvSettings *settings, const DvSuite *suite)
{
    const DvLayers *layers = suite->models[MAX(settings->target, 0)].layers;
    GArray *values = g_array_new(false, false, sizeof(double));
    for (int i = -1; i < layers->n_layers; i++)
        g_array_append_val(values, (double){i < 0 ? 0 : g_quark_from_string(layers->layers[i].name)});
    return values;
}

bool dv_settings_need_profile(const DvSettings *settings, DvUnit unit)
{
    return (unit == settings->unit && dv_rule_needs_profile(dv_settings_get_coverage_rule(settings))) ||
           (unit == DV_UNIT_ELEMENT && dv_objective_pieces[settings->objective]->needs_element_profile);
}

bool dv_settings_are_prepared(const DvSettings *settings, const DvSuite *suite)
{
    for (DvUnit unit = 0; unit < DV_N_UNITS; unit++)
        if (dv_settings_need_profile(settings, unit) && !dv_profile_peek(suite, unit))
            return false;
    return true;
}

bool dv_settings_prepare(const DvSettings *settings, const DvRunner *runner, const DvRunContext *context,
                         GError **error)
{
    for (DvUnit unit = 0; unit < DV_N_UNITS; unit++)
        if (dv_settings_need_profile(settings, unit) && !dv_profile_get(runner, unit, context, error))
            return false;
    return true;
}

DvConstraint dv_settings_get_constraint(const DvSettings *settings)
{
    const double moves = settings->camera_contrast + settings->camera_colour + settings->camera_blur +
                         settings->camera_shift + settings->camera_rotation + settings->camera_zoom;
    return settings->constraint < DV_N_CONSTRAINTS ? settings->constraint
           : moves > 0                             ? DV_CONSTRAINT_CAMERA
                                                   : DV_CONSTRAINT_FREE;
}

DvConstraint dv_constraint_prefer_own(const DvSuite *suite, DvConstraint constraint)
{
    if (constraint < DV_FIRST_LATER_CONSTRAINT || constraint >= DV_N_CONSTRAINTS)
        return constraint;
    const char *name = dv_setting_find("constraint")->choices[constraint];
    return cJSON_GetObjectItemCaseSensitive(suite->constraints, name)
               ? DV_N_CONSTRAINTS + g_quark_from_string(name)
               : constraint;
}

const DvPiece *dv_setting_get_piece(const DvSetting *setting, const DvSettings *settings)
{
    return setting->pieces[is_constraint(setting) ? (int)dv_settings_get_constraint(settings)
                                                  : (int)dv_setting_get(setting, settings)];
}

bool dv_bounds_parse(const char *text, float low[3], float high[3])
{
    g_auto(GStrv) pairs = g_strsplit(text, ",", -1);
    const guint count = g_strv_length(pairs);
    for (guint c = 0; (count == 1 || count == 3) && c < 3; c++) {
        g_auto(GStrv) ends = g_strsplit(pairs[c % count], ":", -1);
        guint64 from = 0;
        guint64 to = 0;
        if (g_strv_length(ends) != 2 ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 0, 255, &from, NULL) ||
            !g_ascii_string_to_unsigned(g_strstrip(ends[1]), 10, from, 255, &to, NULL))
            return false;
        low[c] = (float)from;
        high[c] = (float)to;
    }
    return count == 1 || count == 3;
}

void dv_choices_set(DvChoices *choices, const DvSetting *setting, double value)
{
    dv_setting_set(setting, &choices->values, value);
    choices->given[setting - dv_setting_table] = true;
}

void dv_choices_switch_strategy(DvChoices *choices, DvStrategyName strategy)
{
    dv_choices_set(choices, dv_setting_find("strategy"), strategy);
    if (strategy == DV_STRATEGY_ASCENT)
        return;
    for (const char *const *name = DV_NAMES("margin", "oracle", "stop", "target", "only-to-class");
         strategy == DV_STRATEGY_DEEPEST && *name; name++)
        dv_choices_unset(choices, dv_setting_find(*name));
    dv_choices_set(choices, dv_setting_find("objective"), DV_OBJECTIVE_DEEPXPLORE);
    dv_choices_set(choices, dv_setting_find("baseline"), DV_BASELINE_NONE);
    dv_choices_unset(choices, dv_setting_find("valid-inputs"));
    if (choices->values.passes == DV_UNSET)
        dv_choices_unset(choices, dv_setting_find("passes"));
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

void dv_choices_lay_over(DvChoices *choices, const DvChoices *over)
{
    for (int i = 0; i < DV_N_SETTINGS; i++)
        if (over->given[i])
            dv_choices_set(choices, &dv_setting_table[i],
                           dv_setting_get(&dv_setting_table[i], &over->values));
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

bool dv_settings_equal(const DvSettings *a, const DvSettings *b)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (!dv_setting_is_for_campaigns(setting) && dv_setting_get(setting, a) != dv_setting_get(setting, b))
            return false;
    return true;
}

char *dv_choices_to_flags(const DvChoices *choices)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        g_autofree char *value =
            choices->given[i] ? dv_setting_format(setting, dv_setting_get(setting, &choices->values)) : NULL;
        const bool plain = !value || !value[strspn(value, G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z "+-_.,:")];
        g_autofree char *quoted = plain ? NULL : g_shell_quote(value);
        if (value)
            g_string_append_printf(text, " --%s %s", setting->name, plain ? value : quoted);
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
        else if (setting->choices || setting->kind == DV_KIND_TEXT || (setting->unset && value == DV_UNSET))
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
