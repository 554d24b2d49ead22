/* The width that somebody wants a figure to have. */
#pragma once

#include "base/error.h"

/* All zeros stand for the figure's own. */
typedef struct {
    int pixels;    /* Of a PNG */
    double points; /* Of an SVG or a PDF */
    int layout;    /* What a figure that can adapt is drawn at, so that its words are legible at this width */
} DvWidth;

/* From "1200" or "1200px", "85mm", "8.5cm", "3.3in" or "240pt". */
bool dv_width_parse(const char *text, DvWidth *width, GError **error);
