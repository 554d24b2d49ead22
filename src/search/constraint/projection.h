/* The step of `nearest`: shrink a change, and then add the least that makes up a shortfall, as far as the
 * gradient can tell. A constraint hands over its change as coordinates in a box. */
#pragma once

#include "settings/settings.h"

typedef struct {
    DvDistanceNorm norm;
    double shortfall;  /* How far the objective has to rise from where the models saw it */
    double shrink;     /* The share of the change to forget first */
    double overshoot;  /* An L2 distance to go beyond, since the gradient is only an estimate */
    bool is_contested; /* The objective joins conditions that pull at each other, so its gradient turns
                          quickly */
} DvProjection;

typedef struct {
    int count;
    double reach;  /* The L2 distance that one step may add */
    float *values; /* The change, unrounded */
    float *seen;   /* The change as the models saw it */
    float *slopes;
    float *down, *up;
    float *costs;            /* The distance that a unit of each makes */
    float *whole;            /* 1 for those that are rounded, and else 0 */
    float *base, *direction; /* For projection.c */
} DvCoordinates;

/* All are zeros. */
DvCoordinates dv_coordinates_make(int count, double reach);
void dv_coordinates_clear(DvCoordinates *coordinates);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvCoordinates, dv_coordinates_clear)

/* Sets the `values`. Returns a rating: the size in that norm at which it expects the shortfall to be made up.
 */
double dv_project(DvCoordinates *coordinates, DvProjection projection);

/* For a constraint that may keep only some of them: sets how much each would be worth in that step. */
void dv_projection_weigh(DvCoordinates *coordinates, DvProjection projection, float *worths);

/* A reach that suits an image, and one for features. */
double dv_projection_get_reach(DvShape shape);
#define DV_FEATURES_REACH 4
