/* Labels in an array: a number for each seed, or a row whose largest value marks its class. */
#include <math.h>

#include "seeds/file-index.h"
#include "seeds/labels-private.h"

static bool check_shape(const DvArray *array, const DvSeedRules *rules, const char *path, GError **error)
{
    const gsize width = dv_array_count_values(array);
    if (width == 1 || (array->rank == 2 && !rules->regress && width == (gsize)rules->n_classes))
        return true;
    if (array->rank > 2)
        return dv_refuse(error, _("%s: This file holds images. Name the file of labels instead."), path);
    return dv_refuse(
        error,
        _("%s: Each row has %d values, which is neither one label nor one for each class. Name the "
          "file of labels for these models."),
        path, array->sizes[1]);
}

/* A row of zeros marks no class. Whole numbers beyond 1 are no marks, but ids and labels side by side. */
static bool read_marks(const float *row, int width, double *label)
{
    int largest = 0;
    int ties = 0;
    bool is_whole = true;
    for (int c = 0; c < width; c++) {
        if (!isfinite(row[c]))
            return false;
        ties = row[c] > row[largest] ? 1 : ties + (row[c] == row[largest]);
        largest = row[c] > row[largest] ? c : largest;
        is_whole &= row[c] == floorf(row[c]);
    }
    const bool is_empty = ties == width && row[0] == 0;
    *label = is_empty ? NAN : (double)largest;
    return is_empty || (ties == 1 && !(is_whole && row[largest] > 1));
}

static double *read_numbers(const DvArray *array, const DvBlob *blob, const char *path, GError **error)
{
    const int width = (int)dv_array_count_values(array);
    g_autofree float *row = g_new(float, width);
    g_autofree double *numbers = g_new0(double, array->sizes[0]);
    for (int i = 0; i < array->sizes[0]; i++) {
        if (!dv_array_read(array, blob, i, row, error))
            return NULL;
        numbers[i] = row[0];
        if (width > 1 && !read_marks(row, width, &numbers[i]))
            return dv_refuse_null(
                error, _("%s: Row %d does not mark one class. Save one label for each seed."), path, i);
    }
    return g_steal_pointer(&numbers);
}

static DvLabelReading read_classes(const DvClasses *classes, const double *numbers, int count)
{
    g_autoptr(GStringChunk) chunk = g_string_chunk_new(1 << 10);
    g_autoptr(GPtrArray) texts = g_ptr_array_sized_new(count);
    for (int i = 0; i < count; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(text, sizeof text, "%.9g", numbers[i]);
        g_ptr_array_add(texts, isnan(numbers[i]) ? NULL : g_string_chunk_insert_const(chunk, text));
    }
    return dv_label_reading_make(classes, texts, (DvLabelStyle){DV_LABELS_IN_ARRAY, .decimal = '.'});
}

bool dv_seeds_read_label_array(DvSeeds *seeds, const DvClasses *classes, const DvArray *array,
                               const DvBlob *blob, const char *path, GError **error)
{
    const DvSeedRules *rules = classes->rules;
    if (!check_shape(array, rules, path, error))
        return false;
    g_autofree int *paired =
        dv_seeds_pair_with_list(seeds, path, array->sizes[0], DV_LABEL_ORDER_ALPHABETICAL, error);
    g_autofree double *numbers = paired ? read_numbers(array, blob, path, error) : NULL;
    if (!numbers)
        return false;

    const bool is_settled = rules->regress || dv_array_count_values(array) > 1;
    g_auto(DvLabelReading) reading =
        is_settled ? (DvLabelReading){0} : read_classes(classes, numbers, seeds->count);
    if (reading.n_unknown > 0)
        return dv_refuse(error,
                         _("%s: Label %d is %g, and the last class is %d. Use labels for these models."),
                         path, reading.first_unknown, numbers[reading.first_unknown], rules->n_classes - 1);
    dv_seeds_begin_labels(seeds, &reading, path);
    seeds->labels_are_as_released = true;
    for (int i = 0; i < seeds->count; i++) {
        const double label = is_settled ? numbers[i] : reading.answers[i];
        seeds->labels[paired[i]] = isinf(label) ? NAN : label;
        seeds->labels_are_as_released &=
            paired[i] == i && (isnan(label) ? is_settled == rules->regress : label == numbers[i]);
    }
    return true;
}
