/* Writes a workspace's findings and figures. It is busy while any is being written. */
#pragma once

#include <gdk/gdk.h>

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
/* Of `export`, this takes all but the selection and where things are. With no path, the figure
 * goes to the clipboard. `beside` is the folder of a run for a report to compare with, or NULL. */
void dv_export_model_write(DvExportModel *self, DvScope scope, DvExport export, const char *beside);

/* A figure for a paper. A subject of one finding takes the one at `place` in the scope, from 0. */
typedef struct {
    DvScope scope;
    int place;
    DvExport export;
} DvFigureRequest;

void dv_export_model_write_request(DvExportModel *self, DvFigureRequest request);

typedef struct {
    GdkTexture *texture; /* Of the last figure that was drawn, or NULL */
    char *failure;       /* Or NULL */
    bool is_stale;       /* Another is being drawn */
} DvPreview;

/* Draws it for the preview, in place of any that is under way. NULL only forgets the last. */
void dv_export_model_preview(DvExportModel *self, const DvFigureRequest *request);
const DvPreview *dv_export_model_get_preview(DvExportModel *self);

/* Takes the figure. The path's ending gives the format; with no path it goes to the clipboard. */
void dv_export_model_write_figure(DvExportModel *self, DvFigure *figure, const char *path);
/* Takes the frames, and writes them as a GIF. */
void dv_export_model_write_animation(DvExportModel *self, GPtrArray *frames, const char *path);
