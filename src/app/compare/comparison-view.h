/* A comparison's conclusion, and below it the evidence. */
#pragma once

#include "app/model/compare-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvComparisonView, dv_comparison_view, DV, COMPARISON_VIEW, GtkBox)

void dv_comparison_view_bind(DvComparisonView *self, DvCompareModel *model);
