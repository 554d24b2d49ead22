#include "assistant/columns.h"

#include "base/text.h"
#include "io/sheet.h"

#include <math.h>

const char *const dv_use_names[] = {"feature", "label", "none", NULL};

/* ---- Edits ---- */

static bool apply(DvColumn *column, const char *key, const char *value, GError **error)
{
    static const char *const keys[] = {"use", "type", "may", "min", "max", NULL};
    const char *const *const choices[] = {dv_use_names, dv_feature_type_names, dv_may_names};
    const int which = dv_text_index(keys, key);
    if (which < 0)
        return dv_refuse(error, _("A rule has no “%s”. Choose from: use, type, may, min, max."), key);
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
    return true;
}

bool dv_edits_add(cJSON *edits, const char *name, const char *key, const char *value, GError **error)
{
    return apply(&(DvColumn){0}, key, value, error) &&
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

/* ---- The cells ---- */

typedef struct {
    int numbers, others;
    bool has_fraction, has_negative, has_large;
} Tally;

static bool count_cells(DvSheet *sheet, Tally *tallies, GError **error)
{
    g_auto(DvRow) row = {0};
    while (dv_sheet_next(sheet, &row, error)) {
        for (int i = 0; i < sheet->width; i++) {
            double number = 0;
            const bool is_number = dv_cell_to_number(row.fields[i], sheet->decimal, &number);
            tallies[i].numbers += is_number;
            tallies[i].others += !is_number && *row.fields[i];
            tallies[i].has_fraction |= is_number && number != floor(number);
            tallies[i].has_negative |= is_number && number < 0;
            tallies[i].has_large |= is_number && number > 1;
        }
    }
    return !row.fields;
}

/* A column of numbers with a few bad cells is still a feature, so that those get an error with their line. */
static DvColumn suggest(const char *name, Tally tally, bool is_label)
{
    static const char *const counters[] = {"id", "index", "unnamed: 0", NULL};
    g_autofree char *key = dv_text_fold(name);
    const bool is_feature = tally.numbers > tally.others && dv_text_index(counters, key) < 0;
    const DvFeatureType type = tally.has_fraction                      ? DV_FEATURE_REAL
                               : tally.has_negative || tally.has_large ? DV_FEATURE_INTEGER
                                                                       : DV_FEATURE_BINARY;
    return (DvColumn){g_strdup(name),
                      is_label     ? DV_USE_LABEL
                      : is_feature ? DV_USE_FEATURE
                                   : DV_USE_NONE,
                      type,
                      DV_MAY_CHANGE,
                      tally.has_negative ? -INFINITY : 0,
                      INFINITY};
}

static void column_clear(gpointer column)
{
    g_free(((DvColumn *)column)->name);
}

GArray *dv_columns_survey(const char *path, const cJSON *edits, const char **stray, GError **error)
{
    g_autoptr(DvSheet) sheet = dv_sheet_open(path, NULL, error);
    g_autofree Tally *tallies = sheet ? g_new0(Tally, sheet->width) : NULL;
    if (!sheet || !count_cells(sheet, tallies, error))
        return NULL;

    GArray *columns = g_array_new(false, false, sizeof(DvColumn));
    g_array_set_clear_func(columns, column_clear);
    const int labels = dv_sheet_find_labels(sheet, NULL, NULL);
    for (int i = 0; i < sheet->width; i++) {
        if (*sheet->heading.fields[i]) {
            const DvColumn column = suggest(sheet->heading.fields[i], tallies[i], i == labels);
            g_array_append_val(columns, column);
        }
    }
    *stray = NULL;
    for (const cJSON *edit = edits->child; edit; edit = edit->next)
        if (!apply_edit(columns, edit->child->valuestring, edit->child->next->valuestring,
                        edit->child->next->next->valuestring))
            *stray = edit->child->valuestring;
    return columns;
}

DvFeatures *dv_columns_to_features(const GArray *columns, GError **error)
{
    g_autoptr(DvFeatures) features = dv_features_new(false);
    features->label = g_strdup("");
    for (guint i = 0; i < columns->len; i++) {
        const DvColumn *column = &g_array_index(columns, DvColumn, i);
        if (column->use == DV_USE_FEATURE &&
            !dv_features_add(
                features, (DvFeature){column->name, column->type, column->may, column->low, column->high, 0},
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
