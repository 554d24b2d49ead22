/* Pictures in and out. Values are in 0..255, in HWC order. `path` is for messages. */
#pragma once

#include <gio/gio.h>

#include "io/resize.h"

/* Its size once it stands upright, with three channels. This decodes nothing, so for AVIF and HEIC it
 * includes any padding. */
bool dv_image_measure(GBytes *bytes, const char *path, DvShape *shape, GError **error);
/* Stands it upright, converts it to grey or colour, lays transparency over black, and fits it to `shape`. */
bool dv_image_decode(GBytes *bytes, const char *path, DvShape shape, DvFit fit, float *pixels,
                     GError **error);
/* The same for a file that must have that size. */
bool dv_image_load(const char *path, DvShape shape, float *pixels, GError **error);

/* Does that for many files, from any thread. Only as many are decoded at once as the memory can hold. */
typedef struct DvImageReader DvImageReader;

/* With `shows_ink`, a picture that would be dark on black lies over white instead. */
DvImageReader *dv_image_reader_new(DvShape shape, DvFraming framing, bool shows_ink);
void dv_image_reader_free(DvImageReader *reader);
/* Sets `remark` to a sentence that the user should hear, if there is one. It need not be freed. */
bool dv_image_reader_read(DvImageReader *reader, const char *path, float *pixels, const char **remark,
                          GError **error);

/* The values must be whole. */
GBytes *dv_image_encode_png(DvShape shape, const float *pixels);
