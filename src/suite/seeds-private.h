/* What the files of DvSeeds share. */
#pragma once

#include "io/array.h"
#include "suite/seeds.h"

struct DvSeeds {
    DvSource source;
    DvShape shape;
    DvFit fit;
    int count, passed_over;
    int *labels; /* NULL if there are none */

    GPtrArray *pictures; /* Paths, or NULL for an array */
    DvBlob *blob;
    DvArray array; /* With the axes N, H, W, C */
    float scale;   /* That takes its values to 0..255 */
};
