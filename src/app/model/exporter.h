/* Writes the session's exports, on a thread of its own. Views hear DV_CHANGED_EXPORTS. */
#pragma once

#include "app/model/session.h"
#include "export/export.h"
#include "export/figure.h"

struct DvExporter {
    int pending;

    DvSession *session;
    DvWorker *worker;
    GCancellable *cancellable;
};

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

DvExporter *dv_exporter_new(DvSession *session);
/* What is under way is finished. */
void dv_exporter_free(DvExporter *self);
void dv_exporter_cancel(DvExporter *self);

guint dv_exporter_count(const DvExporter *self, DvScope scope);
/* Of `export`, this takes the format, the subject and the path. With no path, the figure goes to the
 * clipboard. `beside` is the folder of a run for a report to compare with, or NULL. */
void dv_exporter_write(DvExporter *self, DvScope scope, DvExport export, const char *beside);
/* Takes the figure. The path's ending gives the format; with no path it goes to the clipboard. */
void dv_exporter_write_figure(DvExporter *self, DvFigure *figure, const char *path);
/* Explore's timeline as a GIF. */
void dv_exporter_write_animation(DvExporter *self, const char *path);
