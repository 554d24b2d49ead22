/* A page of seed thumbnails, and the number of the chosen seed. */
#pragma once

#include "app/model/timeline-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSeedPicker, dv_seed_picker, DV, SEED_PICKER, GtkBox)

void dv_seed_picker_bind(DvSeedPicker *self, DvTimelineModel *model);
