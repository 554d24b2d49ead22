#include "teach/drawings.h"

#include <errno.h>

#include "base/file.h"

char *dv_drawings_dup_folder(DvShape shape)
{
    return g_strdup_printf("%s/diverge/drawn/%dx%dx%d", g_get_user_data_dir(), shape.width, shape.height,
                           shape.channels);
}

bool dv_drawings_add(DvInput image, GError **error)
{
    g_autofree char *path = dv_drawings_dup_folder(image.shape);
    g_autoptr(GDir) folder = g_mkdir_with_parents(path, 0700) == 0 ? g_dir_open(path, 0, NULL) : NULL;
    if (!folder)
        return dv_file_write_failed(path, errno, error);

    gint64 last = 0;
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder))
        last = MAX(last, MIN(g_ascii_strtoll(name, NULL, 10), G_MAXINT));
    g_autofree char *file = g_strdup_printf("%s/%06" G_GINT64_FORMAT ".png", path, last + 1);
    g_autoptr(GBytes) bytes = dv_input_encode(image);
    return dv_file_write(file, bytes, error);
}
