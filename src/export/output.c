#include "export/output.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "base/file.h"

bool dv_export_write_file(const char *path, GBytes *bytes, bool replace, GError **error)
{
    const bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return dv_refuse(error, _("%s: This is a folder or a device. Name a file instead."), path);
    if (exists && !replace)
        return dv_refuse(error, _("%s: The file exists. Choose another name, or give --replace."), path);
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0777) == 0 ? dv_file_write(path, bytes, error)
                                                   : dv_file_write_failed(parent, errno, error);
}

bool dv_export_check_folder(const char *path, GError **error)
{
    g_autoptr(GDir) existing = g_dir_open(path, 0, NULL);
    return !(existing ? g_dir_read_name(existing) != NULL : g_file_test(path, G_FILE_TEST_EXISTS)) ||
           dv_refuse(
               error,
               _("%s: Something is there already, and was left as it is. Choose a new or empty folder."),
               path);
}

bool dv_export_write_folder(const char *given, DvFillFunc fill, const void *data, GError **error)
{
    g_autofree char *path = dv_path_resolve(NULL, given);
    if (!dv_export_check_folder(given, error))
        return false;

    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *partial = g_strconcat(path, ".partial-XXXXXX", NULL);
    if (g_mkdir_with_parents(parent, 0777) != 0 || !g_mkdtemp_full(partial, 0777))
        return dv_refuse(error, _("%s: The folder cannot be made (%s). Choose another."), given,
                         g_strerror(errno));
    if (fill(partial, data, error) &&
        (g_rename(partial, path) == 0 || dv_file_write_failed(path, errno, error)))
        return true;
    dv_file_remove_tree(partial);
    return false;
}
