/* Scaling along one axis, with Pillow's filters. They widen as a picture shrinks, so it does not alias. */
#pragma once

typedef enum {
    DV_INTERPOLATION_BILINEAR,
    DV_INTERPOLATION_BICUBIC,
    DV_INTERPOLATION_LANCZOS,
    DV_INTERPOLATION_NEAREST,
} DvInterpolation;

extern const char *const dv_interpolation_names[];

/* Which stretch of a line of `length` values goes into `count` values. */
typedef struct {
    int length, count;
    double start, extent;
    DvInterpolation interpolation;
} DvScaledAxis;

/* Sets the weights of value `i`, and returns how many they are. They apply from `first` on. `weights` needs
 * room for the whole line. */
int dv_scaled_axis_weigh(DvScaledAxis axis, int i, int *first, double *weights);
