#include "suite/seeds.h"

#include "base/blob.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/idx.h"
#include "io/image.h"

struct DvSeeds {
    DvSource source;
    DvShape shape;
    int count;
    GPtrArray *pictures; /* Paths, or NULL for an IDX file */
    DvBlob *blob;
    DvIdx images;
    GBytes *labels; /* A byte each */
};

bool dv_source_from_json(DvSource *source, const cJSON *object, const char *key, DvNeed need,
                         const char *base, GError **error)
{
    static const char *const keys[] = {"path", "labels", NULL};
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    const char *path = NULL;
    const char *labels = NULL;

    if (!cJSON_IsObject(item)) {
        if (!dv_json_get_string(object, key, need, &path, error))
            return false;
    } else if (!dv_json_check_keys(item, keys, error) ||
               !dv_json_get_string(item, "path", DV_REQUIRED, &path, error) ||
               !dv_json_get_string(item, "labels", DV_OPTIONAL, &labels, error)) {
        g_prefix_error(error, "%s: ", key);
        return false;
    }
    source->path = path ? dv_path_resolve(base, path) : NULL;
    source->labels = labels ? dv_path_resolve(base, labels) : NULL;
    return true;
}

void dv_source_clear(DvSource *source)
{
    g_clear_pointer(&source->path, g_free);
    g_clear_pointer(&source->labels, g_free);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool is_picture_name(const char *name)
{
    static const char *const endings[] = {".png", ".jpg", ".jpeg", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *dot = strrchr(lower, '.');
    return name[0] != '.' && dot && dv_text_index(endings, dot) >= 0;
}

static bool open_folder(DvSeeds *seeds, GError **error)
{
    const char *path = seeds->source.path;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return dv_refuse(error, _("%s: The folder cannot be read. Check its permissions."), path);

    seeds->pictures = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder))
        if (is_picture_name(name))
            g_ptr_array_add(seeds->pictures, g_build_filename(path, name, NULL));
    g_ptr_array_sort(seeds->pictures, compare_paths);
    seeds->count = (int)seeds->pictures->len;
    return seeds->count > 0 ||
           dv_refuse(error,
                     _("%s: The folder holds no PNG or JPEG files. Name one that does, or an IDX file."),
                     path);
}

static bool open_file(DvSeeds *seeds, GError **error)
{
    const char *path = seeds->source.path;
    g_autoptr(DvBlob) blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
    g_autoptr(GBytes) bytes = blob ? dv_blob_read(blob, 0, DV_IDX_HEAD, error) : NULL;
    if (!bytes)
        return false;
    if (dv_image_is_known(bytes)) {
        seeds->pictures = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(seeds->pictures, g_strdup(path));
        seeds->count = 1;
        return true;
    }

    if (!dv_idx_is_known(bytes))
        return dv_refuse(
            error, _("%s: This is not a PNG, JPEG or IDX file. Name one, or a folder of images."), path);
    if (!dv_idx_parse(bytes, dv_blob_get_size(blob), path, &seeds->images, error))
        return false;
    if (seeds->images.rank == 1)
        return dv_refuse(error, _("%s: This file holds labels. Name the file of images instead."), path);

    const DvShape got = seeds->images.shape;
    const DvShape want = seeds->shape;
    if (!dv_shape_equal(got, want))
        return dv_refuse(
            error, _("%s: The images are %d×%d×%d, and the models take %d×%d×%d. Use images of that size."),
            path, got.width, got.height, got.channels, want.width, want.height, want.channels);
    seeds->count = seeds->images.count;
    seeds->blob = g_steal_pointer(&blob);
    return true;
}

static bool open_labels(DvSeeds *seeds, int n_classes, GError **error)
{
    const char *path = seeds->source.labels;
    g_autoptr(DvBlob) blob = dv_blob_open(path, DV_MAX_FILE_BYTES, error);
    g_autoptr(GBytes) head = blob ? dv_blob_read(blob, 0, DV_IDX_HEAD, error) : NULL;
    DvIdx idx;
    if (!head || !dv_idx_parse(head, dv_blob_get_size(blob), path, &idx, error))
        return false;
    if (idx.rank != 1)
        return dv_refuse(error, _("%s: This file holds images. Name the file of labels instead."), path);
    if (idx.count != seeds->count)
        return dv_refuse(error,
                         _("%s: The number of labels is %d, but that of images in %s is %d. Use files that "
                           "belong together."),
                         path, idx.count, seeds->source.path, seeds->count);

    seeds->labels = dv_blob_read(blob, idx.start, idx.count, error);
    if (!seeds->labels)
        return false;
    for (int i = 0; i < seeds->count; i++)
        if (dv_seeds_get_label(seeds, i) >= n_classes)
            return dv_refuse(error,
                             _("%s: Label %d is %d, and the last class is %d. Use labels for these models."),
                             path, i, dv_seeds_get_label(seeds, i), n_classes - 1);
    return true;
}

DvSeeds *dv_seeds_open(const DvSource *source, DvShape shape, int n_classes, GError **error)
{
    g_autoptr(DvSeeds) seeds = g_atomic_rc_box_new0(DvSeeds);
    seeds->source = (DvSource){g_strdup(source->path), g_strdup(source->labels)};
    seeds->shape = shape;

    const bool opened =
        g_file_test(source->path, G_FILE_TEST_IS_DIR) ? open_folder(seeds, error) : open_file(seeds, error);
    if (!opened || (source->labels && !open_labels(seeds, n_classes, error)))
        return NULL;
    return g_steal_pointer(&seeds);
}

DvSeeds *dv_seeds_ref(DvSeeds *seeds)
{
    return g_atomic_rc_box_acquire(seeds);
}

static void seeds_clear(gpointer data)
{
    DvSeeds *seeds = data;
    dv_source_clear(&seeds->source);
    g_clear_pointer(&seeds->pictures, g_ptr_array_unref);
    g_clear_pointer(&seeds->blob, dv_blob_free);
    g_clear_pointer(&seeds->labels, g_bytes_unref);
}

void dv_seeds_unref(DvSeeds *seeds)
{
    g_atomic_rc_box_release_full(seeds, seeds_clear);
}

const DvSource *dv_seeds_get_source(const DvSeeds *seeds)
{
    return &seeds->source;
}

int dv_seeds_count(const DvSeeds *seeds)
{
    return seeds->count;
}

bool dv_seeds_have_labels(const DvSeeds *seeds)
{
    return seeds->labels != NULL;
}

int dv_seeds_get_label(const DvSeeds *seeds, int index)
{
    return seeds->labels ? ((const guint8 *)g_bytes_get_data(seeds->labels, NULL))[index] : DV_NO_LABEL;
}

const char *dv_seeds_get_file(const DvSeeds *seeds, int index)
{
    return seeds->pictures ? seeds->pictures->pdata[index] : seeds->source.path;
}

bool dv_seeds_read(const DvSeeds *seeds, int index, float *values, GError **error)
{
    g_assert(index >= 0 && index < seeds->count);
    if (seeds->pictures)
        return dv_image_load(seeds->pictures->pdata[index], seeds->shape, values, error);

    const gsize size = dv_shape_size(seeds->shape);
    g_autoptr(GBytes) bytes = dv_blob_read(seeds->blob, seeds->images.start + size * index, size, error);
    if (!bytes)
        return false;
    const guint8 *pixels = g_bytes_get_data(bytes, NULL);
    for (gsize i = 0; i < size; i++)
        values[i] = pixels[i];
    return true;
}
