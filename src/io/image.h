/* Pictures in and out. Values are in 0..255, in HWC order. `path` is for messages. */
#pragma once

#include <gio/gio.h>

#include "io/resize.h"

/* Whether the data starts as a PNG, JPEG or BMP file does. */
bool dv_image_is_known(GBytes *bytes);
/* Its size once it stands upright. */
bool dv_image_measure(GBytes *bytes, const char *path, DvShape *shape, GError **error);
/* Stands it upright, converts it to grey or colour, lays transparency over black, and fits it to `shape`. */
bool dv_image_decode(GBytes *bytes, const char *path, DvShape shape, DvFit fit, float *pixels,
                     GError **error);
/* The same for a file that must have that size. */
bool dv_image_load(const char *path, DvShape shape, float *pixels, GError **error);

/* The values must be whole. */
GBytes *dv_image_encode_png(DvShape shape, const float *pixels);
