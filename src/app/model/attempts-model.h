/* The recent ascents of a timeline, to bring back or to pin. One counts once it has ended or has been left,
 * and a live preview only once the slider has come to rest. */
#pragma once

#include "app/model/live-preview.h"

#define DV_MOST_ATTEMPTS 6

typedef struct {
    int number; /* From 1, and never used twice */
    GPtrArray *frames;
} DvPastAscent;

G_DECLARE_FINAL_TYPE(DvAttemptsModel, dv_attempts_model, DV, ATTEMPTS_MODEL, DvViewModel)

DvAttemptsModel *dv_attempts_model_new(DvTimelineModel *timeline, DvLivePreview *live);
/* Oldest first. NULL after the last. */
const DvPastAscent *dv_attempts_model_get(DvAttemptsModel *self, int index);

/* Pins the ascent on screen, in place of any other. */
void dv_attempts_model_pin_shown(DvAttemptsModel *self);
/* These two give a notice if there is no attempt of that number. The second also takes up its settings. */
void dv_attempts_model_pin(DvAttemptsModel *self, int number);
void dv_attempts_model_bring_back(DvAttemptsModel *self, int number);
