/* Pictures through the loaders that the system has for gdk-pixbuf. `type` is a MIME type. */
#pragma once

#include "io/raster.h"
#include "io/span.h"

bool dv_pixbuf_has_loader(const char *type);

/* Decodes the first image. `raster` comes with the shape that the header gives, and a larger image fails, as
 * does a damaged one. */
bool dv_pixbuf_decode(DvSpan file, const char *type, DvRaster *raster);
