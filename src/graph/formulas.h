/* Arithmetic that the CPU and the GPU share. It compiles as C and as CUDA. */
#pragma once

#include <math.h>

#include "graph/functions.h"
#include "graph/shape.h"

#ifndef DV_FORMULA
#define DV_FORMULA static inline
#define DV_REAL double
#endif

#define DV_GELU_SCALE 0.7978845608F /* √(2 / π) */
#define DV_GELU_CUBIC 0.044715F

/* NaN stays NaN. */
DV_FORMULA float dv_clip(float x, float low, float high)
{
    const float raised = x < low ? low : x;
    return raised > high ? high : raised;
}

DV_FORMULA float dv_sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}

DV_FORMULA float dv_softplus(float x)
{
    return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
}

DV_FORMULA float dv_normal_below(float x)
{
    return 0.5F * erfcf(-x / (float)G_SQRT2);
}

DV_FORMULA float dv_gelu_tanh(float x)
{
    return tanhf(DV_GELU_SCALE * (x + DV_GELU_CUBIC * x * x * x));
}

DV_FORMULA float dv_square(float x)
{
    return x * x;
}

/* Each function stands over its slope. */
/* clang-format off */
#define DV_CURVES(X) \
    X(LEAKY_RELU, leaky_relu, x < 0 ? f->a * x : x, \
      x > 0 ? 1 : f->a) \
    X(ELU, elu, x < 0 ? f->a * expm1f(x / f->b) : x, \
      x > 0 ? 1 : f->a / f->b * expf(x / f->b)) \
    X(CLIP, clip, dv_clip(x, f->a, f->b), \
      x > f->a && x < f->b) \
    X(HARD_SIGMOID, hard_sigmoid, dv_clip(f->a * x + f->b, 0, 1), \
      f->a * x + f->b > 0 && f->a * x + f->b < 1 ? f->a : 0) \
    X(SOFTPLUS, softplus, dv_softplus(x), \
      dv_sigmoid(x)) \
    X(SOFTSIGN, softsign, x / (1 + fabsf(x)), \
      1 / dv_square(1 + fabsf(x))) \
    X(ATAN, atan, atanf(x), \
      1 / (1 + x * x)) \
    X(QUANTIZE, quantize, f->a * dv_clip(rintf(x / f->a), f->b, f->c), \
      x / f->a > f->b && x / f->a < f->c) \
    X(HARD_SWISH, hard_swish, x * dv_clip(x / 6 + 0.5F, 0, 1), \
      x <= -3 ? 0 : x >= 3 ? 1 : x / 3 + 0.5F) \
    X(SWISH, swish, x * dv_sigmoid(x), \
      dv_sigmoid(x) * (1 + x * (1 - dv_sigmoid(x)))) \
    X(GELU, gelu, x * dv_normal_below(x), \
      dv_normal_below(x) + 0.5F * DV_GELU_SCALE * x * expf(-0.5F * x * x)) \
    X(GELU_TANH, gelu_tanh, 0.5F * x * (1 + dv_gelu_tanh(x)), \
      0.5F * (1 + dv_gelu_tanh(x) + \
              x * (1 - dv_square(dv_gelu_tanh(x))) * DV_GELU_SCALE * (1 + 3 * DV_GELU_CUBIC * x * x))) \
    X(MISH, mish, x * tanhf(dv_softplus(x)), \
      tanhf(dv_softplus(x)) + x * (1 - dv_square(tanhf(dv_softplus(x)))) * dv_sigmoid(x)) \
    X(ERF, erf, erff(x), \
      (float)G_SQRT2 * DV_GELU_SCALE * expf(-x * x)) \
    X(EXP, exp, expf(x), \
      expf(x)) \
    X(LOG, log, logf(x), \
      1 / x) \
    X(ABS, abs, fabsf(x), \
      (x > 0) - (x < 0)) \
    X(POWER, power, f->a == 2 ? x * x : powf(x, f->a), \
      f->a == 2 ? 2 * x : f->a * powf(x, f->a - 1))

#define DV_VALUE_CASE(function, name, value, slope) case DV_FUNCTION_##function: return f->gain * (float)(value);
#define DV_SLOPE_CASE(function, name, value, slope) case DV_FUNCTION_##function: return f->gain * (float)(slope);
/* clang-format on */

DV_FORMULA float dv_formula_value(const DvCurve *f, float x)
{
    switch (f->function) {
        DV_CURVES(DV_VALUE_CASE)
    default:
        return NAN;
    }
}

DV_FORMULA float dv_formula_slope(const DvCurve *f, float x)
{
    switch (f->function) {
        DV_CURVES(DV_SLOPE_CASE)
    default:
        return NAN;
    }
}

DV_FORMULA DV_REAL dv_formula_combine(DvCombine how, DV_REAL a, DV_REAL b)
{
    switch (how) {
    case DV_COMBINE_SUBTRACT:
        return a - b;
    case DV_COMBINE_MULTIPLY:
        return a * b;
    case DV_COMBINE_DIVIDE:
        return a / b;
    case DV_COMBINE_MAX:
        return a >= b || isnan(a) ? a : b;
    case DV_COMBINE_MIN:
        return a <= b || isnan(a) ? a : b;
    case DV_COMBINE_POWER:
        return pow(a, b);
    case DV_COMBINE_GREATER:
        return a > b;
    case DV_COMBINE_AT_LEAST:
        return a >= b;
    case DV_COMBINE_EQUAL:
        return a == b;
    case DV_COMBINE_IF:
        return b != 0 ? a : 0;
    case DV_COMBINE_UNLESS:
        return b == 0 ? a : 0;
    default:
        return a + b;
    }
}

/* The slope with respect to a (side 0) or b (side 1). */
DV_FORMULA DV_REAL dv_formula_combine_slope(DvCombine how, DV_REAL a, DV_REAL b, int side)
{
    switch (how) {
    case DV_COMBINE_SUBTRACT:
        return side ? -1 : 1;
    case DV_COMBINE_MULTIPLY:
        return side ? a : b;
    case DV_COMBINE_DIVIDE:
        return side ? -a / (b * b) : 1 / b;
    case DV_COMBINE_MAX:
        return (a >= b) != side;
    case DV_COMBINE_MIN:
        return (a <= b) != side;
    case DV_COMBINE_POWER:
        return side ? (a > 0 ? pow(a, b) * log(a) : 0) : b * pow(a, b - 1);
    case DV_COMBINE_GREATER:
    case DV_COMBINE_AT_LEAST:
    case DV_COMBINE_EQUAL:
        return 0;
    case DV_COMBINE_IF:
        return !side && b != 0;
    case DV_COMBINE_UNLESS:
        return !side && b == 0;
    default:
        return 1;
    }
}

/* How many taps an average divides by, along one axis. What hangs over the padding never counts. */
DV_FORMULA int dv_slide_count_averaged(DvSlide slide, int out, int length, bool count_padding)
{
    int count = 0;
    for (int k = 0; k < slide.size; k++) {
        const int in = out * slide.stride - slide.pad_before + k * slide.dilation;
        count += count_padding ? in < length + slide.pad_after : in >= 0 && in < length;
    }
    return count;
}

/* The output position along one axis whose tap `k` reads input position `in`, or -1. */
DV_FORMULA int dv_slide_find_reader(DvSlide slide, int in, int k, int outputs)
{
    const int start = in + slide.pad_before - k * slide.dilation;
    return start >= 0 && start % slide.stride == 0 && start / slide.stride < outputs ? start / slide.stride
                                                                                     : -1;
}
