/* The shape of one input's tensor. Values lie row by row with the channels innermost (HWC), in every layer
 * and on every back end; a flat vector is 1 × 1 × n. Importers turn other layouts into this one. */
#pragma once

#include "base/error.h"

typedef struct {
    int height, width, channels;
} DvShape;

typedef struct {
    int x, y, width, height;
} DvRect;

/* How a kernel slides along one axis. */
typedef struct {
    int size, stride, dilation, pad_before, pad_after;
} DvSlide;

typedef struct {
    DvSlide y, x;
    bool count_padding; /* Whether an average counts padding as zeros */
} DvWindow;

/* From "WIDTHxHEIGHT", which is in colour, or "WIDTHxHEIGHTxCHANNELS". */
bool dv_shape_parse(const char *text, DvShape *shape, GError **error);

static inline int dv_shape_positions(DvShape shape)
{
    return shape.height * shape.width;
}

static inline int dv_shape_size(DvShape shape)
{
    return shape.height * shape.width * shape.channels;
}

static inline bool dv_shape_equal(DvShape a, DvShape b)
{
    return a.height == b.height && a.width == b.width && a.channels == b.channels;
}

static inline DvShape dv_shape_flat(int size)
{
    return (DvShape){1, 1, size};
}

static inline bool dv_rect_contains(DvRect rect, int x, int y)
{
    return x >= rect.x && x - rect.x < rect.width && y >= rect.y && y - rect.y < rect.height;
}

static inline DvRect dv_shape_area(DvShape shape)
{
    return (DvRect){0, 0, shape.width, shape.height};
}

/* The part of a picture around a rectangle that is so many times its size, and at least `least` pixels. */
static inline DvRect dv_rect_surround(DvRect rect, int times, int least, DvShape picture)
{
    const int side = MAX(times * MAX(rect.width, rect.height), least);
    const int width = MIN(side, picture.width);
    const int height = MIN(side, picture.height);
    return (DvRect){CLAMP(rect.x + (rect.width - width) / 2, 0, picture.width - width),
                    CLAMP(rect.y + (rect.height - height) / 2, 0, picture.height - height), width, height};
}

/* The smallest that holds both. One with no width is empty. */
static inline DvRect dv_rect_join(DvRect a, DvRect b)
{
    const int x = MIN(a.x, b.x);
    const int y = MIN(a.y, b.y);
    if (a.width == 0 || b.width == 0)
        return a.width == 0 ? b : a;
    return (DvRect){x, y, MAX(a.x + a.width, b.x + b.width) - x, MAX(a.y + a.height, b.y + b.height) - y};
}
