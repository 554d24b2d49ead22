/* The charts that the window and the exports share. Free each. `frames` are a whole timeline's. */
#pragma once

#include "draw/chart.h"
#include "draw/heatmap.h"
#include "findings/breakage.h"
#include "findings/outcomes.h"

/* Each model's confidence in the seed's class, or its value, by step. For a boundary case, the pushed
 * elements'. */
DvChart *dv_plot_confidence(const GPtrArray *frames, int position);

/* That, or a chart that says more of the settings' strategy. */
DvChart *dv_plot_progress(const GPtrArray *frames, int position, const DvSettings *settings);

/* Each model's coverage, by finding. Under MaXplore's objectives and rule, Layer-SNACov. */
DvChart *dv_plot_coverage(const DvOutcomes *outcomes, const DvFrame *shown, const DvSettings *settings);

/* A neuron's value against the threshold, by step. NULL if none is chosen. */
DvChart *dv_plot_neuron(const GPtrArray *frames, int position, DvNeuronId chosen, const DvSettings *settings);

/* The share of seeds broken against distance, up to `reach`. `breaks` come from dv_breakage_measure(). */
double dv_plot_find_reach(const GArray *breaks);
DvChart *dv_plot_breakage_by_model(const DvDescription *run, const GArray *breaks, double reach);
DvChart *dv_plot_breakage_by_class(const DvDescription *run, const GArray *breaks, double reach);

/* The same, empty, and one curve for it: of the seeds of a class or all, those broken by one model or any
 * (DV_UNSET). */
DvChart *dv_plot_breakage(const DvDescription *run, const char *title, double reach);
void dv_plot_add_breakage(DvChart *chart, const char *name, int color, const GArray *breaks, int seed_class,
                          int dissenter);
