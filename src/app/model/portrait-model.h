/* What the chosen neuron detects. It works only while it is active, on threads that give way to the
 * explorer's, and is busy while it synthesises. */
#pragma once

#include "app/model/exciters-model.h"
#include "app/model/timeline-model.h"
#include "draw/portrait.h"

typedef struct {
    DvPortraitPlot plot; /* It has no suite until a neuron has been chosen */
    guint edition;       /* Rises whenever that changes */
    DvExcitersModel *exciters;
    bool is_stopped;
} DvPortrait;

G_DECLARE_FINAL_TYPE(DvPortraitModel, dv_portrait_model, DV, PORTRAIT_MODEL, DvViewModel)

DvPortraitModel *dv_portrait_model_new(DvTimelineModel *timeline);
const DvPortrait *dv_portrait_model_get(DvPortraitModel *self);

/* Stopping leaves the synthesis and the ranking as far as they have got, until another neuron is chosen. */
void dv_portrait_model_set_stopped(DvPortraitModel *self, bool stopped);
