/* One axis of the sweep: its setting, and the range of its values. */
#pragma once

#include "app/model/sweep-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvAxisRow, dv_axis_row, DV, AXIS_ROW, GtkBox)

void dv_axis_row_bind(DvAxisRow *self, DvSweepModel *model, int axis);
