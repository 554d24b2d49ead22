/* Shows a chart, with a read-out under the pointer.  */
#pragma once

#include "app/charts.h"
#include "app/model/timeline-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvChartView, dv_chart_view, DV, CHART_VIEW, GtkDrawingArea)

/* The chart is drawn again whenever the model changes. If it has a `timeline`, its x is the step, and a click
 * or a drag goes there. */
void dv_chart_view_bind(DvChartView *self, DvViewModel *model, DvChartFunc make, DvTimelineModel *timeline);
