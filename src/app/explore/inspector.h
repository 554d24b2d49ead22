/* One neuron in depth: its feature map, its value by step, and a button to push it. */
#pragma once

#include "app/model/inspector-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvInspector, dv_inspector, DV, INSPECTOR, GtkBox)

/* A tall inspector fills a column, and shows the map's change too. */
void dv_inspector_bind(DvInspector *self, DvInspectorModel *model, DvTimelineModel *timeline, bool tall);
