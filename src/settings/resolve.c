/* How choices, the suite and the preset add up to settings. */
#include "base/text.h"
#include "coverage/profile.h"
#include "settings/settings.h"

static void apply(DvSettings *settings, const DvChoices *choices)
{
    for (int i = 0; choices && i < DV_N_SETTINGS; i++)
        if (choices->given[i])
            dv_setting_set(&dv_setting_table[i], settings,
                           dv_setting_get(&dv_setting_table[i], &choices->values));
}

static void let_pieces_set_defaults(const DvSetting *chooser, DvSettings *defaults, const DvSettings *chosen,
                                    const DvSuite *suite)
{
    for (int i = 0; chooser->pieces && chooser->pieces[i]; i++) {
        const DvPiece *piece = chooser->pieces[i];
        if (piece->set_own_defaults)
            piece->set_own_defaults(defaults, chosen, suite);
        if (piece->set_defaults && i == dv_setting_get(chooser, chosen))
            piece->set_defaults(defaults, chosen, suite);
    }
}

static DvSettings make_defaults(const DvSettings *chosen, const DvSuite *suite)
{
    DvSettings settings = {0};
    for (int i = 0; i < DV_N_SETTINGS; i++)
        dv_setting_set(&dv_setting_table[i], &settings, dv_setting_table[i].defaults[chosen->preset]);
    if (suite->features)
        settings.constraint = DV_CONSTRAINT_RULES;
    if (chosen->criterion == DV_CRITERION_TKNC)
        settings.k = 2;
    if (chosen->oracle != DV_ORACLE_DISAGREEMENT)
        settings.stop = DV_STOP_ALL;

    /* From the end, so that the constraint overrules the objective, and the strategy both. */
    for (int i = DV_N_SETTINGS - 1; i >= 0; i--)
        let_pieces_set_defaults(&dv_setting_table[i], &settings, chosen, suite);
    return settings;
}

/* The settings of the suite's own constraint, or NULL. */
static const cJSON *find_own(const DvSuite *suite, DvConstraint constraint)
{
    return constraint < DV_N_CONSTRAINTS
               ? NULL
               : cJSON_GetObjectItemCaseSensitive(suite->constraints,
                                                  g_quark_to_string(constraint - DV_N_CONSTRAINTS));
}

/* Those that the suite has for any constraint, or NULL. */
static const cJSON *find_settings_under(const DvSuite *suite, DvConstraint constraint)
{
    return constraint < DV_N_CONSTRAINTS
               ? cJSON_GetObjectItemCaseSensitive(suite->settings_under,
                                                  dv_setting_find("constraint")->choices[constraint])
               : find_own(suite, constraint);
}

static bool refuse_constraint(const DvSuite *suite, DvConstraint constraint, GError **error)
{
    const DvSetting *setting = dv_setting_find("constraint");
    g_autofree char *name = dv_setting_format(setting, constraint);
    g_autoptr(GArray) values = dv_setting_list_choices(setting, suite);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        g_autofree char *choice = dv_setting_format(setting, g_array_index(values, double, i));
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", choice);
    }
    if (constraint == DV_CONSTRAINT_RULES)
        return dv_refuse(error,
                         _("The constraint “rules” is for suites of features. For images choose from: %s."),
                         list->str);
    if (suite->features)
        return dv_refuse(error, _("The constraint “%s” is for images. Features keep to “rules”."), name);
    return dv_refuse(error, _("“%s” cannot be “%s”. Choose from: %s."), setting->name, name, list->str);
}

static bool check_fit(const DvSuite *suite, const DvSettings *settings, GError **error)
{
    if ((settings->constraint >= DV_N_CONSTRAINTS && !find_own(suite, settings->constraint)) ||
        (settings->constraint == DV_CONSTRAINT_RULES) != (suite->features != NULL))
        return refuse_constraint(suite, settings->constraint, error);

    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        const double high = dv_setting_get_high(setting, suite);
        if (setting->kind == DV_KIND_WHOLE && dv_setting_get(setting, settings) > high)
            return dv_refuse(error, _("“%s” can be at most %d in this suite."), setting->name, (int)high);
    }
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        const DvPiece *piece = setting->pieces ? dv_setting_get_piece(setting, settings) : NULL;
        if (piece && piece->check_fit && !piece->check_fit(suite, settings, error))
            return false;
    }
    if ((dv_settings_need_profile(settings, DV_UNIT_CHANNEL) ||
         dv_settings_need_profile(settings, DV_UNIT_ELEMENT)) &&
        !dv_profile_check_possible(suite, error))
        return false;
    if (suite->task.regress && (settings->to_class != DV_UNSET || settings->from_class != DV_UNSET))
        return dv_refuse(
            error, _("These models give values, and no classes. Leave out “to-class” and “from-class”."));
    if (suite->task.tags && settings->oracle == DV_ORACLE_LABEL)
        return dv_refuse(error,
                         _("Labels are not read for models of tags. Hold them to their first answer, with "
                           "the oracle “seed”."));
    if (suite->task.tags && settings->from_class != DV_UNSET)
        return dv_refuse(error, _("Labels are not read for models of tags. Leave out “from-class”."));
    if (settings->to_seed != DV_UNSET && settings->to_seed < settings->from_seed)
        return dv_refuse(error, _("The last seed, %d, comes before the first, %d. Change one of them."),
                         settings->to_seed, settings->from_seed);
    return settings->shard_index < settings->shard_count ||
           dv_refuse(error, _("Shards count from 0, so with %d of them the last is %d."),
                     settings->shard_count, settings->shard_count - 1);
}

