/* One of the sweep's two drawings. A click or Enter applies a cell. */
#pragma once

#include "app/model/sweep-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSweepView, dv_sweep_view, DV, SWEEP_VIEW, GtkDrawingArea)

void dv_sweep_view_bind(DvSweepView *self, DvSweepModel *model, bool trade_off);
