/* The session's sweep, on threads of its own. Views read the fields, and hear DV_CHANGED_TUNER. */
#pragma once

#include "app/model/session.h"
#include "draw/sweep-plot.h"

struct DvTuner {
    DvSweepAxis axes[2];
    int seeds;
    DvMeasure measure;
    DvChoices base;        /* The other settings, as Explore had them at the start */
    DvSweepResult *result; /* NULL until the first cell has some seeds */
    char *failure;
    int chosen;            /* The cell that was last applied, or -1 */
    int hovered;           /* The cell under the pointer or the keys, or -1 */
    GCancellable *running; /* NULL unless it runs */

    DvSession *session;
    DvWorker *worker;
};

DvTuner *dv_tuner_new(DvSession *session);
void dv_tuner_free(DvTuner *self);
/* For a suite that has just been opened. */
void dv_tuner_reset(DvTuner *self);

/* Starts afresh, as each change of the axes or the seeds does. */
void dv_tuner_start(DvTuner *self);
/* Starts unless the last sweep still stands for Explore's settings. */
void dv_tuner_freshen(DvTuner *self);
void dv_tuner_stop(DvTuner *self);
void dv_tuner_set_axes(DvTuner *self, const DvSweepAxis axes[2]);
void dv_tuner_set_seeds(DvTuner *self, int seeds);
void dv_tuner_set_measure(DvTuner *self, DvMeasure measure);
/* Gives Explore a cell's settings. */
void dv_tuner_apply(DvTuner *self, int cell);
void dv_tuner_hover(DvTuner *self, int cell);

DvSweepPlot dv_tuner_get_plot(const DvTuner *self);
/* The unbeaten cell that finds the most, or -1. */
int dv_tuner_find_best(const DvTuner *self);
/* The cell to give the numbers of: the hovered, else the chosen, else the best, else the first. */
int dv_tuner_get_shown(const DvTuner *self);
