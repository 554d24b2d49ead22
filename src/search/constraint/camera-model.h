/* What a camera does to a picture: it is moved, turned and zoomed, then blurred, and then its contrast and
 * colours change. Every step is smooth in its parameter. */
#pragma once

#include "graph/shape.h"

typedef enum {
    DV_CAMERA_SHIFT_X, /* In pixels */
    DV_CAMERA_SHIFT_Y,
    DV_CAMERA_ROTATION, /* In degrees, clockwise */
    DV_CAMERA_ZOOM,     /* It is 1 + this times as large */
    DV_CAMERA_BLUR,     /* From 0 to 1: the share of a Gaussian blur */
    DV_CAMERA_CONTRAST, /* Distances from the picture's mean grow by this share */
    DV_CAMERA_RED,      /* Each channel grows by this share. A grey picture has none */
    DV_CAMERA_GREEN,
    DV_CAMERA_BLUE,
    DV_N_CAMERA_PARAMETERS,
} DvCameraParameter;

typedef struct {
    double values[DV_N_CAMERA_PARAMETERS];
    double sigma; /* Of the blur, in pixels */
} DvCamera;

/* Neither clipped nor rounded. */
void dv_camera_render(const DvCamera *camera, DvShape shape, const float *seed, float *picture);
/* The slope of Σ gradient · picture with respect to each parameter. */
void dv_camera_get_slopes(const DvCamera *camera, DvShape shape, const float *seed, const float *gradient,
                          double *slopes);
