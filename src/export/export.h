/* Writes a selection of a run's findings in a form for others to use. None of these needs the suite. */
#pragma once

#include "findings/query.h"

typedef enum {
    DV_EXPORT_RUN,
    DV_EXPORT_IMAGES,
    DV_EXPORT_NPY, /* These three are folders */
    DV_EXPORT_CSV,
    DV_EXPORT_HTML,
} DvExportFormat;

typedef struct {
    const DvSelection *selection;
    DvExportFormat format;
    const char *path;
    bool replace;              /* A file that is there; a folder never is */
    const DvCatalog *beside;   /* For HTML: another run to compare with, or NULL */
    GCancellable *cancellable; /* May be NULL */
} DvExport;

/* Leaves the whole of it or nothing. */
bool dv_export(const DvExport *export, GError **error);

/* Writes a file, but over another only with `replace`. */
bool dv_export_write_file(const char *path, GBytes *bytes, bool replace, GError **error);

/* Has `fill` write into a folder beside `path`, which then takes the name. `path` must be new, or an empty
 * folder. */
typedef bool (*DvFillFunc)(const char *folder, const void *data, GError **error);
bool dv_export_write_folder(const char *path, DvFillFunc fill, const void *data, GError **error);

static inline bool dv_export_is_folder(DvExportFormat format)
{
    return format <= DV_EXPORT_NPY;
}
