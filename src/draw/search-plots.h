/* Charts of how a search gets on, step by step. Free each. `frames` are a whole timeline's. */
#pragma once

#include "campaign/explorer.h"
#include "draw/chart.h"

/* One whose x is the step, with its cursor at `position`. */
DvChart *dv_plot_by_step(const char *title, const GPtrArray *frames, int position, DvAxis y);

/* What each model has covered that neither the seed nor any earlier one had: by the input of each step or,
 * for a strategy that keeps several findings, by those so far. */
DvChart *dv_plot_gains(const GPtrArray *frames, int position, const DvSettings *settings);
/* The sum of that over the models, at one step. */
int dv_count_gains(const GPtrArray *frames, int position, const DvSettings *settings);

/* The size of each lane's change under `nearest`, against the smallest finding so far. */
DvChart *dv_plot_race(const GPtrArray *frames, int position);

/* How many kinds of mistake each model has been caught in under `variety`. */
DvChart *dv_plot_kinds(const GPtrArray *frames, int position);
