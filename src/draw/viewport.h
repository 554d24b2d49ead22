/* Which part of a picture shows in its frame. Places are shares of the sides, so frames of any size can have
 * one viewport. */
#pragma once

#include "draw/canvas.h"
#include "graph/shape.h"

typedef struct {
    double zoom;      /* 1 shows the whole */
    double left, top; /* The place of the picture that lies in the frame's corner */
} DvViewport;

#define DV_WHOLE_VIEWPORT ((DvViewport){.zoom = 1})

double dv_viewport_get_most_zoom(DvShape shape);

/* These three keep the frame filled. The first holds still what lies at a place of the frame. */
DvViewport dv_viewport_zoom(DvViewport viewport, DvShape shape, double zoom, double x, double y);
/* Moves the picture by shares of the frame. */
DvViewport dv_viewport_pan(DvViewport viewport, double dx, double dy);
/* Moves it as little as shows that pixel. */
DvViewport dv_viewport_reveal(DvViewport viewport, DvShape shape, int column, int row);

/* The box of the whole picture, of which `frame` shows a part. */
DvBox dv_viewport_place(DvViewport viewport, DvBox frame);
