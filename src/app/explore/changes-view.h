/* The table of changed features at the position. It scrolls by the wheel and by keys. */
#pragma once

#include "app/model/timeline-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvChangesView, dv_changes_view, DV, CHANGES_VIEW, GtkDrawingArea)

void dv_changes_view_bind(DvChangesView *self, DvTimelineModel *model, bool shows_pinned);
