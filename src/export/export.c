#include "export/export.h"

#include "export/dataset.h"
#include "export/replays.h"
#include "export/report.h"
#include "findings/copy.h"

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
