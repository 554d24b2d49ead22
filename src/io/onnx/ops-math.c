/* Activations, arithmetic, and quantisation. */
#include <math.h>

#include "io/onnx/import.h"

static const DvValue *import_activation(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_build_activation(im->b, x, row->op);
}

/* The row has the defaults. */
static const DvValue *import_curve(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    DvCurve curve = row->curve;
    curve.a = dv_onnx_float(im, "alpha", curve.a);
    curve.b = g_str_equal(row->name, "Celu") ? curve.a : dv_onnx_float(im, "beta", curve.b);
    curve.gain = dv_onnx_float(im, "gamma", curve.gain);
    if (dv_onnx_choose(im, "approximate", (const char *const[]){"none", "tanh", NULL}) == 1)
        curve.function = DV_FUNCTION_GELU_TANH;
    if (curve.function == DV_FUNCTION_SWISH && curve.a != 1)
        return dv_build_refuse(im->b, "alpha");
    return dv_build_curve(im->b, x, curve);
}

static const DvValue *import_clip(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const float low = dv_onnx_scalar(im, "min", 1, -INFINITY);
    return dv_build_curve(im->b, x, DV_CURVE(CLIP, .a = low, .b = dv_onnx_scalar(im, "max", 2, INFINITY)));
}

static const DvValue *import_prelu(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_build_prelu(im->b, dv_value_is_constant(x) ? dv_build_refuse(im->b, "X") : x,
                          dv_onnx_input(im, 1));
}

static const DvValue *import_combine(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const bool averages = row->combine == DV_COMBINE_MEAN;
    const bool picks = row->combine == DV_COMBINE_MAX || row->combine == DV_COMBINE_MIN;
    const bool is_exact = row->combine <= DV_COMBINE_MULTIPLY && dv_onnx_get_type(im->type).size > 2;
    for (gsize i = 1; x && (i < im->node->n_input || (i == 1 && row->most_inputs == 2)); i++)
        x = dv_build_combine(im->b, x, averages ? DV_COMBINE_ADD : row->combine, dv_onnx_input(im, i));
    /* Only the constants that work out shapes are divided as integers. */
    if (x && dv_onnx_is_whole(im->type) && !x->integer && !picks && !is_exact)
        return dv_onnx_refuse_whole(im);
    return averages ? dv_build_combine(im->b, x, DV_COMBINE_DIVIDE,
                                       dv_build_scalar(im->b, (double)im->node->n_input))
                    : x;
}

static const DvValue *import_negate(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    DvValue *zero = dv_build_constant(im->b, (DvDims){0}, x->integer, NULL);
    return dv_build_combine(im->b, zero, DV_COMBINE_SUBTRACT, x);
}

/* ---- Quantisation. The whole numbers in between are kept as floats. ---- */

/* The scale, or the zero point, shaped to broadcast. */
static const DvValue *get_parameter(DvOnnxImport *im, const DvValue *x, gsize index)
{
    const DvValue *value =
        index == 2 && !dv_onnx_has_input(im, 2) ? dv_build_scalar(im->b, 0) : dv_onnx_constant(im, index);
    if (dv_onnx_int(im, "block_size", 0) != 0)
        return dv_build_refuse(im->b, "block_size");
    return !value             ? NULL
           : value->size == 1 ? dv_build_reshape(im->b, value, (DvDims){0})
                              : dv_build_align(im->b, value, x, dv_onnx_int(im, "axis", 1));
}

static const DvValue *import_quantize(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *scale = get_parameter(im, x, 1);
    const DvValue *zero = get_parameter(im, x, 2);
    if (!scale || !zero)
        return NULL;
    const bool is_typed = dv_onnx_has_input(im, 2);
    const int asked = dv_onnx_int(im, "output_dtype", 0);
    im->type = is_typed ? dv_onnx_type_of(im, im->node->input[2]) : asked ? (DvOnnxType)asked : DV_ONNX_UINT8;
    const DvValue *range = dv_onnx_new_constant(im, (DvDims){0}, im->type);
    if (!range || range->low == range->high)
        return dv_build_refuse(im->b, is_typed ? "y_zero_point" : "output_dtype");
    const float low = range->low;
    const float high = range->high;

    /* With one scale, the rounding is done in the input's own units, and the rest cancels against its
     * inverse. */
    const bool simple = scale->size == 1 && zero->size == 1 && !dv_value_is_constant(x);
    const float shift = simple ? (float)dv_value_get(zero, 0) : 0;
    if (simple)
        x = dv_build_curve(
            im->b, x,
            DV_CURVE(QUANTIZE, .a = (float)dv_value_get(scale, 0), .b = low - shift, .c = high - shift));
    x = dv_build_combine(im->b, x, DV_COMBINE_DIVIDE, scale);
    x = dv_build_combine(im->b, simple ? x : dv_build_curve(im->b, x, row->curve), DV_COMBINE_ADD, zero);
    return simple ? x : dv_build_curve(im->b, x, DV_CURVE(CLIP, .a = low, .b = high));
}

