/* Writes a selection of a run's findings in a form for others to use. Only figures of findings need the
 * suite. */
#pragma once

#include "export/figure.h"
#include "export/output.h"
#include "findings/query.h"

typedef enum {
    DV_EXPORT_RUN,
    DV_EXPORT_IMAGES,
    DV_EXPORT_NPY, /* These three are folders */
    DV_EXPORT_CSV,
    DV_EXPORT_HTML,
    DV_EXPORT_PNG, /* These three are in the order of DvFigureFormat */
    DV_EXPORT_SVG,
    DV_EXPORT_PDF,
    DV_EXPORT_GIF,
} DvExportFormat;

/* What a figure shows. */
typedef enum {
    DV_SUBJECT_FINDING,
    DV_SUBJECT_HEATMAP,
    DV_SUBJECT_CONFIDENCE,
    DV_SUBJECT_WHY,
    DV_SUBJECT_STRIP,
    DV_SUBJECT_GRID, /* From here on there is one figure for all the findings */
    DV_SUBJECT_BY_MODEL,
    DV_SUBJECT_BY_CLASS,
    DV_SUBJECT_MATRIX,
} DvSubject;

static inline bool dv_subject_has_caption(DvSubject subject)
{
    return subject >= DV_SUBJECT_WHY && subject <= DV_SUBJECT_GRID;
}

extern const char *const dv_export_format_names[], *const dv_subject_names[];
/* The format of a file with this ending, or -1. */
int dv_export_guess_format(const char *path);

typedef struct {
    const DvSelection *selection;
    DvExportFormat format;
    const char *path;
    bool replace;              /* A file that is there; a folder never is */
    const DvCatalog *beside;   /* For HTML: another run to compare with, or NULL */
    GCancellable *cancellable; /* May be NULL */

    /* For figures. */
    DvSubject subject;
    const char *suite, *seeds; /* Where they are, if they have moved */
    DvDevice device;

    int explained; /* For HTML: how many of its first cases to explain. That needs the suite too */

    DvWidth width;
    bool omits_caption; /* Of the three subjects that have one */
} DvExport;

/* Leaves the whole of it or nothing. */
bool dv_export(const DvExport *export, GError **error);

/* The figure of the whole run, or of the selection's first finding. */
DvFigure *dv_export_draw(const DvExport *export, GError **error);
