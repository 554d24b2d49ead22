/* One neuron in depth: what it detects, what it does on this input, and a button to push it. */
#pragma once

#include "app/model/inspector-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvInspector, dv_inspector, DV, INSPECTOR, GtkBox)

/* Without its padding. */
#define DV_INSPECTOR_CONTENT_WIDTH 328

/* One that is `docked` stands on the stage, and the other in the sidebar. */
void dv_inspector_bind(DvInspector *self, DvInspectorModel *model, DvTimelineModel *timeline, bool docked);
