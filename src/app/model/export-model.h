/* Writes a workspace's findings and figures. It is busy while any is being written. */
#pragma once

#include "app/model/review-model.h"
#include "export/export.h"
#include "export/figure.h"

/* Which findings. All but the first are the review's. */
typedef enum {
    DV_SCOPE_EXPLORED,
    DV_SCOPE_ALL,
    DV_SCOPE_SHOWN,
    DV_SCOPE_PICKED,
    DV_SCOPE_CURRENT,
    DV_N_SCOPES,
} DvScope;

extern const char *const dv_scope_names[];

G_DECLARE_FINAL_TYPE(DvExportModel, dv_export_model, DV, EXPORT_MODEL, DvViewModel)

DvExportModel *dv_export_model_new(DvSetupModel *setup, DvExplorerQueue *queue, DvOutcomesModel *outcomes,
                                   DvReviewModel *review);
void dv_export_model_cancel(DvExportModel *self);

guint dv_export_model_count(DvExportModel *self, DvScope scope);
/* Of `export`, this takes the format, the subject, the path and how many to explain. With no path, the figure
 * goes to the clipboard. `beside` is the folder of a run for a report to compare with, or NULL. */
void dv_export_model_write(DvExportModel *self, DvScope scope, DvExport export, const char *beside);
/* Takes the figure. The path's ending gives the format; with no path it goes to the clipboard. */
void dv_export_model_write_figure(DvExportModel *self, DvFigure *figure, const char *path);
/* Takes the frames, and writes them as a GIF. */
void dv_export_model_write_animation(DvExportModel *self, GPtrArray *frames, const char *path);
