/* A decoded picture, as its file stores it. */
#pragma once

#include "graph/shape.h"

typedef struct {
    GBytes *pixels;
    DvShape shape;   /* The channels are red, green, blue, and perhaps opacity */
    gsize stride;    /* The bytes from one row to the next */
    int orientation; /* The turn that it still needs, as EXIF counts them */
    bool is_premultiplied;
} DvRaster;

void dv_raster_clear(DvRaster *raster);

/* Its size once it stands upright. */
DvShape dv_raster_measure(const DvRaster *raster, int channels);

/* Stands it upright, with one channel or three, over a grey of `ground`. Returns whether the ground shows
 * somewhere and is hidden elsewhere. */
bool dv_raster_flatten(const DvRaster *raster, int channels, int ground, guint8 *values);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvRaster, dv_raster_clear)
