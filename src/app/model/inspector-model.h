/* The feature map of the chosen neuron, at or near the timeline's position, and where the inspector is shown.
 * It owns the portrait, and keeps that active while an inspector is on screen. */
#pragma once

#include "app/model/portrait-model.h"
#include "draw/map-grid.h"

typedef struct {
    const DvTimeline *timeline;
    const DvSuite *suite;
    DvNeuronId neuron; /* It follows the setup's chosen one */
    const DvLayer *layer;
    float *map, *seed_map; /* At the position and at step 0, or both NULL until they are ready */
    DvMapGrid *grid;       /* Theirs */
    DvPortraitModel *portrait;
    bool is_open;   /* It has been asked for in the sidebar */
    bool is_docked; /* The stage shows it, so the sidebar need not */
} DvInspection;

G_DECLARE_FINAL_TYPE(DvInspectorModel, dv_inspector_model, DV, INSPECTOR_MODEL, DvViewModel)

DvInspectorModel *dv_inspector_model_new(DvTimelineModel *timeline);
const DvInspection *dv_inspector_model_get(DvInspectorModel *self);

/* To open it does nothing while it is docked. */
void dv_inspector_model_set_open(DvInspectorModel *self, bool open);
/* For each of the two views, as it comes on screen and leaves. */
void dv_inspector_model_set_mapped(DvInspectorModel *self, bool docked, bool mapped);

static inline bool dv_inspection_is_in_sidebar(const DvInspection *inspection)
{
    return inspection->is_open && !inspection->is_docked;
}
