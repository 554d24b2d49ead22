/* Labels in a table of their own. */
#include <math.h>

#include "seeds/label-columns.h"
#include "seeds/label-rows.h"
#include "seeds/labels-private.h"

static bool refuse_column(const DvLabelSheet *sheet, const char *name, GError **error)
{
    g_auto(GStrv) columns = dv_label_table_list_columns(sheet, -1);
    g_autofree char *list = columns ? dv_text_join((const char *const *)columns)
                                    : dv_label_sheet_name_column(sheet, sheet->width - 1);
    return dv_refuse(error, _("%s: No column is called “%s”. Choose one of these for the labels: %s."),
                     sheet->path, name, list);
}

static bool any_is_paired(const int *paired, int count)
{
    for (int row = 0; row < count; row++)
        if (paired[row] != DV_NAME_UNKNOWN)
            return true;
    return false;
}

static bool refuse_names(const DvLabelSheet *sheet, int key, const DvSeeds *seeds, GError **error)
{
    const char *first = dv_label_sheet_get(sheet, 0, key);
    if (!seeds->files)
        return dv_refuse(error, _("%s: No row's id, such as “%s”, is in %s. Use files that belong together."),
                         sheet->path, first, seeds->source.path);
    g_autofree char *file = g_filename_display_name(dv_seeds_get_inner_path(seeds, 0));
    return dv_refuse(
        error,
        _("%s: No row names an image in %s. The first row has “%s”, and the first image is “%s”. "
          "Give a file's name and its label in each row."),
        sheet->path, seeds->source.path, first, file);
}

static bool hand_out(const DvLabelTable *table, const double *answers, DvSeeds *seeds, GError **error)
{
    const DvLabelSheet *sheet = table->sheet;
    for (int row = 0; row < sheet->count; row++) {
        const int index = table->paired[row];
        if (index == DV_NAME_UNKNOWN || isnan(answers[row]))
            continue;
        if (index == DV_NAME_AMBIGUOUS)
            return dv_refuse(
                error,
                _("%s, line %d: Several images are called “%s”. Give the sub-folder and the ending too."),
                sheet->path, dv_label_sheet_get_line(sheet, row), dv_label_sheet_get(sheet, row, table->key));
        if (!isnan(seeds->labels[index]) && seeds->labels[index] != answers[row])
            return dv_refuse(
                error, _("%s, line %d: “%s” has had another label above. Remove one of the two."),
                sheet->path, dv_label_sheet_get_line(sheet, row), dv_label_sheet_get(sheet, row, table->key));
        seeds->labels[index] = answers[row];
    }
    return true;
}

bool dv_seeds_read_label_table(DvSeeds *seeds, const DvClasses *classes, const char *path, GError **error)
{
    const char *given = seeds->source.label_column;
    g_autoptr(DvNameIndex) files = dv_seeds_index_files(seeds);
    g_auto(DvLabelSheet) sheet = {0};
    if (!dv_label_sheet_load(&sheet, path, (DvHeadingClues){classes, files, seeds->count, given}, error))
        return false;
    if (sheet.count == 0)
        return dv_refuse(error, _("%s: There is no row under the heading. Add one."), path);
    int column = given ? dv_label_sheet_find_column(&sheet, given) : -1;
    const int key = dv_label_rows_find_key(&sheet, seeds, files, column);
    seeds->label_choices.columns = dv_label_table_list_columns(&sheet, key);
    if (given && column < 0)
        return refuse_column(&sheet, given, error);

    g_autofree int *paired = dv_label_rows_pair(&sheet, key, seeds, files, error);
    if (!paired)
        return false;
    if (!any_is_paired(paired, sheet.count))
        return refuse_names(&sheet, key, seeds, error);

    const DvLabelTable table = {&sheet, classes, &seeds->source, key, paired};
    g_auto(DvLabelReading) reading = {0};
    if (!dv_label_table_read(&table, &column, &reading, error))
        return false;
    dv_seeds_begin_labels(seeds, &reading, path);
    if (!hand_out(&table, reading.answers, seeds, error))
        return false;
    dv_label_rows_tell_of_rival(&table, column, seeds, files);
    dv_label_rows_tell_of_strays(&sheet, key, column, paired, seeds);
    return true;
}

bool dv_seeds_read_positives(DvSeeds *seeds, const DvClasses *classes, const char *path, GError **error)
{
    g_autoptr(DvNameIndex) files = dv_seeds_index_files(seeds);
    g_auto(DvLabelSheet) sheet = {0};
    if (!dv_label_sheet_load(&sheet, path, (DvHeadingClues){classes, files, .n_seeds = seeds->count}, error))
        return false;
    g_autoptr(GPtrArray) names = dv_label_sheet_list(&sheet, 0);
    g_autofree int *paired = dv_file_index_find_all(files, seeds, names);
    seeds->labels = g_new0(double, seeds->count);
    for (int row = 0; row < sheet.count; row++)
        if (paired[row] >= 0)
            seeds->labels[paired[row]] = 1;
    dv_label_rows_tell_of_strays(&sheet, 0, 0, paired, seeds);
    return true;
}
