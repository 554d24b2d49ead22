/* Masks of where an image may change. A mask travels as text, so that settings can hold it whole:
 * "28x28:300,5,23,5" is the size, and then the runs of closed and open pixels in turn, row by row. */
#pragma once

#include "graph/shape.h"

/* One flag for each position of `shape`. Free the result. */
char *dv_mask_encode(const guint8 *open, DvShape shape);
/* The same back, stretched to `shape`; NULL if the text is no mask. Free the result. */
guint8 *dv_mask_decode(const char *text, DvShape shape);
bool dv_mask_is_valid(const char *text);
/* From an image, in which light pixels are open. */
char *dv_mask_load(const char *path, GError **error);
