/* The exports that draw: figures and animations of a run's findings, which are replayed for it. */
#pragma once

#include "export/figure.h"
#include "export/request.h"

/* The figure of the whole run, or of the selection's first finding. */
DvFigure *dv_replays_draw(const DvExport *export, GError **error);
/* A path with the format's ending is one file; any other is a folder with a file for each finding. */
bool dv_replays_write(const DvExport *export, GError **error);
