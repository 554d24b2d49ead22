#include "suite/seeds.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/idx.h"
#include "io/image.h"

struct DvSeeds {
    DvSource source;
    DvShape shape;
    int count;
    GPtrArray *pictures; /* Paths, or NULL for an IDX file */
    GBytes *image_bytes, *label_bytes;
    DvIdx images, labels;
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
    g_autoptr(GBytes) bytes = dv_file_read_unpacked(path, DV_MAX_FILE_BYTES, error);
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
    if (!dv_idx_parse(bytes, path, &seeds->images, error))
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
    seeds->image_bytes = g_steal_pointer(&bytes);
    return true;
}

static bool open_labels(DvSeeds *seeds, int n_classes, GError **error)
{
    const char *path = seeds->source.labels;
    seeds->label_bytes = dv_file_read_unpacked(path, DV_MAX_FILE_BYTES, error);
    if (!seeds->label_bytes || !dv_idx_parse(seeds->label_bytes, path, &seeds->labels, error))
        return false;
    if (seeds->labels.rank != 1)
        return dv_refuse(error, _("%s: This file holds images. Name the file of labels instead."), path);
    if (seeds->labels.count != seeds->count)
        return dv_refuse(error,
                         _("%s: The number of labels is %d, but that of images in %s is %d. Use files that "
                           "belong together."),
                         path, seeds->labels.count, seeds->source.path, seeds->count);

    for (int i = 0; i < seeds->count; i++)
        if (seeds->labels.data[i] >= n_classes)
            return dv_refuse(error,
                             _("%s: Label %d is %d, and the last class is %d. Use labels for these models."),
                             path, i, seeds->labels.data[i], n_classes - 1);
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
    g_clear_pointer(&seeds->image_bytes, g_bytes_unref);
    g_clear_pointer(&seeds->label_bytes, g_bytes_unref);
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
    return seeds->label_bytes != NULL;
}

int dv_seeds_get_label(const DvSeeds *seeds, int index)
{
    return seeds->label_bytes ? seeds->labels.data[index] : DV_NO_LABEL;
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
    const guint8 *pixels = seeds->images.data + size * index;
    for (gsize i = 0; i < size; i++)
        values[i] = pixels[i];
    return true;
}
