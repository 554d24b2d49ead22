/* The first layer of a model that takes lists, under training. An example has a few of a great many features,
 * so this sums and updates only their rows, and the back end trains the rest of the graph on those sums. */
#pragma once

#include "io/vector.h"
#include "train/adam.h"

typedef struct DvSparseLayer DvSparseLayer;

/* `node` is a dense layer, and must outlive the result. */
DvSparseLayer *dv_sparse_layer_new(DvNode *node, DvRandom *random, GError **error);
void dv_sparse_layer_free(DvSparseLayer *layer);

void dv_sparse_layer_apply(const DvSparseLayer *layer, const DvVector *vector, float *sums);

/* Takes in the gradient at one example's sums. The update then moves the rows that have had any. */
void dv_sparse_layer_learn(DvSparseLayer *layer, const DvVector *vector, const float *gradient);
void dv_sparse_layer_update(DvSparseLayer *layer, DvAdamStep step);

/* Writes its weights into the node, rounded to float16 if `halves`. It cannot learn after that. */
void dv_sparse_layer_finish(DvSparseLayer *layer, bool halves);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSparseLayer, dv_sparse_layer_free)
