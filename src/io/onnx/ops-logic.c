/* Comparisons, the choices that they make, and casts. True and false are the floats 1 and 0. */
#include <math.h>

#include "io/onnx/import.h"

static const DvValue *against(DvOnnxImport *im, const DvValue *x, DvCombine how, double number)
{
    return dv_build_combine(im->b, x, how, dv_build_scalar(im->b, number));
}

static const DvValue *negate(DvOnnxImport *im, const DvValue *x)
{
    return against(im, x, DV_COMBINE_EQUAL, 0);
}

static const DvValue *import_compare(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *y = dv_onnx_input(im, 1);
    im->type = DV_ONNX_BOOL;
    return dv_build_combine(im->b, row->swaps ? y : x, row->combine, row->swaps ? x : y);
}

static const DvValue *import_not(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return negate(im, x);
}

static const DvValue *import_xor(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return negate(im, dv_build_combine(im->b, x, DV_COMBINE_EQUAL, dv_onnx_input(im, 1)));
}

static const DvValue *import_is_nan(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    im->type = DV_ONNX_BOOL;
    return negate(im, dv_build_combine(im->b, x, DV_COMBINE_EQUAL, x));
}

static const DvValue *import_is_infinite(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *none = against(im, x, DV_COMBINE_GREATER, INFINITY);
    im->type = DV_ONNX_BOOL;
    return dv_build_combine(
        im->b, dv_onnx_int(im, "detect_positive", 1) ? against(im, x, DV_COMBINE_EQUAL, INFINITY) : none,
        DV_COMBINE_MAX,
        dv_onnx_int(im, "detect_negative", 1) ? against(im, x, DV_COMBINE_EQUAL, -INFINITY) : none);
}

static const DvValue *import_where(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *if_true = dv_onnx_input(im, 1);
    if (if_true)
        im->type = dv_onnx_type_of(im, im->node->input[1]);
    return dv_build_where(im->b, x, if_true, dv_onnx_input(im, 2));
}

static const DvValue *import_threshold(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_build_where(im->b, against(im, x, DV_COMBINE_GREATER, dv_onnx_float(im, "alpha", 1)), x,
                          dv_build_scalar(im->b, 0));
}

static const DvValue *import_sign(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *below = dv_build_combine(im->b, dv_build_scalar(im->b, 0), DV_COMBINE_GREATER, x);
    return dv_build_combine(im->b, against(im, x, DV_COMBINE_GREATER, 0), DV_COMBINE_SUBTRACT, below);
}

/* ---- Casts ---- */

static const DvValue *cast_constant(DvOnnxImport *im, const DvValue *x)
{
    DvValue *y = dv_onnx_new_constant(im, x->dims, im->type);
    for (int i = 0; y && i < y->size; i++) {
        const double value = dv_onnx_is_whole(im->type) ? trunc(dv_value_get(x, i)) : dv_value_get(x, i);
        if (y->low < y->high && !(value >= y->low && value <= y->high))
            return dv_onnx_refuse_whole(im);
        dv_value_set(y, i, value);
    }
    if (y)
        y->name = x->name;
    return y;
}

/* Whether every value of one whole type is a value of the other. Those that come from the input are small. */
static bool fits(DvOnnxType from, DvOnnxType to)
{
    const DvNumberType source = dv_onnx_get_type(from);
    const DvNumberType target = dv_onnx_get_type(to);
    const bool keeps_sign = source.kind == DV_NUMBER_UNSIGNED || target.kind == DV_NUMBER_SIGNED;
    return from == DV_ONNX_BOOL || (keeps_sign && target.size > MIN(source.size, 2));
}

/* Everything that depends on the input is float32 here, whatever floats the file has. */
static const DvValue *import_cast(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvOnnxType from = im->type;
    if (row->most_inputs > 1 && !dv_onnx_input(im, 1))
        return NULL;
    im->type =
        row->most_inputs > 1 ? dv_onnx_type_of(im, im->node->input[1]) : (DvOnnxType)dv_onnx_int(im, "to", 0);
    if (dv_onnx_get_type(im->type).size == 0)
        return dv_build_refuse(im->b, "to");
    if (im->type == from || (!dv_onnx_is_whole(im->type) && !x->integer))
        return x;
    if (im->type == DV_ONNX_BOOL)
        return negate(im, negate(im, x));
    if (dv_value_is_constant(x))
        return cast_constant(im, x);
    return dv_onnx_is_whole(from) && fits(from, im->type) ? x : dv_onnx_refuse_whole(im);
}

/* These two matter only for float8, which is refused. */
#define CAST_ATTRIBUTES "saturate:i round_mode:s"

const DvOnnxRow dv_onnx_logic_rows[] = {
    ROW("And", compare, 2, "", .combine = DV_COMBINE_MIN),
    ROW("Cast", cast, 1, "to:i " CAST_ATTRIBUTES),
    ROW("CastLike", cast, 2, CAST_ATTRIBUTES),
    ROW("Equal", compare, 2, "", .combine = DV_COMBINE_EQUAL),
    ROW("Greater", compare, 2, "", .combine = DV_COMBINE_GREATER),
    ROW("GreaterOrEqual", compare, 2, "", .combine = DV_COMBINE_AT_LEAST),
    ROW("IsInf", is_infinite, 1, "detect_negative:i detect_positive:i"),
    ROW("IsNaN", is_nan, 1, ""),
    ROW("Less", compare, 2, "", .combine = DV_COMBINE_GREATER, .swaps = true),
    ROW("LessOrEqual", compare, 2, "", .combine = DV_COMBINE_AT_LEAST, .swaps = true),
    ROW("Not", not, 1, ""),
    ROW("Or", compare, 2, "", .combine = DV_COMBINE_MAX),
    ROW("Sign", sign, 1, ""),
    ROW("ThresholdedRelu", threshold, 1, "alpha:f"),
    ROW("Where", where, 3, ""),
    ROW("Xor", xor, 2, ""),
    {0},
};
