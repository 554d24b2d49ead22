#include <math.h>

#include "base/limits.h"
#include "base/shared.h"
#include "base/text.h"
#include "io/image.h"
#include "seeds/seeds-private.h"

#define DEEPEST_FOLDER 8

/* ---- Folders ---- */

/* A picture's ending is taken on trust, so that a damaged one is an error and no stray file. */
static bool is_picture(const char *path)
{
    guint8 head[18] = {0};
    g_autoptr(GBytes) bytes = g_bytes_new_static(head, sizeof head);
    return (dv_text_has_ending(path, (const char *const[]){"png", "jpg", "jpeg", "bmp", NULL}) ||
            (dv_file_read_part(path, 0, head, sizeof head, NULL) && dv_image_is_known(bytes)));
}

bool dv_seeds_list_folder(DvSeeds *seeds, const char *path, bool (*accepts)(const char *path), int depth,
                          GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return dv_refuse(error, _("%s: The folder cannot be read. Check its permissions."), path);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder))
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, dv_text_compare);

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *inner = g_build_filename(path, name, NULL);
        const bool hidden = *name == '.' || g_str_equal(name, "__MACOSX") || g_str_equal(name, "+not-fair");
        /* A class's folder may be a link. Any deeper one could lead round in a circle. */
        const bool enters = !hidden && depth < DEEPEST_FOLDER && g_file_test(inner, G_FILE_TEST_IS_DIR) &&
                            (depth == 0 || !g_file_test(inner, G_FILE_TEST_IS_SYMLINK));
        if (enters && !dv_seeds_list_folder(seeds, inner, accepts, depth + 1, error))
            return false;
        if (!enters && !hidden && g_file_test(inner, G_FILE_TEST_IS_REGULAR) && accepts(inner))
            g_ptr_array_add(seeds->files, g_steal_pointer(&inner));
        else if (!enters)
            seeds->passed_over +=
                !g_str_equal(name, DV_LABELS_FILE) && g_strcmp0(inner, seeds->source.labels) != 0;
    }
    return true;
}

static bool open_folder(DvSeeds *seeds, GError **error)
{
    seeds->files = g_ptr_array_new_with_free_func(g_free);
    if (!dv_seeds_list_folder(seeds, seeds->source.path, is_picture, 0, error))
        return false;
    seeds->count = (int)seeds->files->len;
    return seeds->count > 0 ||
           dv_refuse(
               error,
               _("%s: The folder holds no PNG, JPEG or BMP files. Name one that does, or an array's file."),
               seeds->source.path);
}

/* ---- Arrays ---- */

static bool has_sizes(const DvArray *array, int a, int b, int c)
{
    return array->sizes[1] == a && array->sizes[2] == b && array->sizes[3] == c;
}

/* Gives an array of N × H × W × C, N × C × H × W or N × size the first of those orders. */
static bool arrange(DvArray *array, DvShape shape)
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

/* Floats that all lie in 0..1 are shares of white. Anything beyond 0..255 has been preprocessed already. */
static bool find_scale(DvSeeds *seeds, GError **error)
{
    const DvNumberType type = seeds->array.type;
    const gsize chunk = 1 << 20;
    double highest = 0;
    for (gsize at = seeds->array.start;
         (type.size > 1 || type.kind != DV_NUMBER_UNSIGNED) && at < dv_blob_get_size(seeds->blob);
         at += chunk) {
        g_autoptr(GBytes) bytes = dv_blob_read(seeds->blob, at, chunk, error);
        if (!bytes)
            return false;
        gsize size = 0;
        const guint8 *data = g_bytes_get_data(bytes, &size);
        for (gsize i = 0; i < size; i += type.size) {
            const double value = dv_number_read(type, data + i);
            if (!(value >= 0 && value <= 255))
                return dv_refuse(
                    error,
                    _("%s: The array holds %g. Save the pixels before any preprocessing, in 0..255 or 0..1."),
                    seeds->source.path, value);
            highest = MAX(highest, value);
        }
    }
    seeds->scale = type.kind == DV_NUMBER_FLOAT && highest <= 1 ? 255 : 1;
    return true;
}

static bool open_array(DvSeeds *seeds, GError **error)
{
    const char *path = seeds->source.path;
    const DvArray got = seeds->array;
    const DvShape want = seeds->shape;
    DvArray lone = {got.type,
                    got.rank + 1,
                    {1, got.sizes[0], got.sizes[1], got.sizes[2]},
                    got.start,
                    .strides = {0, got.strides[0], got.strides[1], got.strides[2]}};
    if (got.rank == 1)
        return dv_refuse(error, _("%s: This file holds labels. Name the file of images instead."), path);
    if (!arrange(&seeds->array, want)) {
        if (got.rank == DV_ARRAY_RANK || !arrange(&lone, want))
            return dv_refuse(
                error,
                _("%s: The images are %d×%d×%d, and the models take %d×%d×%d. Use images of that size."),
                path, got.sizes[2], got.sizes[1], got.sizes[3], want.width, want.height, want.channels);
        seeds->array = lone;
    }
    seeds->count = seeds->array.sizes[0];
    return find_scale(seeds, error);
}

