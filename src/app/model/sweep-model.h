/* The Tune page's model. While it is active, it keeps a sweep that stands for the setup. */
#pragma once

#include "app/model/setup-model.h"
#include "draw/sweep-plot.h"

typedef struct {
    const DvSetup *setup;
    DvSweepAxis axes[2];
    int seeds;
    DvSweepPlot plot; /* It has no result until the first cell has some seeds */
} DvTuning;

G_DECLARE_FINAL_TYPE(DvSweepModel, dv_sweep_model, DV, SWEEP_MODEL, DvViewModel)

DvSweepModel *dv_sweep_model_new(DvSetupModel *setup);
const DvTuning *dv_sweep_model_get(DvSweepModel *self);

/* Starts afresh, as each change of the axes does. */
void dv_sweep_model_start(DvSweepModel *self);
void dv_sweep_model_set_axes(DvSweepModel *self, const DvSweepAxis axes[2]);
void dv_sweep_model_set_seeds(DvSweepModel *self, int seeds);
void dv_sweep_model_set_measure(DvSweepModel *self, DvMeasure measure);
/* Gives the setup a cell's settings. */
void dv_sweep_model_apply(DvSweepModel *self, int cell);
/* The cell under the pointer or the keys, or -1. */
void dv_sweep_model_hover(DvSweepModel *self, int cell);

/* The unbeaten cell that finds the most, or -1. */
int dv_tuning_find_best(const DvTuning *tuning);
/* The cell to give the numbers of: the hovered, else the chosen, else the best, else the first. */
int dv_tuning_get_shown(const DvTuning *tuning);
