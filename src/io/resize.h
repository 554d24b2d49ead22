/* Scales a picture with a triangle filter that widens as it shrinks, which is Pillow's and torchvision's
 * bilinear. */
#pragma once

#include "graph/shape.h"

typedef enum {
    DV_FIT_STRETCH, /* All of the picture, in whatever proportions */
    DV_FIT_CROP,    /* The largest part in its middle that has the right ones */
    DV_FIT_EXACT,   /* Another size is refused */
} DvFit;

/* Of those that a suite can choose. */
extern const char *const dv_fit_names[];

/* Both have the same channels. The result holds whole numbers. */
void dv_resize(const guint8 *from, DvShape from_shape, DvFit fit, float *to, DvShape to_shape);
