/* Reads a picture between its pixels, by Catmull and Rom's cubic. Unlike a straight line it has no kink at a
 * pixel, where every ascent starts. Beyond its edges, the picture repeats them. */
#pragma once

#include <math.h>

#include "graph/shape.h"

typedef struct {
    int places[4];
    double weights[4], slopes[4];
} DvTaps;

typedef struct {
    DvTaps across, down;
} DvSampler;

typedef struct {
    double value;
    double by_x, by_y; /* Its slopes */
} DvReading;

static inline DvTaps dv_taps_find(double at, int length)
{
    const double base = floor(CLAMP(at, -2, length + 1));
    const double t = CLAMP(at - base, 0, 1);
    DvTaps taps = {.weights = {t * ((2 - t) * t - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
                               t * ((4 - 3 * t) * t + 1) / 2, t * t * (t - 1) / 2},
                   .slopes = {((4 - 3 * t) * t - 1) / 2, t * (9 * t - 10) / 2, ((8 - 9 * t) * t + 1) / 2,
                              t * (3 * t - 2) / 2}};
    for (int k = 0; k < 4; k++)
        taps.places[k] = CLAMP((int)base - 1 + k, 0, length - 1);
    return taps;
}

static inline DvSampler dv_sampler_aim(DvShape shape, double x, double y)
{
    return (DvSampler){dv_taps_find(x, shape.width), dv_taps_find(y, shape.height)};
}

static inline DvReading dv_sampler_read(const DvSampler *sampler, DvShape shape, const float *picture,
                                        int channel)
{
    const DvTaps *across = &sampler->across;
    const DvTaps *down = &sampler->down;
    DvReading reading = {0};
    for (int k = 0; k < 16; k++) {
        const float pixel =
            picture[(down->places[k / 4] * shape.width + across->places[k % 4]) * shape.channels + channel];
        reading.value += down->weights[k / 4] * across->weights[k % 4] * pixel;
        reading.by_x += down->weights[k / 4] * across->slopes[k % 4] * pixel;
        reading.by_y += down->slopes[k / 4] * across->weights[k % 4] * pixel;
    }
    return reading;
}
