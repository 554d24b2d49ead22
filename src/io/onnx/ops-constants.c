/* Constants, and the operators with which exporters work out shapes. All are computed once, on loading. */
#include <math.h>

#include "io/onnx/import.h"

static const DvValue *import_constant(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const Pb__Attribute *tensor = dv_onnx_find(im, "value");
    const Pb__Attribute *floats = dv_onnx_find(im, "value_floats");
    const Pb__Attribute *whole = dv_onnx_find(im, "value_int");
    const Pb__Attribute *single = dv_onnx_find(im, "value_float");
    if (im->node->n_attribute != 1 || (tensor && !tensor->t))
        return dv_build_refuse(im->b, "value");
    im->type = tensor ? (DvOnnxType)tensor->t->data_type : floats || single ? DV_ONNX_FLOAT : DV_ONNX_INT64;
    if (tensor)
        return dv_onnx_decode_tensor(im, tensor->t, im->node->output[0]);
    if (!floats && !whole && !single)
        return dv_onnx_list(im, "value_ints", DV_NO_INPUT);
    DvValue *value = floats ? dv_build_constant(im->b, DV_DIMS((int)floats->n_floats), false, floats->floats)
                            : dv_onnx_new_constant(im, (DvDims){0}, im->type);
    if (value && !floats)
        dv_value_set(value, 0, whole ? (double)whole->i : single->f);
    if (value)
        value->name = im->node->output[0];
    return value;
}

static const DvValue *import_filled(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    im->type = DV_ONNX_FLOAT;
    const DvValue *fill = dv_onnx_find(im, "value") ? import_constant(im, x, row) : dv_build_scalar(im->b, 0);
    return dv_build_expand(im->b, dv_build_reshape(im->b, fill, (DvDims){0}),
                           dv_onnx_to_dims(im, dv_onnx_constant(im, 0)));
}

static const DvValue *import_shape(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int rank = x->dims.rank;
    int ends[] = {dv_onnx_int(im, "start", 0), dv_onnx_int(im, "end", rank)};
    for (int i = 0; i < 2; i++)
        ends[i] = CLAMP(ends[i] + (ends[i] < 0 ? rank : 0), 0, rank);
    im->type = DV_ONNX_INT64;
    DvValue *shape = dv_build_constant(im->b, DV_DIMS(MAX(ends[1] - ends[0], 0)), true, NULL);
    for (int i = 0; shape && i < shape->size; i++)
        dv_value_set(shape, i, x->dims.sizes[ends[0] + i]);
    return shape;
}

static const DvValue *import_product(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    if (!dv_onnx_constant(im, 0) || x->dims.rank != 1)
        return dv_build_refuse(im->b, "axes");
    if (dv_onnx_to_axes(im, dv_onnx_list(im, "axes", 1), 1) == 0 &&
        dv_onnx_int(im, "noop_with_empty_axes", 0))
        return x;
    DvValue *y =
        dv_build_constant(im->b, (DvDims){dv_onnx_int(im, "keepdims", 1) != 0, {1}}, x->integer, NULL);
    for (int i = -1; y && i < x->size; i++)
        dv_value_set(y, 0, i < 0 ? 1 : dv_value_get(y, 0) * dv_value_get(x, i));
    return y;
}

static const DvValue *import_range(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    double parts[3]; /* The start, the limit and the step */
    for (gsize k = 0; k < 3; k++) {
        const DvValue *part = dv_onnx_constant(im, k);
        if (!part || part->size != 1)
            return dv_build_refuse(im->b, "limit");
        parts[k] = dv_value_get(part, 0);
    }
    const double count = ceil((parts[1] - parts[0]) / parts[2]);
    if (!isfinite(count))
        return dv_build_refuse(im->b, "delta");
    DvValue *y = dv_build_constant(im->b, DV_DIMS((int)CLAMP(count, 0, G_MAXINT)), x->integer, NULL);
    for (int i = 0; y && i < y->size; i++)
        dv_value_set(y, i, parts[0] + i * parts[2]);
    return y;
}

static const DvValue *import_floor(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    DvValue *y = dv_onnx_constant(im, 0) ? dv_build_constant(im->b, x->dims, x->integer, NULL) : NULL;
    for (int i = 0; y && i < y->size; i++)
        dv_value_set(y, i, row->swaps ? ceil(dv_value_get(x, i)) : floor(dv_value_get(x, i)));
    return y;
}

static const DvValue *import_mod(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *divisor = dv_onnx_constant(im, 0) ? dv_onnx_constant(im, 1) : NULL;
    const DvValue *left = divisor ? dv_build_expand(im->b, x, divisor->dims) : NULL;
    const DvValue *right = left ? dv_build_expand(im->b, divisor, left->dims) : NULL;
    DvValue *y = right ? dv_build_constant(im->b, left->dims, x->integer, NULL) : NULL;
    const bool truncates = dv_onnx_int(im, "fmod", 0) != 0;
    for (int i = 0; y && i < y->size; i++) {
        const double a = dv_value_get(left, i);
        const double b = dv_value_get(right, i);
        dv_value_set(y, i, truncates ? fmod(a, b) : a - b * floor(a / b));
    }
    return y;
}

const DvOnnxRow dv_onnx_constant_rows[] = {
    ROW("Ceil", floor, 1, "", .swaps = true),
    ROW("Constant", constant, 0, "value:t value_float:f value_floats:F value_int:i value_ints:I"),
    ROW("ConstantOfShape", filled, 1, "value:t"),
    ROW("Floor", floor, 1, ""),
    ROW("Mod", mod, 2, "fmod:i"),
    ROW("Range", range, 3, "stash_type:i"),
    ROW("ReduceProd", product, 2, "axes:I keepdims:i noop_with_empty_axes:i"),
    ROW("Shape", shape, 1, "end:i start:i"),
    {0},
};
