/* What makes a model fit a suite whose input has another size, or whose other models lack a background
 * class. */
#pragma once

#include "base/json.h"
#include "graph/adapt.h"

/* Zeros change nothing. */
typedef struct {
    bool resizes;
    DvInterpolation interpolation;
    double share; /* Of each side of the suite's input, which the model sees */
    bool has_background;
    int background;
} DvAdaptation;

/* These two are for the keys of a suite's model. */
bool dv_adaptation_read(const cJSON *json, DvAdaptation *adaptation, GError **error);
void dv_adaptation_add_to_json(const DvAdaptation *adaptation, cJSON *json);

/* Takes the graph of a model's file, and gives one that takes `input` if the adaptation resizes. Leaving out
 * a background adds one node at the end. */
DvGraph *dv_adaptation_apply(const DvAdaptation *adaptation, DvGraph *taken, DvShape input, GError **error);
