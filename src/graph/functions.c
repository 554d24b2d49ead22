#include "graph/functions.h"

#include <glib.h>
#include <math.h>

#define GELU_SCALE 0.7978845608F /* √(2 / π) */
#define GELU_CUBIC 0.044715F

/* NaN stays NaN. */
static float clip(float x, float low, float high)
{
    const float raised = x < low ? low : x;
    return raised > high ? high : raised;
}

static float sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}

static float softplus(float x)
{
    return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
}

static float normal_below(float x)
{
    return 0.5F * erfcf(-x / (float)G_SQRT2);
}

static float gelu_tanh(float x)
{
    return tanhf(GELU_SCALE * (x + GELU_CUBIC * x * x * x));
}

static float square(float x)
{
    return x * x;
}

/* Each function stands over its slope. */
#define DEFINE(name, value, slope)                                                                           \
    static float name##_value(const DvCurve *f, float x)                                                     \
    {                                                                                                        \
        return (value);                                                                                      \
    }                                                                                                        \
    static float name##_slope(const DvCurve *f, float x)                                                     \
    {                                                                                                        \
        return (slope);                                                                                      \
    }

/* clang-format off */
DEFINE(leaky_relu, x < 0 ? f->a * x : x,
       x > 0 ? 1 : f->a)
DEFINE(elu, x < 0 ? f->a * expm1f(x / f->b) : x,
       x > 0 ? 1 : f->a / f->b * expf(x / f->b))
DEFINE(clip, clip(x, f->a, f->b),
       x > f->a && x < f->b)
DEFINE(hard_sigmoid, clip(f->a * x + f->b, 0, 1),
       f->a * x + f->b > 0 && f->a * x + f->b < 1 ? f->a : 0)
DEFINE(softplus, softplus(x),
       sigmoid(x))
DEFINE(softsign, x / (1 + fabsf(x)),
       1 / square(1 + fabsf(x)))
DEFINE(atan, atanf(x),
       1 / (1 + x * x))
DEFINE(quantize, f->a * clip(rintf(x / f->a), f->b, f->c),
       x / f->a > f->b && x / f->a < f->c)
DEFINE(hard_swish, x * clip(x / 6 + 0.5F, 0, 1),
       x <= -3 ? 0 : x >= 3 ? 1 : x / 3 + 0.5F)
DEFINE(swish, x * sigmoid(x),
       sigmoid(x) * (1 + x * (1 - sigmoid(x))))
DEFINE(gelu, x * normal_below(x),
       normal_below(x) + 0.5F * GELU_SCALE * x * expf(-0.5F * x * x))
DEFINE(gelu_tanh, 0.5F * x * (1 + gelu_tanh(x)),
       0.5F * (1 + gelu_tanh(x) + x * (1 - square(gelu_tanh(x))) * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x)))
DEFINE(mish, x * tanhf(softplus(x)),
       tanhf(softplus(x)) + x * (1 - square(tanhf(softplus(x)))) * sigmoid(x))
DEFINE(erf, erff(x),
       (float)G_SQRT2 * GELU_SCALE * expf(-x * x))
DEFINE(exp, expf(x),
       expf(x))
DEFINE(log, logf(x),
       1 / x)
DEFINE(abs, fabsf(x),
       (x > 0) - (x < 0))
DEFINE(power, f->a == 2 ? x * x : powf(x, f->a),
       f->a == 2 ? 2 * x : f->a * powf(x, f->a - 1))

#define ROW(name) {#name, name##_value, name##_slope}

static const struct {
    const char *name;
    float (*value)(const DvCurve *curve, float x);
    float (*slope)(const DvCurve *curve, float x);
} table[DV_N_FUNCTIONS] = {
    ROW(leaky_relu), ROW(elu), ROW(clip), ROW(hard_sigmoid), ROW(softplus), ROW(softsign), ROW(atan), ROW(quantize),
    ROW(hard_swish), ROW(swish), ROW(gelu), ROW(gelu_tanh), ROW(mish), ROW(erf), ROW(exp), ROW(log), ROW(abs),
    ROW(power),
};
/* clang-format on */

float dv_curve_get_value(const DvCurve *curve, float x)
{
    return curve->gain * table[curve->function].value(curve, x);
}

float dv_curve_get_slope(const DvCurve *curve, float x)
{
    return curve->gain * table[curve->function].slope(curve, x);
}

const char *dv_function_get_name(DvFunction function)
{
    return table[function].name;
}

double dv_combine(DvCombine how, double a, double b)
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
    default:
        return a + b;
    }
}

double dv_combine_get_slope(DvCombine how, double a, double b, int side)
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
    default:
        return 1;
    }
}
