/* Keras's files. docs/keras.md lists the layers. */
#pragma once

#include "base/digest.h"
#include "io/model-file.h"
#include "io/weights.h"

bool dv_hdf5_is_known(GBytes *bytes);
/* The weights, and the configuration if there is one. */
DvWeights *dv_hdf5_decode(GBytes *bytes, GError **error);

/* Whether a zip file with members of these names is a .keras archive. */
bool dv_keras_is_archive(const char *const *names);
DvWeights *dv_keras_decode_archive(GBytes *zip, GError **error);

/* Takes the configuration from the file at `path`, if that is what model.to_json() writes, and adds it to
 * `checksum`. Returns whether it is. */
bool dv_keras_read_configuration(DvWeights *weights, const char *path, DvDigest *checksum);

/* Builds the graph that the configuration describes. */
bool dv_keras_build(DvModelFile *file, const DvWeights *weights, GError **error);
