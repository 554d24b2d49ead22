/* The charts of a comparison. Free each. */
#pragma once

#include "compare/comparison.h"
#include "draw/chart.h"

/* The share of the searched seeds that have a split of at least each depth. */
DvChart *dv_plot_depths(const DvComparison *comparison);
/* How far the matched layers differ, on the seeds and on the findings. NULL if none match. */
DvChart *dv_plot_layer_differences(const DvComparison *comparison);
/* Both models' accuracy in each class. NULL without labels. */
DvChart *dv_plot_class_accuracy(const DvComparison *comparison);
