/* "Turn it into": a searchable choice of the class that a model is pushed toward. */
#pragma once

#include "app/model/timeline-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvRivalChooser, dv_rival_chooser, DV, RIVAL_CHOOSER, GtkBox)

void dv_rival_chooser_bind(DvRivalChooser *self, DvTimelineModel *timeline);
