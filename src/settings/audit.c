#include "settings/audit.h"

#include "settings/relevance.h"

static char *explain_scope(const DvSetting *setting)
{
    return g_strdup_printf(setting->scope == DV_FOR_CLASSES || setting->scope == DV_FOR_ONE_CLASS
                               ? _("“%s” has no effect, since these models give values and no classes.")
                           : setting->scope == DV_FOR_VALUES
                               ? _("“%s” has no effect, since these models give classes and no values.")
                           : setting->scope == DV_FOR_IMAGES
                               ? _("“%s” has no effect, since these inputs are not images.")
                           : setting->scope == DV_FOR_LISTS
                               ? _("“%s” has no effect, since these inputs are not lists of features.")
                               : _("“%s” has no effect, since a feature in a list is either on or off."),
                           setting->name);
}

static char *format_in(const DvSetting *setting, const DvSettings *settings)
{
    return dv_setting_format(setting, dv_setting_get(setting, settings));
}

/* Why a setting has no effect on the work, or NULL if it has. */
static char *explain_idleness(const DvSetting *setting, const DvSuite *suite, const DvSettings *used,
                              DvWork work)
{
    const DvWork bears_on = setting->work                          ? setting->work
                            : dv_setting_is_for_campaigns(setting) ? DV_WORK_CAMPAIGN
                                                                   : DV_WORK_ASCENT;
    if (!(bears_on & work))
        return g_strdup_printf(work & DV_WORK_ASCENT
                                   ? _("“%s” has no effect, since this command runs no campaign.")
                                   : _("“%s” has no effect, since this command runs no search."),
                               setting->name);
    if (!dv_setting_is_in_scope(setting, &suite->task, suite->features))
        return explain_scope(setting);
    const DvSetting *obstacle = dv_setting_find_obstacle(setting, used);
    g_autofree char *value = obstacle ? format_in(obstacle, used) : NULL;
    return obstacle ? g_strdup_printf(_("“%s” has no effect while “%s” is %s."), setting->name,
                                      obstacle->name, value)
                    : NULL;
}

/* The values that the search acts on. */
static DvSettings fit(const DvSuite *suite, DvSettings settings, int n_seeds)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        if (setting->pieces && dv_setting_get_piece(setting, &settings)->fit)
            dv_setting_get_piece(setting, &settings)->fit(&settings, suite);
        if (setting->counts == DV_COUNTS_SEEDS && n_seeds > 0)
            dv_setting_set(setting, &settings,
                           MIN(dv_setting_get(setting, &settings), n_seeds - 1 + setting->low));
    }
    return settings;
}

/* Takes the sentence, and keeps it unless it has it already. */
static void remark(DvAudit *audit, const DvSetting *setting, char *sentence)
{
    GPtrArray **remarks = &audit->remarks[setting - dv_setting_table];
    *remarks = *remarks ? *remarks : g_ptr_array_new_with_free_func(g_free);
    if (g_ptr_array_find_with_equal_func(*remarks, sentence, g_str_equal, NULL))
        g_free(sentence);
    else
        g_ptr_array_add(*remarks, sentence);
}

static void note_move(DvAudit *audit, const DvSetting *setting, const DvSettings *used,
                      const DvSettings *fitted)
{
    if (dv_setting_get(setting, used) == dv_setting_get(setting, fitted))
        return;
    g_autofree char *from = format_in(setting, used);
    g_autofree char *to = format_in(setting, fitted);
    remark(audit, setting,
           g_strdup_printf(_("“%s” is moved from %s to %s, to fit the suite and the other settings."),
                           setting->name, from, to));
}

/* An image changes by whole grey levels, and a list by whole features. */
static void note_tiny_budgets(DvAudit *audit, const DvSuite *suite, const DvSettings *used)
{
    const double smallest = !suite->features ? 1.0 / 255 : suite->features->listed ? 1 : 0;
    const DvSetting *budgets[] = {dv_setting_find("max-linf"),
                                  used->valid_inputs || suite->features ? dv_setting_find("max-l2") : NULL,
                                  NULL};
    for (const DvSetting **budget = budgets; *budget; budget++) {
        const double value = dv_setting_get(*budget, used);
        if (value > 0 && value < smallest - 1e-12)
            remark(audit, *budget,
                   g_strdup_printf(
                       _("“%s” allows no change at all, so nothing can be found. The smallest change is %g."),
                       (*budget)->name, smallest));
    }
}

void dv_audit_note(DvAudit *audit, const DvSuite *suite, const DvSettings *used, int n_seeds, DvWork work)
{
    if (!audit)
        return;
    const DvSettings fitted = fit(suite, *used, n_seeds);
    DvChoices of_suite = {0};
    if (work & DV_WORK_ASCENT)
        note_tiny_budgets(audit, suite, used);
    if (suite->settings)
        dv_choices_read_json(&of_suite, suite->settings, NULL);
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];

        /* A suite may hold settings for other choices than these, but not such as it can never use. */
        if (of_suite.given[i] && !audit->reasons[i] &&
            !dv_setting_is_in_scope(setting, &suite->task, suite->features))
            audit->reasons[i] = explain_scope(setting);
        if (!audit->given.given[i])
            continue;
        g_autofree char *reason = explain_idleness(setting, suite, used, work);
        if (!reason && dv_setting_get(setting, &audit->given.values) != dv_setting_get(setting, used))
            reason =
                g_strdup_printf(_("“%s” has no effect, since this command sets it itself."), setting->name);
        if (!reason)
            note_move(audit, setting, used, &fitted);
        audit->obeyed[i] |= !reason;
        if (!audit->reasons[i])
            audit->reasons[i] = g_steal_pointer(&reason);
    }
}

void dv_audit_obey(DvAudit *audit, const char *name)
{
    if (audit)
        audit->obeyed[dv_setting_find(name) - dv_setting_table] = true;
}

void dv_audit_report(const DvAudit *audit)
{
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        for (guint j = 0; audit->remarks[i] && j < audit->remarks[i]->len; j++)
            dv_warn("%s", (const char *)audit->remarks[i]->pdata[j]);
        if (audit->reasons[i] && !audit->obeyed[i])
            dv_warn("%s", audit->reasons[i]);
        else if (audit->given.given[i] && !audit->obeyed[i])
            dv_warn(_("“%s” has no effect, since this command runs no search."), dv_setting_table[i].name);
    }
}

void dv_audit_clear(DvAudit *audit)
{
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        g_free(audit->reasons[i]);
        g_clear_pointer(&audit->remarks[i], g_ptr_array_unref);
    }
}
