#include "export/export.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "base/file.h"
#include "base/text.h"
#include "export/dataset.h"
#include "export/replays.h"
#include "export/report.h"
#include "findings/copy.h"

const char *const dv_export_format_names[] = {"run", "images", "npy", "csv", "html",
                                              "png", "svg",    "pdf", "gif", NULL};
const char *const dv_subject_names[] = {"finding",  "heatmap", "confidence", "by-model",
                                        "by-class", "matrix",  NULL};

int dv_export_guess_format(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    const int format = dv_text_index(dv_export_format_names, ending);
    return format >= DV_EXPORT_CSV ? format : -1;
}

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

static bool fill(const char *folder, const void *data, GError **error)
{
    const DvExport *export = data;
    if (export->format == DV_EXPORT_RUN)
        return dv_copy_selection(export->selection, folder, export->cancellable, error);
    return (export->format == DV_EXPORT_NPY ? dv_dataset_write_arrays : dv_dataset_write_images)(
        export->selection, folder, export->cancellable, error);
}

bool dv_export(const DvExport *export, GError **error)
{
    if (export->format >= DV_EXPORT_PNG)
        return dv_replays_write(export, error);
    if (dv_export_is_folder(export->format))
        return dv_export_write_folder(export->path, fill, export, error);
    g_autoptr(GBytes) bytes = export->format == DV_EXPORT_CSV
                                  ? dv_dataset_encode_csv(export->selection)
                                  : dv_report_encode(export->selection, export->beside);
    return dv_export_write_file(export->path, bytes, export->replace, error);
}
