/* The tags of a TIFF file's first image. The EXIF data in other formats is such a file too. */
#pragma once

#include "io/span.h"

typedef enum {
    DV_TAG_SUBFILE = 254,
    DV_TAG_WIDTH = 256,
    DV_TAG_HEIGHT = 257,
    DV_TAG_BITS = 258,
    DV_TAG_COLOURS = 262,
    DV_TAG_ORIENTATION = 274,
    DV_TAG_SAMPLES = 277,
    DV_TAG_PLANES = 284,
    DV_TAG_TILE_WIDTH = 322,
    DV_TAG_TILE_HEIGHT = 323,
    DV_TAG_EXTRA_SAMPLES = 338,
    DV_TAG_SAMPLE_FORMAT = 339,
} DvTag;

/* The tag's first value, or `usual` without the tag. */
gsize dv_exif_get(DvSpan tiff, DvTag tag, gsize usual);
/* 1 to 8, as EXIF counts them. Without a usable entry it is 1, which is upright. */
int dv_exif_get_orientation(DvSpan tiff);
/* Whether a further image follows the first. */
bool dv_exif_has_more(DvSpan tiff);
