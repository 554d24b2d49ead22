/* The weights of a graph under training: their first values, and Adam's updates. */
#pragma once

#include "base/random.h"
#include "graph/graph.h"

/* Gives the graph random weights (He's uniform rule) and no bias. */
void dv_graph_draw_weights(DvGraph *graph, DvRandom *random);
/* For weights that are kept elsewhere. They start within ±`bound`, unless `deviation` is above 0. */
void dv_adam_draw_weights(float *weights, int count, float bound, float deviation, DvRandom *random);

/* The size of one update, and the factor by which it shrinks weights. */
typedef struct {
    float rate, kept;
} DvAdamStep;

/* For update `number`, from 1. */
DvAdamStep dv_adam_make_step(int number, double rate, double decay);

/* Moves `values` against `gradient`. `mean` and `square` are their moments, which start at 0. */
void dv_adam_move(float *restrict values, const float *restrict gradient, float *restrict mean,
                  float *restrict square, int count, DvAdamStep step);
