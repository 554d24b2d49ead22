/* Seeds that are arrays of pixels: all in one file, or in a .npy file each. */
#include <math.h>

#include "base/limits.h"
#include "base/text.h"
#include "io/pixel-table.h"
#include "seeds/kinds.h"

/* Floats that stay below this are shares of white. As grey levels they would all be black. */
#define LARGEST_SHARE 1.5
/* The share of white by which floats may leave their range, as sharp resizing makes them. */
#define OVERSHOOT 0.1

/* ---- Axes ---- */

static bool has_sizes(const DvArray *array, int a, int b, int c)
{
    return array->sizes[1] == a && array->sizes[2] == b && array->sizes[3] == c;
}

/* Gives an array of N × H × W × C, N × C × H × W or N × size the first of those orders. */
static bool arrange_many(DvArray *array, DvShape shape)
{
    const DvArray was = *array;
    if (has_sizes(&was, shape.height, shape.width, shape.channels))
        return true;
    const bool planes =
        was.rank == DV_ARRAY_RANK && has_sizes(&was, shape.channels, shape.height, shape.width);
    if (!planes && !(shape.channels == 1 && has_sizes(&was, dv_shape_size(shape), 1, 1)))
        return false;
    memcpy(array->sizes + 1, (const int[]){shape.height, shape.width, shape.channels}, 3 * sizeof(int));
    array->strides[1] = planes ? was.strides[2] : was.strides[1] * shape.width;
    array->strides[2] = planes ? was.strides[3] : was.strides[1];
    array->strides[3] = was.strides[1];
    return true;
}

bool dv_seeds_arrange(DvArray *array, DvShape shape)
{
    DvArray lone = *array;
    lone.rank++;
    lone.sizes[0] = 1;
    memcpy(lone.sizes + 1, array->sizes, 3 * sizeof *lone.sizes);
    memcpy(lone.strides + 1, array->strides, 3 * sizeof *lone.strides);
    if (arrange_many(array, shape))
        return true;
    if (lone.rank > DV_ARRAY_RANK || !arrange_many(&lone, shape))
        return false;
    *array = lone;
    return true;
}

static bool check_shape(DvArray *array, DvShape want, const char *path, GError **error)
{
    return dv_seeds_arrange(array, want) ||
           dv_refuse(error,
                     _("%s: The images are %d×%d×%d, and the models take %d×%d×%d. Use images of that size."),
                     path, array->sizes[2], array->sizes[1], array->sizes[3], want.width, want.height,
                     want.channels);
}

/* ---- Values ---- */

/* Of all the floats among some seeds. */
typedef struct {
    double lowest, highest;
    const char *lowest_in;
} Range;

static bool refuse_value(const char *path, double value, GError **error)
{
    return dv_refuse(
        error, _("%s: The array holds %g. Save the pixels before any preprocessing, in 0..255 or 0..1."),
        path, value);
}

static bool widen(Range *range, const DvArray *array, const DvBlob *blob, const char *path, GError **error)
{
    const DvNumberType type = array->type;
    const bool is_float = type.kind == DV_NUMBER_FLOAT;
    const double slack = is_float ? 255 * OVERSHOOT : 0;
    const gsize chunk = 1 << 20;
    for (gsize at = array->start;
         (type.size > 1 || type.kind != DV_NUMBER_UNSIGNED) && at < dv_blob_get_size(blob); at += chunk) {
        g_autoptr(GBytes) bytes = dv_blob_read(blob, at, chunk, error);
        if (!bytes)
            return false;
        gsize size = 0;
        const guint8 *data = g_bytes_get_data(bytes, &size);
        for (gsize i = 0; i < size; i += type.size) {
            const double value = dv_number_read(type, data + i);
            if (!(value >= -slack && value <= 255 + slack))
                return refuse_value(path, value, error);
            if (is_float && value < range->lowest)
                *range = (Range){value, range->highest, path};
            if (is_float && value > range->highest)
                range->highest = value;
        }
    }
    return true;
}

/* Values far below black have been preprocessed already. Standardised ones reach only a few units, so the
 * overshoot that is allowed goes by the brightest value. */
static bool find_scale(DvSeeds *seeds, Range range, GError **error)
{
    seeds->scale = range.highest <= (seeds->source.released_count ? 1 : LARGEST_SHARE) ? 255 : 1;
    if (range.lowest < -OVERSHOOT * range.highest ||
        (seeds->scale == 1 && range.highest < 128 && range.lowest < -1e-3))
        return refuse_value(range.lowest_in, range.lowest, error);
    if (range.lowest * seeds->scale < -0.5 || range.highest * seeds->scale > 255.5) {
        g_autofree char *name = g_filename_display_name(seeds->source.path);
        dv_warn(_("%s: The values run from %g to %g. They were cut off at 0 for black and %d for white."),
                name, range.lowest, range.highest, seeds->scale == 1 ? 255 : 1);
    }
    return true;
}