/* The defaults depend on the preset, the constraint and a few more choices, and some on such defaults in
 * turn. */
static DvSettings lay_over_defaults(const DvSuite *suite, const DvChoices *first, const DvChoices *second)
{
    DvSettings settings = {.preset = DV_PRESET_GUIDED, .constraint = DV_CONSTRAINT_FREE};
    for (int pass = 0; pass < 3; pass++) {
        DvChoices named = {0};
        if (find_settings_under(suite, settings.constraint))
            dv_choices_read_json(&named, find_settings_under(suite, settings.constraint), NULL);
        settings = make_defaults(&settings, suite);
        apply(&settings, first);
        apply(&settings, &named);
        apply(&settings, second);
        settings.constraint = dv_constraint_prefer_own(suite, settings.constraint);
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

static bool check_own_constraints(const DvSuite *suite, GError **error)
{
    for (const cJSON *own = suite->constraints->child; own; own = own->next) {
        const int built_in = dv_text_index(dv_setting_find("constraint")->choices, own->string);
        const bool taken = built_in >= 0 && built_in < DV_FIRST_LATER_CONSTRAINT;
        if (taken ? dv_refuse(error, _("That name is one of Diverge's own. Choose another."))
                  : dv_choices_read_json(&(DvChoices){0}, own, error))
            continue;
        g_prefix_error(error, "constraints: %s: ", own->string);
        dv_error_name_file(error, suite->path);
        return false;
    }
    return true;
}

static bool check_first_settings(const DvSuite *suite, GError **error)
{
    if (!suite->first_settings || dv_choices_read_json(&(DvChoices){0}, suite->first_settings, error))
        return true;
    g_prefix_error(error, "first_settings: ");
    return dv_error_name_file(error, suite->path);
}

static bool check_settings_under(const DvSuite *suite, GError **error)
{
    const char *const *names = dv_setting_find("constraint")->choices;
    const cJSON *all = suite->settings_under;
    bool ok = !all || dv_json_check_all_keys(all, names, error);
    for (int i = 0; ok && all && names[i]; i++) {
        const cJSON *under = NULL;
        DvChoices choices = {0};
        ok = dv_json_get_object(all, names[i], DV_OPTIONAL, &under, error) &&
             (!under || dv_choices_read_json(&choices, under, error)) &&
             (!dv_choices_have(&choices, "constraint") ||
              dv_refuse(error, _("“%s” cannot stand here. Take it out."), "constraint"));
    }
    if (ok)
        return true;
    g_prefix_error(error, "settings_under: ");
    return dv_error_name_file(error, suite->path);
}

bool dv_settings_resolve(const DvSuite *suite, const DvChoices *choices, DvSettings *settings, GError **error)
{
    if (!check_own_constraints(suite, error) || !check_settings_under(suite, error) ||
        !check_first_settings(suite, error))
        return false;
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

DvChoices dv_settings_to_choices(const DvSuite *suite, const DvSettings *settings)
{
    DvChoices choices = {.values = *settings};
    DvChoices own = {0};
    if (suite->settings)
        dv_choices_read_json(&own, suite->settings, NULL);

    /* A later setting can decide an earlier one's default, which the second pass sees. */
    for (int i = 0; i < 2 * DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i % DV_N_SETTINGS];
        dv_choices_unset(&choices, setting);
        const DvSettings without = lay_over_defaults(suite, &own, &choices);
        choices.given[i % DV_N_SETTINGS] =
            dv_setting_get(setting, &without) != dv_setting_get(setting, settings);
    }
    return choices;
}