static bool open_file(DvSeeds *seeds, GError **error)
{
    const char *path = seeds->source.path;
    seeds->blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
    g_autoptr(GBytes) head = seeds->blob ? dv_blob_read(seeds->blob, 0, DV_ARRAY_HEAD, error) : NULL;
    if (!head || !dv_array_parse(head, dv_blob_get_size(seeds->blob), path, &seeds->array, error))
        return false;
    if (seeds->array.rank > 0)
        return open_array(seeds, error);
    if (!dv_image_is_known(head))
        return dv_refuse(
            error,
            _("%s: This is not a PNG, JPEG, BMP, IDX, .npy or CIFAR file. Name one, or a folder of images."),
            path);
    seeds->files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(seeds->files, g_strdup(path));
    seeds->count = 1;
    return true;
}

DvSeeds *dv_seeds_open(const DvSource *source, DvSeedRules rules, GError **error)
{
    g_autoptr(DvSeeds) seeds = g_atomic_rc_box_new0(DvSeeds);
    seeds->source = dv_source_copy(source);
    seeds->shape = rules.shape;
    seeds->fit = rules.fit;
    seeds->features = rules.features ? dv_features_ref(rules.features) : NULL;
    const bool opened = rules.features                                  ? dv_seeds_open_vectors(seeds, error)
                        : g_file_test(source->path, G_FILE_TEST_IS_DIR) ? open_folder(seeds, error)
                                                                        : open_file(seeds, error);
    return opened && (rules.n_classes == 0 || dv_seeds_read_labels(seeds, &rules, error))
               ? g_steal_pointer(&seeds)
               : NULL;
}

static void seeds_clear(DvSeeds *seeds)
{
    dv_source_clear(&seeds->source);
    g_clear_pointer(&seeds->files, g_ptr_array_unref);
    g_clear_pointer(&seeds->blob, dv_blob_free);
    g_clear_pointer(&seeds->features, dv_features_unref);
    g_clear_pointer(&seeds->vectors, g_ptr_array_unref);
    g_clear_pointer(&seeds->rows, g_ptr_array_unref);
    g_clear_pointer(&seeds->tables, g_ptr_array_unref);
    dv_seeds_clear_labels(seeds);
}

DV_DEFINE_SHARED(DvSeeds, seeds, seeds_clear)

const DvSource *dv_seeds_get_source(const DvSeeds *seeds)
{
    return &seeds->source;
}

int dv_seeds_count(const DvSeeds *seeds)
{
    return seeds->count;
}

char *dv_seeds_describe_strays(const DvSeeds *seeds)
{
    g_autofree char *name = g_filename_display_basename(seeds->source.path);
    return seeds->passed_over == 0
               ? NULL
               : g_strdup_printf(
                     seeds->features
                         ? ngettext("%s: %d file that holds no seeds was passed over.",
                                    "%s: %d files that hold no seeds were passed over.", seeds->passed_over)
                         : ngettext("%s: %d file that is no image was passed over.",
                                    "%s: %d files that are no images were passed over.", seeds->passed_over),
                     name, seeds->passed_over);
}

bool dv_seeds_have_labels(const DvSeeds *seeds)
{
    return seeds->labels != NULL;
}

int dv_seeds_get_label(const DvSeeds *seeds, int index)
{
    return seeds->labels && !seeds->regress && !isnan(seeds->labels[index]) ? (int)seeds->labels[index]
                                                                            : DV_NO_LABEL;
}

double dv_seeds_get_truth(const DvSeeds *seeds, int index)
{
    return seeds->labels && seeds->regress ? seeds->labels[index] : NAN;
}

double dv_seeds_get_answer(const DvSeeds *seeds, int index)
{
    return seeds->labels ? seeds->labels[index] : NAN;
}

DvVector *dv_seeds_get_vector(const DvSeeds *seeds, int index)
{
    return seeds->vectors ? seeds->vectors->pdata[index] : NULL;
}

const char *dv_seeds_get_file(const DvSeeds *seeds, int index)
{
    return seeds->files  ? seeds->files->pdata[index]
           : seeds->rows ? ((const DvFeatureRow *)seeds->rows->pdata[index])->path
                         : seeds->source.path;
}

bool dv_seeds_read(const DvSeeds *seeds, int index, float *values, GError **error)
{
    g_assert(index >= 0 && index < seeds->count);
    if (seeds->features) {
        dv_input_expand((DvInput){seeds->shape, seeds->features, NULL, seeds->vectors->pdata[index]}, values);
        return true;
    }
    if (seeds->files) {
        const char *path = seeds->files->pdata[index];
        g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
        return bytes && dv_image_decode(bytes, path, seeds->shape, seeds->fit, values, error);
    }
    if (!dv_array_read(&seeds->array, seeds->blob, index, values, error))
        return false;
    for (int i = 0; seeds->array.type.kind == DV_NUMBER_FLOAT && i < dv_shape_size(seeds->shape); i++)
        values[i] = rintf(values[i] * seeds->scale);
    return true;
}

bool dv_seeds_read_input(const DvSeeds *seeds, int index, DvInput *input, GError **error)
{
    if (!seeds->features)
        return dv_seeds_read(seeds, index, input->pixels, error);
    g_clear_pointer(&input->vector, dv_vector_unref);
    input->vector = dv_vector_ref(seeds->vectors->pdata[index]);
    return true;
}
