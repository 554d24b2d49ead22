/* The one thing that is read from EXIF: which way up a picture is. */
#pragma once

#include <glib.h>

/* From a JPEG or PNG file: 1 to 8, as EXIF counts them. Without a usable entry it is 1, which is upright. */
int dv_exif_get_orientation(const guint8 *data, gsize size);
