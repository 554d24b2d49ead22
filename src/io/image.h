/* Pictures as whole numbers from 0 to 255 in HWC order: PNG and JPEG in, PNG out. */
#pragma once

#include "base/error.h"
#include "graph/shape.h"

/* Whether the data starts as a PNG or a JPEG does. */
bool dv_image_is_known(GBytes *bytes);

/* Decodes a picture that must have the width and height of `shape`, converting it to grey or to colour.
 * Transparency is laid over black. `path` is for messages. */
bool dv_image_decode(GBytes *bytes, const char *path, DvShape shape, float *pixels, GError **error);
bool dv_image_load(const char *path, DvShape shape, float *pixels, GError **error);

GBytes *dv_image_encode_png(DvShape shape, const float *pixels);
