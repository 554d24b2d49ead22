/* The feature map of the chosen neuron, at or near the timeline's position. */
#pragma once

#include "app/model/timeline-model.h"

typedef struct {
    const DvTimeline *timeline;
    const DvSuite *suite;
    DvNeuronId neuron;     /* It follows the setup's chosen one */
    float *map, *seed_map; /* At the position and at step 0, or both NULL until they are ready */
} DvInspection;

G_DECLARE_FINAL_TYPE(DvInspectorModel, dv_inspector_model, DV, INSPECTOR_MODEL, DvViewModel)

DvInspectorModel *dv_inspector_model_new(DvTimelineModel *timeline);
const DvInspection *dv_inspector_model_get(DvInspectorModel *self);
