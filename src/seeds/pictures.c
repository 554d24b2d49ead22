/* Seeds that are pictures: one file, or a folder of them. */
#include "io/image-format.h"
#include "seeds/kinds.h"

/* A picture's ending is taken on trust, so that a damaged one is an error and no stray file. Under any other
 * ending only the formats without a loader count, since raw files and maps start as a TIFF does. */
static const DvImageFormat *find_format(const char *path)
{
    const DvImageFormat *named = dv_image_format_for_ending(path);
    if (named && named->decode)
        return named;
    guint8 head[DV_IMAGE_HEAD] = {0};
    g_autoptr(GBytes) bytes = g_bytes_new_static(head, sizeof head);
    const DvImageFormat *found =
        dv_file_read_part(path, 0, head, sizeof head, NULL) ? dv_image_format_recognise(bytes) : NULL;
    return found && (found->decode || !strchr(strrchr(path, '/'), '.')) ? found : named;
}

static bool is_picture(const char *path)
{
    return find_format(path) != NULL;
}

/* The first release had no loaders. */
static bool was_picture(const char *path)
{
    const DvImageFormat *format = find_format(path);
    return format && format->decode;
}

/* Leaves out the pictures that this system cannot decode, and returns the first one's refusal; or NULL. */
static GError *drop_unreadable(DvSeeds *seeds)
{
    g_autoptr(GPtrArray) listed = g_steal_pointer(&seeds->files);
    GError *first = NULL;
    seeds->files = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < listed->len; i++) {
        const DvImageFormat *format = find_format(listed->pdata[i]);
        if (!format || dv_image_format_check_loader(format, listed->pdata[i], first ? NULL : &first))
            g_ptr_array_add(seeds->files, g_steal_pointer(&listed->pdata[i]));
        else
            seeds->passed_over++;
    }
    return first;
}

static bool take_files(DvSeeds *seeds)
{
    seeds->count = (int)seeds->files->len;
    seeds->pictures = dv_image_reader_new(seeds->shape, seeds->framing, !seeds->source.released_count);
    return true;
}

bool dv_seeds_open_picture_folder(DvSeeds *seeds, GBytes *head, GError **error)
{
    if (!dv_seeds_list_source(seeds, seeds->source.released_count ? was_picture : is_picture, error))
        return false;
    g_autoptr(GError) unreadable = drop_unreadable(seeds);
    if (unreadable && seeds->files->len == 0)
        g_propagate_error(error, g_steal_pointer(&unreadable));
    else if (unreadable)
        dv_warn("%s", unreadable->message);
    return seeds->files->len > 0 && take_files(seeds);
}

bool dv_seeds_open_picture(DvSeeds *seeds, GBytes *head, GError **error)
{
    const DvImageFormat *format = dv_image_format_recognise(head);
    if (!format || !dv_image_format_check_loader(format, seeds->source.path, error))
        return false;
    seeds->files = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(seeds->files, g_strdup(seeds->source.path));
    return take_files(seeds);
}

bool dv_seeds_read_picture(const DvSeeds *seeds, int index, float *values, const char **remark,
                           GError **error)
{
    return dv_image_reader_read(seeds->pictures, seeds->files->pdata[index], values, remark, error);
}
