/* Painting on an image. Places and sizes are in its own pixels. */
#pragma once

#include "io/input.h"

typedef struct {
    double radius;
    float ink[3]; /* Red, green and blue, in 0..255. A grey image gets their brightness */
} DvBrush;

/* A line with round ends and an edge one pixel soft, as a pen leaves on a scan. The values stay whole. */
void dv_brush_stroke(DvBrush brush, DvInput image, double from_x, double from_y, double to_x, double to_y);
