/* Finds the labels of some seeds, and hands them to the reader of their kind. */
#include <math.h>

#include "base/limits.h"
#include "io/table.h"
#include "seeds/labels-private.h"

#define LABELS_ARRAY "labels.npy"

void dv_seeds_begin_labels(DvSeeds *seeds, DvLabelReading *reading, const char *path)
{
    seeds->labels = g_new(double, seeds->count);
    for (int i = 0; i < seeds->count; i++)
        seeds->labels[i] = NAN;
    seeds->class_names = g_steal_pointer(&reading->names);
    seeds->label_choices.has_orders |= reading->has_orders;
    if (reading->doubt)
        dv_warn("%s: %s", path, reading->doubt);
}

static const DvFeatureRow *get_row(const DvSeeds *seeds, int index)
{
    return seeds->rows->pdata[index];
}

/* A table's own column. One that merely has a usual name, and holds no label at all, is some other column. */
static bool read_column(DvSeeds *seeds, const DvClasses *classes, GError **error)
{
    const char *given = seeds->source.label_column;
    g_autoptr(GPtrArray) texts = g_ptr_array_sized_new(seeds->count);
    for (int i = 0; i < seeds->count; i++) {
        if (given && !get_row(seeds, i)->label)
            return dv_refuse(error,
                             _("%s: No column is called “%s”, other than an input. Correct --label-column."),
                             get_row(seeds, i)->path, given);
        g_ptr_array_add(texts, get_row(seeds, i)->label);
    }
    g_auto(DvLabelReading) reading = dv_label_reading_make(classes, texts, (DvLabelStyle){.decimal = '.'});
    const DvFeatureRow *bad = reading.n_unknown > 0 ? get_row(seeds, reading.first_unknown) : NULL;
    g_autoptr(GError) why = NULL;
    if (bad) {
        dv_classes_refuse(classes, bad->label, &why);
        dv_table_name_line(&why, bad->path, bad->line);
    }
    if (bad && (reading.n_known > 0 || given || (seeds->features && seeds->features->label)))
        return dv_refuse(error, "%s", why->message);
    if (bad)
        dv_warn(_("The seeds have no labels. %s"), why->message);
    if (reading.n_known > 0) {
        dv_seeds_begin_labels(seeds, &reading, seeds->source.path);
        memcpy(seeds->labels, reading.answers, seeds->count * sizeof(double));
    }
    return true;
}

static bool refuse_column(const DvSeeds *seeds, GError **error)
{
    return dv_refuse(
        error, _("%s: The labels are in no table, so there is no column “%s”. Leave out --label-column."),
        seeds->source.labels ? seeds->source.labels : seeds->source.path, seeds->source.label_column);
}

static bool read_file(DvSeeds *seeds, const DvClasses *classes, const char *path, GError **error)
{
    g_autoptr(DvBlob) blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
    g_autoptr(GBytes) head = blob ? dv_blob_read(blob, 0, DV_ARRAY_HEAD, error) : NULL;
    DvArray array;
    if (!head || !dv_array_parse(head, dv_blob_get_size(blob), path, &array, error))
        return false;
    if (array.rank == 0)
        return dv_seeds_read_label_table(seeds, classes, path, error);
    return seeds->source.label_column ? refuse_column(seeds, error)
                                      : dv_seeds_read_label_array(seeds, classes, &array, blob, path, error);
}

/* The source's own file of labels, or one that lies among the seeds; or NULL. */
static char *find_file(const DvSeeds *seeds)
{
    if (seeds->source.labels)
        return g_strdup(seeds->source.labels);
    g_autofree char *table = g_build_filename(seeds->source.path, DV_LABELS_FILE, NULL);
    g_autofree char *array = g_build_filename(seeds->source.path, LABELS_ARRAY, NULL);
    const bool are_arrays = seeds->files && g_str_has_suffix(seeds->files->pdata[0], ".npy");
    return g_file_test(table, G_FILE_TEST_EXISTS)                 ? g_steal_pointer(&table)
           : are_arrays && g_file_test(array, G_FILE_TEST_EXISTS) ? g_steal_pointer(&array)
                                                                  : NULL;
}

static bool read_any(DvSeeds *seeds, const DvSeedRules *rules, GError **error)
{
    g_auto(DvClasses) classes = dv_classes_make(rules);
    g_autofree char *positives = rules->regress ? NULL : dv_seeds_find_positives(seeds);
    g_autofree char *file = find_file(seeds);
    if (positives)
        return dv_seeds_read_positives(seeds, &classes, positives, error);
    if (file)
        return read_file(seeds, &classes, file, error);
    if (seeds->rows)
        return read_column(seeds, &classes, error);
    if (seeds->own_labels && !(rules->regress && seeds->array.is_cifar))
        return dv_seeds_read_label_array(seeds, &classes, &seeds->own_label_array, seeds->own_labels,
                                         seeds->source.path, error);
    if (seeds->source.label_column)
        return refuse_column(seeds, error);
    return rules->regress || dv_seeds_read_label_folders(seeds, &classes, error);
}

bool dv_seeds_read_labels(DvSeeds *seeds, const DvSeedRules *rules, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    dv_seeds_clear_labels(seeds);
    seeds->regress = rules->regress;
    if (read_any(seeds, rules, &refusal))
        return true;
    g_clear_pointer(&seeds->labels, g_free);

    /* What the first release stored goes on opening, even if it took labels that are refused today. */
    if (seeds->source.released_count != 0) {
        dv_warn(_("The seeds have no labels. %s"), refusal->message);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

void dv_seeds_clear_labels(DvSeeds *seeds)
{
    g_clear_pointer(&seeds->labels, g_free);
    g_clear_pointer(&seeds->label_choices.columns, g_strfreev);
    g_clear_pointer(&seeds->class_names, g_strfreev);
}

const DvLabelChoices *dv_seeds_get_label_choices(const DvSeeds *seeds)
{
    return &seeds->label_choices;
}

GStrv dv_seeds_dup_class_names(const DvSeeds *seeds)
{
    return g_strdupv(seeds->class_names);
}

bool dv_seeds_labels_are_as_released(const DvSeeds *seeds)
{
    return seeds->labels_are_as_released;
}
