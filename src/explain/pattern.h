/* A value for each of an input's, as something that a neuron detects. It is one block, which g_free() frees,
 * so that a copy can go to another thread. */
#pragma once

#include "suite/suite.h"

#define DV_N_LEADERS 8

typedef struct {
    DvShape shape;
    DvRect area;  /* The part of a picture that it is about */
    float reach;  /* The largest size among the values */
    float raw;    /* The neuron's value for a synthesised input that is finished, and else NAN */
    int position; /* The element of the feature map that it is about, or DV_WHOLE_MAP */
    int n_leaders;
    DvChange leaders[DV_N_LEADERS]; /* The features that count most, the largest first */
    float values[];
} DvPattern;

/* All of its values are 0, and its area is the whole. */
DvPattern *dv_pattern_new(DvShape shape);

static inline gsize dv_pattern_count_bytes(const DvPattern *pattern)
{
    return sizeof *pattern + sizeof(float) * dv_shape_size(pattern->shape);
}

/* Lists a feature among the leaders, if its size earns it a place. */
void dv_pattern_offer(DvPattern *pattern, DvChange feature);

/* A gradient as it is, or for features by their deviations and with its leaders. */
DvPattern *dv_pattern_of_gradient(const DvSuite *suite, const float *gradient);
