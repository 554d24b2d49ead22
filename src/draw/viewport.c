#include "draw/viewport.h"

/* At the most zoom, this many pixels lie along the longer side. */
#define FEWEST_PIXELS 7.0

double dv_viewport_get_most_zoom(DvShape shape)
{
    return MAX(MAX(shape.width, shape.height) / FEWEST_PIXELS, 1);
}

static DvViewport keep_filled(DvViewport viewport)
{
    const double farthest = 1 - 1 / viewport.zoom;
    return (DvViewport){viewport.zoom, CLAMP(viewport.left, 0, farthest), CLAMP(viewport.top, 0, farthest)};
}

DvViewport dv_viewport_zoom(DvViewport viewport, DvShape shape, double zoom, double x, double y)
{
    /* Steps in and out again do not quite cancel. */
    zoom = zoom > 1 + 1e-6 ? MIN(zoom, dv_viewport_get_most_zoom(shape)) : 1;
    const double shrinks = 1 / viewport.zoom - 1 / zoom;
    return keep_filled((DvViewport){zoom, viewport.left + x * shrinks, viewport.top + y * shrinks});
}

DvViewport dv_viewport_pan(DvViewport viewport, double dx, double dy)
{
    return keep_filled(
        (DvViewport){viewport.zoom, viewport.left - dx / viewport.zoom, viewport.top - dy / viewport.zoom});
}

DvViewport dv_viewport_reveal(DvViewport viewport, DvShape shape, int column, int row)
{
    const double span = 1 / viewport.zoom;
    viewport.left =
        fmin(fmax(viewport.left, (column + 1.0) / shape.width - span), (double)column / shape.width);
    viewport.top = fmin(fmax(viewport.top, (row + 1.0) / shape.height - span), (double)row / shape.height);
    return keep_filled(viewport);
}

DvBox dv_viewport_place(DvViewport viewport, DvBox frame)
{
    const double width = round(viewport.zoom * frame.width);
    const double height = round(viewport.zoom * frame.height);
    return (DvBox){frame.x - round(viewport.left * width), frame.y - round(viewport.top * height), width,
                   height};
}
