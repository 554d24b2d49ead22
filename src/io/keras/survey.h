/* What in a Keras configuration is understood. Both functions take the form that dialect.h describes. */
#pragma once

#include "io/keras/layer.h"
#include "io/model-file.h"

/* The kind of a layer, or of an activation given by its name or as a layer. NULL if there is none. */
const DvKerasRow *dv_keras_find_row(const cJSON *layer);
/* Lists the layers as the file's parts. One with arguments that are not understood is listed with them, as
 * "Dropout(training=true)". */
void dv_keras_survey(DvModelFile *file, const cJSON *model, DvKerasOrigin origin);
