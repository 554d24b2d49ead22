/* Estimates from a sample, with their 95% intervals. */
#pragma once

#include <glib.h>

/* Each is NAN where the sample is too small to say. */
typedef struct {
    double value, low, high;
} DvEstimate;

/* Wilson's interval. */
DvEstimate dv_estimate_share(int hits, int trials);

/* The chance of at least so many heads in so many tosses of a fair coin, which is the p of a one-sided sign
 * test. */
double dv_estimate_sign_test(int heads, int tosses);

/* Student's interval, for values that cannot be negative. `values` holds doubles. */
DvEstimate dv_estimate_mean(const GArray *values);

/* An interval between two of the values, which assumes nothing about their distribution. It sorts them. */
DvEstimate dv_estimate_median(GArray *values);

/* The share of `total` things that a sample has covered. `sole_squares` sums, over its members, the square of
 * how many each alone covers. By Efron and Stein's inequality that bounds the variance, so the interval errs
 * on the wide side. */
DvEstimate dv_estimate_covered(int covered, int total, double sole_squares);
