#include "io/array-rows.h"

#include "base/limits.h"
#include "base/text.h"

bool dv_array_rows_has_name(const char *path)
{
    return dv_text_has_ending(path, (const char *const[]){"npy", NULL});
}

static DvBlob *open_array(const char *path, DvArray *array, GError **error)
{
    g_autoptr(DvBlob) blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
    g_autoptr(GBytes) head = blob ? dv_blob_read(blob, 0, DV_ARRAY_HEAD, error) : NULL;
    if (!head || !dv_array_parse(head, dv_blob_get_size(blob), path, array, error))
        return NULL;
    return array->rank > 0
               ? g_steal_pointer(&blob)
               : dv_refuse_null(
                     error, _("%s: The .npy header is cut short or damaged. Save or copy the file again."),
                     path);
}

static DvShape measure(const DvArray *array)
{
    const int *sizes = array->sizes;
    if (MIN(MIN(sizes[1], sizes[2]), sizes[3]) > 1 || dv_array_count_values(array) > DV_MAX_COLUMNS)
        return (DvShape){0};
    const int width = sizes[3] > 1 ? sizes[3] : sizes[2] > 1 ? sizes[2] : sizes[1];
    return (DvShape){(int)dv_array_count_values(array) / MAX(width, 1), width, 1};
}

DvShape dv_array_rows_measure(const char *path)
{
    DvArray array;
    g_autoptr(DvBlob) blob = open_array(path, &array, NULL);
    return blob ? measure(&array) : (DvShape){0};
}

char *dv_array_rows_name_feature(DvShape entry, int index)
{
    return entry.height > 1 ? g_strdup_printf("x%d_%d", index / entry.width, index % entry.width)
                            : g_strdup_printf("x%d", index);
}

static DvVector *make_vector(const DvFeatures *features, const float *values, GError **error)
{
    g_autoptr(GArray) entries = dv_vector_begin(NULL);
    for (int i = 0; i < features->count; i++) {
        if (!isfinite(values[i]) || !dv_feature_can_hold(&features->all[i], values[i]))
            return dv_refuse_null(error, _("The feature “%s” cannot be %g. Correct the value."),
                                  features->all[i].name, values[i]);
        g_array_append_vals(entries, &(DvEntry){i, values[i]}, 1);
    }
    g_autoptr(DvVector) vector = dv_vector_new(entries, NULL);
    for (guint i = 0; i < features->groups->len; i++) {
        const DvFeatureGroup *group = &g_array_index(features->groups, DvFeatureGroup, i);
        if (dv_vector_count_on(vector, group) > 1)
            return dv_refuse_null(
                error,
                _("Several columns of the one-hot group “%s” are on. Correct the row, or undo the group."),
                group->name);
    }
    return g_steal_pointer(&vector);
}

bool dv_array_rows_load(const char *path, const DvFeatures *features, GPtrArray *vectors, GError **error)
{
    DvArray array;
    g_autoptr(DvBlob) blob = open_array(path, &array, error);
    if (!blob)
        return false;
    const DvShape entry = measure(&array);
    const char *last = features->all[features->count - 1].name;
    g_autofree char *expected = dv_array_rows_name_feature(entry, features->count - 1);
    g_autofree char *sizes = dv_array_describe(&array);
    if (dv_shape_size(entry) != features->count || (entry.height > 1 && !g_str_equal(expected, last)))
        return dv_refuse(error,
                         _("%s: The array is %s, and the suite has %d features, up to “%s”. Save one entry "
                           "for each seed, with its axes in the models' order."),
                         path, sizes, features->count, last);
    if (!dv_check_memory((double)array.sizes[0] * (double)(features->count + 4) * sizeof(DvEntry), error))
        return dv_error_name_file(error, path);

    g_autofree float *values = g_new(float, features->count);
    for (int i = 0; i < array.sizes[0]; i++) {
        if (!dv_array_read(&array, blob, i, values, error))
            return false;
        DvVector *vector = make_vector(features, values, error);
        if (!vector)
            return dv_refuse_at(error, "%s[%d]: ", path, i);
        g_ptr_array_add(vectors, vector);
    }
    return true;
}
