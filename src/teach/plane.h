/* A plane of inputs through an ascent's seed and its end. The seed lies at (0, 0) and the end at (1, 0); both
 * axes have the same scale. It does not change once made, so threads may share it. */
#pragma once

#include "campaign/explorer.h"

/* What the second axis follows. */
typedef enum {
    DV_ACROSS_PATH,     /* Toward the step that lies farthest from the straight line */
    DV_ACROSS_CONTRAST, /* The path is straight, so it is more or less of the seed itself */
} DvAcross;

typedef struct {
    double along, across;
} DvPlanePoint;

typedef struct {
    const DvSuite *suite;
    int size;
    double *origin, *along, *across; /* In the input's own units */
    double length;                   /* The L2 distance from the seed to the end */
    DvAcross kind;
    int n_steps;
    DvPlanePoint *steps; /* The nearest point of the plane to each frame */
} DvPlane;

/* `frames` run from step 0 on. NULL if the last of them is the seed. The suite must outlive the plane. */
DvPlane *dv_plane_new(const GPtrArray *frames);
void dv_plane_free(DvPlane *plane);

/* The nearest point to each frame of any ascent. Free the result. */
DvPlanePoint *dv_plane_project(const DvPlane *plane, const GPtrArray *frames);

/* The input at a point as a file would hold it: rounded, and within its range. Clear the result. */
DvInput dv_plane_make_input(const DvPlane *plane, DvPlanePoint point);
