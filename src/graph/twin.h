/* A model's twin: the same network with its weights compressed. */
#pragma once

#include "graph/graph.h"

typedef enum {
    DV_TWIN_NONE,
    DV_TWIN_INT8, /* Each layer's weights, rounded to 255 even levels about 0 */
    DV_TWIN_FLOAT16,
    DV_TWIN_PRUNED,           /* A share of each layer's weights, the smallest, set to 0 */
    DV_TWIN_INT8_PER_CHANNEL, /* With levels of their own for the weights of each output channel */
} DvTwinKind;

typedef struct {
    DvTwinKind kind;
    double share;
} DvTwin;

/* From "int8", "int8-per-channel", "float16", "pruned" for a half, or "pruned:0.3". */
bool dv_twin_parse(const char *text, DvTwin *twin, GError **error);
/* Changes the weights of convolutions and dense layers, after their batch norms. Biases stay. */
void dv_twin_apply(DvTwin twin, DvGraph *graph);
