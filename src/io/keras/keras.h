/* Keras's .h5 files. docs/models.md lists the layers. */
#pragma once

#include "io/model-file.h"
#include "io/weights.h"

bool dv_hdf5_is_known(GBytes *bytes);
/* The weights, and the configuration if there is one. */
DvWeights *dv_hdf5_decode(GBytes *bytes, GError **error);

/* Builds the graph that the configuration describes. */
bool dv_keras_build(DvModelFile *file, const DvWeights *weights, GError **error);
