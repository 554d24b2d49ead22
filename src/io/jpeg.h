/* JPEG through libjpeg, which is what Pillow uses. stb's decoder aborts on some damaged files, and fills in
 * cut ones. Both functions fail if the file is cut short or damaged. */
#pragma once

#include "graph/shape.h"

/* As it is stored, before any turn. */
bool dv_jpeg_measure(const guint8 *data, gsize size, DvShape *shape);
/* Four bytes for each of that many pixels: red, green, blue and 255. */
bool dv_jpeg_decode(const guint8 *data, gsize size, guint8 *pixels);
