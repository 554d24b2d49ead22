/* JPEG through libjpeg, which is what Pillow uses. stb's decoder aborts on some damaged files, and fills in
 * cut ones. */
#pragma once

#include "graph/shape.h"

/* Sets `shape` as it is stored, before any turn. Unless `pixels` is NULL, each gets four bytes: red, green,
 * blue and 255. Fails if the file is cut short or damaged. */
bool dv_jpeg_read(const guint8 *data, gsize size, DvShape *shape, guint8 *pixels);

/* From a byte for each of one or three channels. NULL if a side is too long for JPEG. */
GBytes *dv_jpeg_encode(DvShape shape, const guint8 *pixels, int quality);
