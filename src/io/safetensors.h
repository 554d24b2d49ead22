/* safetensors: a length, a JSON list of tensors, and their data. */
#pragma once

#include "io/weights.h"

bool dv_safetensors_is_known(GBytes *bytes);
DvWeights *dv_safetensors_decode(GBytes *bytes, GError **error);
