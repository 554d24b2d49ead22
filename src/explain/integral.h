/* Integrated gradients and conductance along the straight line from a seed to an input, by the trapezoid
 * rule. It is refined a point at a time: evenly at first, and then wherever it misses most of the margin's
 * change. */
#pragma once

#include "graph/shape.h"

/* What a model gives at one point of the line. */
typedef struct {
    double at; /* From 0 at the seed to 1 */
    double margin;
    float *slopes;                /* The margin's gradient to each value of the input that changes */
    float *values, *layer_slopes; /* One layer's values, and the gradient to them. Both may be NULL */
} DvSample;

typedef struct DvIntegral DvIntegral;

/* `changes` has `count` differences, input minus seed, and must outlive it. It takes both samples' arrays. */
DvIntegral *dv_integral_new(const float *changes, int count, DvShape layer, DvSample seed, DvSample input);
void dv_integral_free(DvIntegral *integral);

/* The point that it wants next, or NAN once it is sharp or can take no more. */
double dv_integral_ask(const DvIntegral *integral);
/* Takes the sample of that point. */
void dv_integral_add(DvIntegral *integral, DvSample sample);

int dv_integral_count_points(const DvIntegral *integral);
double dv_integral_get_progress(const DvIntegral *integral);
/* One for each change, and one for each channel of the layer. */
const double *dv_integral_get_attributions(const DvIntegral *integral);
const double *dv_integral_get_conductances(const DvIntegral *integral);
/* The layer's values at the seed, or at the input. */
const float *dv_integral_get_values(const DvIntegral *integral, bool at_input);

void dv_sample_clear(DvSample *sample);
