/* Inputs, their changes and feature maps, as pictures. */
#pragma once

#include "draw/canvas.h"
#include "graph/shape.h"

/* The largest box of a picture's proportions in the middle of `room`. */
DvBox dv_picture_fit(DvShape shape, DvBox room);

/* Where a rectangle of pixels lies, in a picture that fills `box`. */
DvBox dv_picture_place(DvShape shape, DvBox box, DvRect rect);

/* An input. Values outside 0..255 are clipped. */
void dv_picture_draw(const DvCanvas *canvas, DvBox box, DvShape shape, const float *values);

/* The same as packed pixels. Free them. */
uint32_t *dv_picture_dup_pixels(DvShape shape, const float *values);

/* What `frame` shows of packed pixels that fill `whole`. */
void dv_picture_draw_part(const DvCanvas *canvas, DvBox frame, DvBox whole, const uint32_t *pixels,
                          DvShape shape);

/* input − seed, of each pixel's most changed channel, with `reach` grey levels at either end of the ramp. The
 * seed shows faintly where nothing has changed. */
void dv_picture_draw_change(const DvCanvas *canvas, DvBox box, DvShape shape, const float *seed,
                            const float *input, double reach);

/* The same as packed pixels. Free them. */
uint32_t *dv_picture_dup_change(bool dark, DvShape shape, const float *seed, const float *input,
                                double reach);

/* One channel, with `reach` at the end of the ramp. */
void dv_picture_draw_map(const DvCanvas *canvas, DvBox box, DvShape shape, const float *values, DvRamp ramp,
                         double reach);

/* The outline of occlusion's rectangle, with handles at its corners if it can be dragged. */
void dv_picture_draw_outline(const DvCanvas *canvas, DvBox outline, bool handles);

/* Veils the pixels that are not `open`. */
void dv_picture_draw_mask(const DvCanvas *canvas, DvBox box, DvShape shape, const guint8 *open);

/* A ramp from end to end, as a key. */
void dv_picture_draw_ramp(const DvCanvas *canvas, DvBox box, DvRamp ramp);
