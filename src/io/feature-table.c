#include "io/feature-table.h"

#include "io/csv.h"
#include "io/sheet.h"
#include <math.h>

static void row_free(gpointer data)
{
    DvFeatureRow *row = data;
    dv_vector_unref(row->vector);
    g_free(row->label);
    g_free(row);
}

/* Sets each feature's column, from 1. */
static bool find_columns(const DvSheet *sheet, const DvFeatures *features, int *columns, GError **error)
{
    int found = 0;
    for (int column = 0; column < sheet->width; column++) {
        const int index = dv_features_find(features, sheet->heading.fields[column]);
        if (index >= 0 && columns[index] > 0)
            return dv_refuse(error, _("Two columns are called “%s”. Remove one."), features->all[index].name);
        if (index >= 0)
            columns[index] = column + 1;
        found += index >= 0;
    }
    for (int i = 0; i < features->count; i++) {
        if (columns[i] == 0 && found + 1 == features->count)
            return dv_refuse(error, _("The column “%s” is missing. Add it."), features->all[i].name);
        if (columns[i] == 0)
            return dv_refuse(error, _("The column “%s” is missing, and %d more. Add them."),
                             features->all[i].name, features->count - found - 1);
    }
    return true;
}

static bool read_cell(const DvSheet *sheet, const DvFeature *feature, const char *cell, double *value,
                      GError **error)
{
    if (!*cell)
        return dv_refuse(error, _("“%s” is empty. Give it a value, or remove the row."), feature->name);
    if (!dv_cell_to_number(cell, sheet->decimal, value))
        return dv_refuse(error, _("“%s” is “%.40s”, which is no number here. Correct it."), feature->name,
                         cell);
    return dv_feature_can_hold(feature, *value) ||
           dv_refuse(error,
                     feature->type == DV_FEATURE_BINARY ? _("“%s” is “%.40s”. Give 0 or 1, or FALSE or TRUE.")
                     : fabs(*value) > G_MAXFLOAT
                         ? _("“%s” is “%.40s”. Give a number that a 32-bit float can hold.")
                         : _("“%s” is “%.40s”. Give a whole number."),
                     feature->name, cell);
}

static DvVector *read_row(const DvSheet *sheet, const DvFeatures *features, const int *columns,
                          const DvRow *row, GError **error)
{
    g_autoptr(GArray) entries = dv_vector_begin(NULL);
    for (DvEntry entry = {0}; entry.index < features->count; entry.index++) {
        if (!read_cell(sheet, &features->all[entry.index], row->fields[columns[entry.index] - 1],
                       &entry.value, error)) {
            dv_table_name_line(error, sheet->path, row->line);
            return NULL;
        }
        if (entry.value != 0)
            g_array_append_val(entries, entry);
    }
    g_autoptr(DvVector) vector = dv_vector_new(entries, NULL);
    for (guint i = 0; i < features->groups->len; i++) {
        const DvFeatureGroup *group = &g_array_index(features->groups, DvFeatureGroup, i);
        if (dv_vector_count_on(vector, group) > 1) {
            dv_set_input_error(
                error,
                _("Several columns of the one-hot group “%s” are on. Correct the row, or undo the group."),
                group->name);
            dv_table_name_line(error, sheet->path, row->line);
            return NULL;
        }
    }
    return g_steal_pointer(&vector);
}

static char *dup_label(const DvSheet *sheet, const char *cell)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double number = 0;
    return g_strdup(strpbrk(cell, ".,' \xe2") && dv_cell_to_number(cell, sheet->decimal, &number)
                        ? g_ascii_formatd(text, sizeof text, "%.15g", number)
                        : cell);
}

GPtrArray *dv_feature_table_load(const char *path, const DvFeatures *features, GError **error)
{
    g_autoptr(DvSheet) sheet = dv_sheet_open(path, features, error);
    g_autofree int *columns = g_new0(int, features->count);
    if (!sheet || (!find_columns(sheet, features, columns, error) &&
                   !dv_table_name_line(error, path, sheet->heading.line)))
        return NULL;

    const int labels = dv_sheet_find_labels(sheet, features->label, features);
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func(row_free);
    g_auto(DvRow) row = {0};
    while (dv_sheet_next(sheet, &row, error)) {
        DvFeatureRow sample = {read_row(sheet, features, columns, &row, error), path, row.line, NULL};
        if (!sample.vector)
            return NULL;
        sample.label = labels >= 0 ? dup_label(sheet, row.fields[labels]) : NULL;
        g_ptr_array_add(samples, g_memdup2(&sample, sizeof sample));
    }
    if (!row.fields && samples->len == 0)
        return dv_refuse_null(error, _("%s: There is no row under the heading. Add one."), path);
    return row.fields ? NULL : g_steal_pointer(&samples);
}

void dv_feature_table_add_heading(GString *csv, const DvFeatures *features)
{
    for (int i = 0; i < features->count; i++)
        dv_csv_add_text(csv, features->all[i].name);
}

void dv_feature_table_add_row(GString *csv, const DvFeatures *features, const DvVector *vector)
{
    for (int i = 0; i < features->count; i++)
        dv_csv_add_exact(csv, dv_vector_get(vector, i));
}
