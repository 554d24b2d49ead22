/* What one model's attributions come to: a part of the picture, a stretch of the signal, or a few features.
 */
#pragma once

#include "explain/explanation.h"

#define DV_N_LEADING_FEATURES 8

/* What it is about the pixels that counts. */
typedef enum {
    DV_CAUSE_ANY_CHANGE,
    DV_CAUSE_LIGHTER,
    DV_CAUSE_DARKER,
    DV_CAUSE_RED, /* These three are in the order of the channels */
    DV_CAUSE_GREEN,
    DV_CAUSE_BLUE,
} DvCauseKind;

typedef struct {
    int index;
    double share;
} DvFeatureShare;

/* Shares are of the margin's change. Some parts work against it, so a share can pass 1. */
typedef struct {
    bool exists; /* The margin has changed, and the attributions lean the same way */
    DvRect area; /* The smallest that has most of it, on the plane. Empty if it is spread wide */
    DvCauseKind kind;
    int feature;  /* In a table or a list, the one that does most toward it */
    double share; /* Of that kind of change in that area, or of that feature */
    DvFeatureShare features[DV_N_LEADING_FEATURES]; /* The largest first, whichever way they work */
    int n_features;
} DvCause;

DvCause dv_cause_find(const DvExplanation *explanation, int model);

/* The plane that an input lies on: a picture's pixels, or one row of a signal's moments. Its size is 0 for a
 * table or a list. */
DvShape dv_plane_of(const DvSuite *suite);
/* Sums values that are laid out like the input over the channels of each place on that plane. Free the
 * result. */
float *dv_plane_dup_sums(const DvSuite *suite, const float *values);

/* For a carrier without positions: the feature whose change has moved it most, or DV_UNSET if that is not
 * known. */
int dv_cause_find_mover(const DvExplanation *explanation, const DvCarrier *carrier);
