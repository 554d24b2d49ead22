/* Structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004), over the mean of an image's channels. */
#pragma once

#include "graph/shape.h"

/* An image with the sums that a comparison needs. */
typedef struct DvLikeness DvLikeness;

/* `window` is the side of the squares to compare, or 0 for the whole image as one. Free the result. */
DvLikeness *dv_likeness_new(DvShape shape, const float *pixels, int window);

/* The highest SSIM to any of `others`, which have the same shape and window. */
double dv_likeness_find_best(const DvLikeness *likeness, const GPtrArray *others);