static bool read_pixels(const DvSeeds *seeds, const DvArray *array, const DvBlob *blob, int index,
                        float *values, GError **error)
{
    if (!dv_array_read(array, blob, index, values, error))
        return false;
    const bool is_truth = array->is_boolean && !seeds->source.released_count;
    for (int i = 0; (is_truth || array->type.kind == DV_NUMBER_FLOAT) && i < dv_shape_size(seeds->shape);
         i++) {
        const float level = rintf(values[i] * (is_truth ? 255 : seeds->scale));
        values[i] = level > 0 ? MIN(level, 255) : 0;
    }
    return true;
}

/* ---- One file ---- */

bool dv_seeds_take_array(DvSeeds *seeds, GError **error)
{
    Range range = {0};
    if (!check_shape(&seeds->array, seeds->shape, seeds->source.path, error))
        return false;
    seeds->count = seeds->array.sizes[0];
    return widen(&range, &seeds->array, seeds->blob, seeds->source.path, error) &&
           find_scale(seeds, range, error);
}

bool dv_seeds_open_array(DvSeeds *seeds, GBytes *head, GError **error)
{
    const char *path = seeds->source.path;
    const DvArray *array = &seeds->array;
    if (!dv_array_parse(head, dv_blob_get_size(seeds->blob), path, &seeds->array, error) || array->rank == 0)
        return false;
    if (array->rank == 1)
        return dv_refuse(error, _("%s: This file holds labels. Name the file of images instead."), path);
    if (array->is_cifar) {
        seeds->own_labels = seeds->blob;
        seeds->own_label_array = (DvArray){
            array->type, 1, {array->sizes[0], 1, 1, 1}, array->start - 1, .strides = {array->strides[0]}};
    }
    return dv_seeds_take_array(seeds, error);
}

bool dv_seeds_open_pixel_table(DvSeeds *seeds, GBytes *head, GError **error)
{
    const DvSource *source = &seeds->source;
    DvPixelTable table;
    if (!dv_seeds_is_table(source->path) ||
        !dv_pixel_table_load(source->path, seeds->shape, source->labels ? NULL : source->label_column, &table,
                             error))
        return false;
    dv_blob_free(seeds->blob);
    seeds->blob = table.blob;
    seeds->array = table.array;
    seeds->rows = table.rows;
    return dv_seeds_take_array(seeds, error);
}

bool dv_seeds_read_array(const DvSeeds *seeds, int index, float *values, const char **remark, GError **error)
{
    return read_pixels(seeds, &seeds->array, seeds->blob, index, values, error);
}

/* ---- A file for each seed ---- */

static bool is_array_file(const char *path)
{
    return dv_text_has_ending(path, (const char *const[]){"npy", NULL}) &&
           !g_str_has_suffix(path, "/labels.npy");
}

static DvBlob *open_image(const char *path, DvShape shape, DvArray *array, GError **error)
{
    g_autoptr(DvBlob) blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
    g_autoptr(GBytes) head = blob ? dv_blob_read(blob, 0, DV_ARRAY_HEAD, error) : NULL;
    if (!head || !dv_array_parse(head, dv_blob_get_size(blob), path, array, error))
        return NULL;
    if (array->rank == 0)
        return dv_refuse_null(
            error, _("%s: The .npy header is cut short or damaged. Save or copy the file again."), path);
    if (!dv_seeds_arrange(array, shape)) {
        g_autofree char *sizes = dv_array_describe(array);
        return dv_refuse_null(error,
                              _("%s: The array is %s, and the models take images of %d×%d×%d. Use those."),
                              path, sizes, shape.height, shape.width, shape.channels);
    }
    if (array->sizes[0] > 1)
        return dv_refuse_null(error,
                              _("%s: The array holds several images, and a file in a folder must hold one. "
                                "Name this file instead."),
                              path);
    return g_steal_pointer(&blob);
}

/* The scale is the whole folder's, or a dark image would be taken for shares of white. */
bool dv_seeds_open_array_folder(DvSeeds *seeds, GBytes *head, GError **error)
{
    Range range = {0};
    guint place = 0;
    if (!dv_seeds_list_source(seeds, is_array_file, error))
        return false;
    if (seeds->source.labels &&
        g_ptr_array_find_with_equal_func(seeds->files, seeds->source.labels, g_str_equal, &place))
        g_ptr_array_remove_index(seeds->files, place);
    for (guint i = 0; i < seeds->files->len; i++) {
        DvArray array;
        g_autoptr(DvBlob) blob = open_image(seeds->files->pdata[i], seeds->shape, &array, error);
        if (!blob || !widen(&range, &array, blob, seeds->files->pdata[i], error))
            return false;
    }
    seeds->count = (int)seeds->files->len;
    return seeds->count > 0 && find_scale(seeds, range, error);
}

bool dv_seeds_read_array_file(const DvSeeds *seeds, int index, float *values, const char **remark,
                              GError **error)
{
    DvArray array;
    g_autoptr(DvBlob) blob = open_image(seeds->files->pdata[index], seeds->shape, &array, error);
    return blob && read_pixels(seeds, &array, blob, 0, values, error);
}
