/* The weights of a graph under training: their first values, and Adam's updates. */
#pragma once

#include "base/random.h"
#include "graph/graph.h"

typedef struct DvAdam DvAdam;

/* Gives the graph random weights (He's uniform rule) and no bias. The graph must outlive the result. */
DvAdam *dv_adam_new(DvGraph *graph, DvRandom *random);
void dv_adam_free(DvAdam *adam);

/* Moves the weights against `gradient`, which is laid out as DvGradients.parameters is. */
void dv_adam_update(DvAdam *adam, const float *gradient, double rate);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvAdam, dv_adam_free)
