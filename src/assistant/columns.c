#include "assistant/columns.h"

#include "base/text.h"

#include <math.h>

const char *const dv_use_names[] = {"feature", "label", "none", NULL};

static void column_clear(gpointer data)
{
    const DvColumn *column = data;
    g_free(column->name);
    g_free(column->group);
    g_free(column->odd_cell);
}

GArray *dv_columns_new(void)
{
    GArray *columns = g_array_new(false, false, sizeof(DvColumn));
    g_array_set_clear_func(columns, column_clear);
    return columns;
}

/* ---- Edits ---- */

static bool apply(DvColumn *column, const char *key, const char *value, GError **error)
{
    static const char *const keys[] = {"use", "type", "may", "min", "max", "group", NULL};
    const char *const *const choices[] = {dv_use_names, dv_feature_type_names, dv_may_names};
    const int which = dv_text_index(keys, key);
    if (which < 0)
        return dv_refuse(error, _("A rule has no “%s”. Choose from: use, type, may, min, max, group."), key);
    if (g_str_equal(key, "group")) {
        g_free(column->group);
        column->group = *value ? g_strdup(value) : NULL;
        column->type = *value ? DV_FEATURE_BINARY : column->type;
        return true;
    }
    if (which >= (int)G_N_ELEMENTS(choices)) {
        const bool is_low = g_str_equal(key, "min");
        double bound = is_low ? -INFINITY : INFINITY;
        if (*value && (!dv_text_to_number(value, &bound) || fabs(bound) > 1e38))
            return dv_refuse(error, _("“%s” is no bound. Give a number, or nothing."), value);
        *(is_low ? &column->low : &column->high) = bound;
        return true;
    }
    const int choice = dv_text_index(choices[which], value);
    g_autofree char *list = dv_text_join(choices[which]);
    if (choice < 0)
        return dv_refuse(error, _("“%s” cannot be “%s”. Choose from: %s."), key, value, list);
    column->use = which == 0 ? (DvUse)choice : column->use;
    column->type = which == 1 ? (DvFeatureType)choice : column->type;
    column->may = which == 2 ? (DvMay)choice : column->may;
    column->is_chosen |= which == 0;
    if (column->type != DV_FEATURE_BINARY)
        g_clear_pointer(&column->group, g_free);
    return true;
}

bool dv_edits_add(cJSON *edits, const char *name, const char *key, const char *value, GError **error)
{
    DvColumn tried = {0};
    const bool is_good = apply(&tried, key, value, error);
    column_clear(&tried);
    return is_good &&
           cJSON_AddItemToArray(edits, cJSON_CreateStringArray((const char *const[]){name, key, value}, 3));
}

/* Returns whether it matched a column. A name that is a column's own is no pattern. */
static bool apply_edit(GArray *columns, const char *name, const char *key, const char *value)
{
    g_autofree char *wanted = dv_text_fold(name);
    const bool names_label = g_str_equal(key, "use") && g_str_equal(value, dv_use_names[DV_USE_LABEL]);
    int last = -1;
    for (int exact = 1; exact >= 0 && last < 0; exact--) {
        for (guint i = 0; i < columns->len; i++) {
            DvColumn *column = &g_array_index(columns, DvColumn, i);
            g_autofree char *own = dv_text_fold(column->name);
            if ((exact ? g_str_equal(wanted, own) : g_pattern_match_simple(wanted, own)) &&
                apply(column, key, value, NULL))
                last = (int)i;
        }
    }
    for (int i = 0; names_label && last >= 0 && i < (int)columns->len; i++)
        if (i != last && g_array_index(columns, DvColumn, i).use == DV_USE_LABEL)
            g_array_index(columns, DvColumn, i).use = DV_USE_NONE;
    return last >= 0;
}

const char *dv_columns_edit(GArray *columns, const cJSON *edits)
{
    const char *stray = NULL;
    for (const cJSON *edit = edits->child; edit; edit = edit->next)
        if (!apply_edit(columns, edit->child->valuestring, edit->child->next->valuestring,
                        edit->child->next->next->valuestring))
            stray = edit->child->valuestring;
    return stray;
}

/* ---- Words ---- */

static char *name_column(const DvColumn *column)
{
    if (column->use == DV_USE_FEATURE && column->group)
        return g_strdup_printf(_("%s (one-hot group “%s”)"), column->name, column->group);
    if (column->use != DV_USE_NONE || column->is_chosen || column->hint == DV_HINT_NONE ||
        column->hint == DV_HINT_LABEL)
        return g_strdup(column->name);
    if (column->odd_cell)
        return g_strdup_printf(_("%s (“%s” is no number)"), column->name, column->odd_cell);
    return g_strdup_printf(column->hint == DV_HINT_TEXT ? _("%s (it holds no numbers)")
                                                        : _("%s (it numbers the rows)"),
                           column->name);
}

char *dv_columns_describe(const GArray *columns, int most)
{
    GString *text = g_string_new(NULL);
    for (DvUse use = DV_USE_FEATURE; use <= DV_USE_NONE; use++) {
        g_autoptr(GString) list = g_string_new(NULL);
        int count = 0;
        for (guint i = 0; i < columns->len; i++) {
            const DvColumn *column = &g_array_index(columns, DvColumn, i);
            g_autofree char *name = column->use == use && count++ < most ? name_column(column) : NULL;
            if (name)
                g_string_append_printf(list, "%s%s", count > 1 ? ", " : "", name);
        }
        if (count > most)
            g_string_append_printf(list, _(", and %d more"), count - most);
        if (count > 0)
            g_string_append_printf(g_string_append(text, text->len > 0 ? "\n" : ""),
                                   use == DV_USE_FEATURE ? _("Features: %s.")
                                   : use == DV_USE_LABEL ? _("Label: %s.")
                                                         : _("Left out: %s."),
                                   list->str);
    }
    return g_string_free(text, FALSE);
}

char *dv_column_describe_doubt(const DvColumn *column)
{
    if (!column->is_chosen && column->use == DV_USE_NONE && column->odd_cell)
        return g_strdup_printf(_("The column “%s” is left out, since “%s” is no number."), column->name,
                               column->odd_cell);
    if (!column->is_chosen && column->use == DV_USE_FEATURE && column->hint == DV_HINT_LABEL)
        return g_strdup_printf(_("The column “%s” is taken for a feature, though it could hold the labels."),
                               column->name);
    if (column->is_chosen || column->use == DV_USE_LABEL || column->hint != DV_HINT_COUNTER)
        return NULL;
    return g_strdup_printf(
        column->use == DV_USE_FEATURE
            ? _("The column “%s” is taken for a feature, though it seems only to number the rows.")
            : _("The column “%s” is left out, since it seems only to number the rows."),
        column->name);
}

DvFeatures *dv_columns_to_features(const GArray *columns, GError **error)
{
    g_autoptr(DvFeatures) features = dv_features_new(false);
    features->label = g_strdup("");
    for (guint i = 0; i < columns->len; i++) {
        const DvColumn *column = &g_array_index(columns, DvColumn, i);
        if (column->use == DV_USE_FEATURE &&
            !dv_features_add(features,
                             (DvFeature){column->name, column->type, column->may, column->low, column->high,
                                         0, column->group},
                             error))
            return NULL;
        if (column->use == DV_USE_LABEL) {
            g_free(features->label);
            features->label = g_strdup(column->name);
        }
    }
    if (features->count > 0)
        return g_steal_pointer(&features);
    return dv_refuse_null(error, _("No column is in use as a feature. Choose those that the models take."));
}
