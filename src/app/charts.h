/* The window's charts, which both its pages and its figures show. Each is made from a model, and may be NULL.
 */
#pragma once

#include "app/model/view-model.h"
#include "draw/chart.h"

typedef DvChart *(*DvChartFunc)(DvViewModel *model);

DvChart *dv_chart_of_confidence(DvViewModel *timeline);
DvChart *dv_chart_of_gains(DvViewModel *timeline);
DvChart *dv_chart_of_coverage(DvViewModel *timeline);
DvChart *dv_chart_of_neuron(DvViewModel *timeline);
DvChart *dv_chart_by_threshold(DvViewModel *survey);
DvChart *dv_chart_by_inputs(DvViewModel *survey);
/* These two have empty axes until there are scores. */
DvChart *dv_chart_of_test(DvViewModel *improve);
DvChart *dv_chart_of_held_out(DvViewModel *improve);