static const DvValue *import_dequantize(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    im->type = DV_ONNX_FLOAT;
    const DvValue *centred = dv_build_combine(im->b, x, DV_COMBINE_SUBTRACT, get_parameter(im, x, 2));
    return dv_build_combine(im->b, centred, DV_COMBINE_MULTIPLY, get_parameter(im, x, 1));
}

#define CURVE(name, ...) .curve = {.function = DV_FUNCTION_##name, .gain = 1, __VA_ARGS__}
#define ROUND CURVE(QUANTIZE, .a = 1, .b = -INFINITY, .c = INFINITY)

const DvOnnxRow dv_onnx_math_rows[] = {
    ROW("Abs", curve, 1, "", CURVE(ABS, )),
    ROW("Add", combine, 2, ""),
    ROW("Atan", curve, 1, "", CURVE(ATAN, )),
    ROW("Celu", curve, 1, "alpha:f", CURVE(ELU, .a = 1)),
    ROW("Clip", clip, 3, "max:f min:f"),
    ROW("DequantizeLinear", dequantize, 3, "axis:i block_size:i output_dtype:i"),
    ROW("Div", combine, 2, "", .combine = DV_COMBINE_DIVIDE),
    ROW("Elu", curve, 1, "alpha:f", CURVE(ELU, .a = 1, .b = 1)),
    ROW("Erf", curve, 1, "", CURVE(ERF, )),
    ROW("Exp", curve, 1, "", CURVE(EXP, )),
    ROW("Gelu", curve, 1, "approximate:s", CURVE(GELU, )),
    ROW("HardSigmoid", curve, 1, "alpha:f beta:f", CURVE(HARD_SIGMOID, .a = 0.2F, .b = 0.5F)),
    ROW("HardSwish", curve, 1, "", CURVE(HARD_SWISH, )),
    ROW("LeakyRelu", curve, 1, "alpha:f", CURVE(LEAKY_RELU, .a = 0.01F)),
    ROW("Log", curve, 1, "", CURVE(LOG, )),
    ROW("Max", combine, MANY, "", .combine = DV_COMBINE_MAX),
    ROW("Mean", combine, MANY, "", .combine = DV_COMBINE_MEAN),
    ROW("Min", combine, MANY, "", .combine = DV_COMBINE_MIN),
    ROW("Mish", curve, 1, "", CURVE(MISH, )),
    ROW("Mul", combine, 2, "", .combine = DV_COMBINE_MULTIPLY),
    ROW("Neg", negate, 1, ""),
    ROW("Pow", combine, 2, "", .combine = DV_COMBINE_POWER),
    ROW("PRelu", prelu, 2, ""),
    ROW("QuantizeLinear", quantize, 3, "axis:i block_size:i output_dtype:i precision:i saturate:i", ROUND),
    ROW("Reciprocal", curve, 1, "", CURVE(POWER, .a = -1)),
    ROW("Relu", activation, 1, "", .op = DV_OP_RELU),
    ROW("Round", curve, 1, "", ROUND),
    ROW("Selu", curve, 1, "alpha:f gamma:f", .curve = {DV_FUNCTION_ELU, DV_SELU_GAIN, DV_SELU_ALPHA, .b = 1}),
    ROW("Sigmoid", activation, 1, "", .op = DV_OP_SIGMOID),
    ROW("Softplus", curve, 1, "", CURVE(SOFTPLUS, )),
    ROW("Softsign", curve, 1, "", CURVE(SOFTSIGN, )),
    ROW("Sqrt", curve, 1, "", CURVE(POWER, .a = 0.5F)),
    ROW("Sub", combine, 2, "", .combine = DV_COMBINE_SUBTRACT),
    ROW("Sum", combine, MANY, ""),
    ROW("Swish", curve, 1, "alpha:f", CURVE(SWISH, .a = 1)),
    ROW("Tanh", activation, 1, "", .op = DV_OP_TANH),
    {0},
};
