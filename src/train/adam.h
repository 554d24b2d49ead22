/* The weights of a graph under training: their first values, and Adam's updates. */
#pragma once

#include "base/random.h"
#include "graph/graph.h"

typedef struct DvAdam DvAdam;

/* Gives the graph random weights (He's uniform rule) and no bias. */
void dv_graph_draw_weights(DvGraph *graph, DvRandom *random);

/* The graph must outlive the result. */
DvAdam *dv_adam_new(DvGraph *graph);
void dv_adam_free(DvAdam *adam);

/* The size of one update, and the factor by which it shrinks weights. */
typedef struct {
    float rate, kept;
} DvAdamStep;

/* Moves the weights against `gradient`, which is laid out as DvGradients.parameters is. */
DvAdamStep dv_adam_update(DvAdam *adam, const float *gradient, double rate, double decay);

/* The same two for weights that are kept elsewhere. They start within ±`bound`, unless `deviation` is above
 * 0. */
void dv_adam_draw_weights(float *weights, int count, float bound, float deviation, DvRandom *random);
void dv_adam_move(float *restrict values, const float *restrict gradient, float *restrict mean,
                  float *restrict square, int count, DvAdamStep step);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvAdam, dv_adam_free)
