/* The functions of one value that a graph can apply. formulas.h has their values and slopes. */
#pragma once

typedef enum {
    DV_FUNCTION_LEAKY_RELU,   /* a·x below 0 */
    DV_FUNCTION_ELU,          /* a·(exp(x / b) − 1) below 0 */
    DV_FUNCTION_CLIP,         /* To a..b */
    DV_FUNCTION_HARD_SIGMOID, /* a·x + b, clipped to 0..1 */
    DV_FUNCTION_SOFTPLUS,
    DV_FUNCTION_SOFTSIGN,
    DV_FUNCTION_ATAN,
    DV_FUNCTION_QUANTIZE,   /* a·round(x / a), with the rounded value clipped to b..c. Its slope is 1 between
                               them */
    DV_FUNCTION_HARD_SWISH, /* From here to mish, exporters spell them out in several operators */
    DV_FUNCTION_SWISH,
    DV_FUNCTION_GELU,
    DV_FUNCTION_GELU_TANH,
    DV_FUNCTION_MISH,
    DV_FUNCTION_ERF, /* From here on they are arithmetic, and no layer's activation */
    DV_FUNCTION_EXP,
    DV_FUNCTION_LOG,
    DV_FUNCTION_ABS,
    DV_FUNCTION_POWER, /* To the a */
    DV_N_FUNCTIONS,
} DvFunction;

/* gain · function(x). */
typedef struct {
    DvFunction function;
    float gain, a, b, c;
} DvCurve;

#define DV_CURVE(name, ...) ((DvCurve){.function = DV_FUNCTION_##name, .gain = 1, __VA_ARGS__})

#define DV_SELU_GAIN 1.05070102F
#define DV_SELU_ALPHA 1.67326319F
#define DV_SELU ((DvCurve){DV_FUNCTION_ELU, DV_SELU_GAIN, DV_SELU_ALPHA, .b = 1})

/* How two values, or for a reduction many, become one. */
typedef enum {
    DV_COMBINE_ADD,
    DV_COMBINE_SUBTRACT,
    DV_COMBINE_MULTIPLY,
    DV_COMBINE_DIVIDE,
    DV_COMBINE_MAX, /* Of equal values, the first takes the gradient */
    DV_COMBINE_MIN,
    DV_COMBINE_POWER,
    DV_COMBINE_GREATER, /* These three give 1 or 0, and have no slope */
    DV_COMBINE_AT_LEAST,
    DV_COMBINE_EQUAL,
    DV_COMBINE_IF, /* The first value if the second is not 0, and otherwise 0, even for an infinity */
    DV_COMBINE_UNLESS,
    DV_COMBINE_EITHER, /* The sum of an IF and an UNLESS on one condition, and so a choice of two values */
    DV_COMBINE_MEAN,   /* For reductions only, which can also add, or take the max or the min */
} DvCombine;
