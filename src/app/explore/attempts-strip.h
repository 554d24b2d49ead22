/* The button that pins, and a thumbnail for each recent attempt, whose menu brings it back or pins it. */
#pragma once

#include "app/model/attempts-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvAttemptsStrip, dv_attempts_strip, DV, ATTEMPTS_STRIP, GtkBox)

void dv_attempts_strip_bind(DvAttemptsStrip *self, DvAttemptsModel *model, const DvTimeline *timeline);
