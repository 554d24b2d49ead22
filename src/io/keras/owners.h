/* Which of a Keras file's tensors belong to which layer. */
#pragma once

#include "io/keras/dialect.h"
#include "io/weights.h"

/* Maps each layer of the configuration that has weights to a GPtrArray of its DvWeight, in Keras's order.
 * Those of an activation that is a layer come last. */
GHashTable *dv_keras_find_owners(const cJSON *model, const DvWeights *weights);
/* A tensor that no layer owns, or NULL. */
const DvWeight *dv_keras_find_spare(GHashTable *owners, const DvWeights *weights);
