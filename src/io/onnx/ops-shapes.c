/* The operators that move values about, and those with which exporters work out shapes. */
#include <math.h>

#include "graph/builder-private.h"
#include "io/onnx/import.h"

static const DvValue *import_nothing(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return x;
}

static const DvValue *import_dropout(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const bool drops =
        dv_onnx_scalar(im, "training_mode", 2, 0) != 0 && dv_onnx_scalar(im, "ratio", 1, 0.5F) != 0;
    return drops ? dv_build_refuse(im->b, "training_mode") : x;
}

/* ---- Views ---- */

static const DvValue *import_reshape(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    DvDims dims = dv_onnx_to_dims(im, dv_onnx_constant(im, 1));
    double size = 1;
    for (int i = 0; i < dims.rank; i++) {
        if (dims.sizes[i] == 0 && i < x->dims.rank && !dv_onnx_int(im, "allowzero", 0))
            dims.sizes[i] = x->dims.sizes[i];
        size *= dims.sizes[i];
    }
    /* A model with a fixed batch has it written into its shapes. */
    if (im->batch > 1 && !dv_value_is_constant(x) && dims.rank > 0 && dims.sizes[0] % im->batch == 0 &&
        size != x->size)
        dims.sizes[0] /= (int)MIN(im->batch, G_MAXINT);
    return dv_build_reshape(im->b, x, dims);
}

static const DvValue *import_flatten(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_build_flatten(im->b, x, dv_onnx_int(im, "axis", 1));
}

static const DvValue *import_squeeze(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const unsigned axes = dv_onnx_to_axes(im, dv_onnx_list(im, "axes", 1), x->dims.rank);
    const bool keeps_batch = im->batch > 1 && !dv_value_is_constant(x);
    DvDims dims = {0};
    for (int i = 0; i < x->dims.rank; i++)
        if (axes ? !(axes >> i & 1) : x->dims.sizes[i] != 1 || (i == 0 && keeps_batch))
            dims.sizes[dims.rank++] = x->dims.sizes[i];
    return dv_build_reshape(im->b, x, dims);
}

static const DvValue *import_unsqueeze(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *list = dv_onnx_list(im, "axes", 1);
    if (!list || x->dims.rank + list->size > DV_MAX_RANK)
        return dv_build_refuse(im->b, "axes");
    DvDims dims = {.rank = x->dims.rank + list->size};
    const unsigned axes = dv_onnx_to_axes(im, list, dims.rank);
    for (int i = 0, from = 0; i < dims.rank; i++)
        dims.sizes[i] = axes >> i & 1 || from == x->dims.rank ? 1 : x->dims.sizes[from++];
    return dv_build_reshape(im->b, x, dims);
}

static const DvValue *import_transpose(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    DvDims order = x->dims;
    for (int i = 0; i < order.rank; i++)
        order.sizes[i] = order.rank - 1 - i;
    return dv_build_transpose(
        im->b, x,
        dv_onnx_find(im, "perm") ? dv_onnx_to_dims(im, dv_onnx_list(im, "perm", DV_NO_INPUT)) : order);
}

static const DvValue *import_concat(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    for (gsize i = 1; x && i < im->node->n_input; i++)
        x = dv_build_concat(im->b, x, dv_onnx_input(im, i), dv_onnx_int(im, "axis", 1));
    return x;
}

static const DvValue *import_split(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int axis = dv_build_axis(im->b, dv_onnx_int(im, "axis", 0), x->dims.rank);
    const DvValue *lengths = dv_onnx_list(im, "split", 1);
    const int count = (int)im->node->n_output;
    const DvValue *first = NULL;
    for (int i = 0, start = 0; !im->b->error && i < count; i++) {
        const int left = x->dims.sizes[axis] - start;
        const int length = dv_onnx_at(lengths, i, MIN((x->dims.sizes[axis] + count - 1) / count, left));
        const DvValue *part = length < 0 || length > left ? dv_build_refuse(im->b, "split")
                                                          : dv_build_slice(im->b, x, axis, start, 1, length);
        g_hash_table_insert(im->values, im->node->output[i], (gpointer)part);
        first = i == 0 ? part : first;
        start += length;
    }
    return first;
}

static const DvValue *import_slice(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *starts = dv_onnx_list(im, "starts", 1);
    const DvValue *ends = dv_onnx_list(im, "ends", 2);
    const DvValue *axes = dv_onnx_list(im, "axes", 3);
    const DvValue *steps = dv_onnx_list(im, "steps", 4);
    const int count = dv_onnx_to_dims(im, starts).rank;
    for (int i = 0; x && i < count; i++) {
        const int axis = dv_build_axis(im->b, dv_onnx_at(axes, i, i), x->dims.rank);
        const int step = dv_onnx_at(steps, i, 1);
        if (axis < 0 || step == 0)
            return dv_build_refuse(im->b, "steps");
        const int length = x->dims.sizes[axis];
        int start = dv_onnx_at(starts, i, 0);
        int end = dv_onnx_at(ends, i, length);
        start = CLAMP(start + (start < 0 ? length : 0), 0, length - (step < 0));
        end = CLAMP(end + (end < 0 ? length : 0), -(step < 0), length - (step < 0));
        x = dv_build_slice(im->b, x, axis, start, step, (int)MAX(ceil((double)(end - start) / step), 0));
    }
    return x;
}

static const DvValue *import_pad(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *pads = dv_onnx_list(im, "pads", 1);
    const DvValue *axes = dv_onnx_list(im, NULL, 3);
    const float fill = dv_onnx_scalar(im, "value", 2, 0);
    const DvPadMode mode = dv_onnx_says(im, "mode", "reflect") ? DV_PAD_REFLECT
                           : dv_onnx_says(im, "mode", "edge")  ? DV_PAD_EDGE
                           : dv_onnx_says(im, "mode", "wrap")  ? DV_PAD_WRAP
                                                               : DV_PAD_CONSTANT;
    const int count = axes ? axes->size : x->dims.rank;
    if (!pads || pads->size != 2 * count || count > DV_MAX_RANK)
        return dv_build_refuse(im->b, "pads");
    for (int i = 0; i < count; i++)
        x = dv_build_pad(im->b, x, dv_onnx_at(axes, i, i), dv_onnx_at(pads, i, 0),
                         dv_onnx_at(pads, count + i, 0), mode, fill);
    return x;
}

static const DvValue *import_tile(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvDims repeats = dv_onnx_to_dims(im, dv_onnx_constant(im, 1));
    for (int i = 0; x && i < MIN(repeats.rank, x->dims.rank); i++)
        x = dv_build_pad(im->b, x, i, 0,
                         (int)CLAMP((repeats.sizes[i] - 1.0) * x->dims.sizes[i], -G_MAXINT, G_MAXINT),
                         DV_PAD_WRAP, 0);
    return x;
}

static const DvValue *import_expand(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_build_expand(im->b, x, dv_onnx_to_dims(im, dv_onnx_constant(im, 1)));
}

static const DvValue *import_gather(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int axis = dv_build_axis(im->b, dv_onnx_int(im, "axis", 0), x->dims.rank);
    const DvValue *indices = dv_onnx_constant(im, 1);
    if (axis < 0 || !indices || x->dims.rank - 1 + indices->dims.rank > DV_MAX_RANK)
        return dv_build_refuse(im->b, "indices");
    int *places = dv_build_hold(im->b, indices->size, sizeof *places);
    for (int i = 0; places && i < indices->size; i++) {
        const int index = dv_onnx_at(indices, i, 0);
        places[i] = index < 0 && index >= -x->dims.sizes[axis] ? index + x->dims.sizes[axis] : ABS(index);
    }
    DvDims dims = {0};
    for (int i = 0; i < x->dims.rank; i++)
        for (int k = 0; k < (i == axis ? indices->dims.rank : 1); k++)
            dims.sizes[dims.rank++] = i == axis ? indices->dims.sizes[k] : x->dims.sizes[i];
    return dv_build_reshape(im->b, dv_build_take(im->b, x, axis, places, indices->size, 0), dims);
}

/* ---- Constants ---- */

static const DvValue *import_constant(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const Pb__Attribute *tensor = dv_onnx_find(im, "value");
    const Pb__Attribute *floats = dv_onnx_find(im, "value_floats");
    const Pb__Attribute *whole = dv_onnx_find(im, "value_int");
    if (tensor && tensor->t)
        return dv_onnx_decode_tensor(im, tensor->t);
    if (floats)
        return dv_build_constant(im->b, DV_DIMS((int)floats->n_floats), false, floats->floats);
    if (dv_onnx_find(im, "value_ints"))
        return dv_onnx_list(im, "value_ints", DV_NO_INPUT);
    if (!whole && !dv_onnx_find(im, "value_float"))
        return dv_build_refuse(im->b, "value");
    DvValue *value = dv_build_constant(im->b, (DvDims){0}, whole != NULL, NULL);
    if (value)
        dv_value_set(value, 0, whole ? (double)whole->i : dv_onnx_float(im, "value_float", 0));
    return value;
}

static const DvValue *import_filled(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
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
    DvValue *shape = dv_build_constant(im->b, DV_DIMS(MAX(ends[1] - ends[0], 0)), true, NULL);
    for (int i = 0; shape && i < shape->size; i++)
        dv_value_set(shape, i, x->dims.sizes[ends[0] + i]);
    return shape;
}

/* Everything that depends on the input is float32 here, whatever floats the file has. */
static const DvValue *import_cast(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int code = dv_onnx_int(im, "to", 1);
    const DvValue *like = dv_onnx_has_input(im, 1) ? dv_onnx_input(im, 1) : NULL;
    const bool integer = like ? like->integer : dv_onnx_get_type(code).kind >= DV_NUMBER_SIGNED;
    if (dv_onnx_get_type(code).size == 0 || (integer && !dv_value_is_constant(x)))
        return dv_build_refuse(im->b, "to");
    DvValue *y = dv_value_is_constant(x) && (integer != x->integer || code == 9)
                     ? dv_build_constant(im->b, x->dims, integer, NULL)
                     : NULL;
    for (int i = 0; y && i < y->size; i++)
        dv_value_set(y, i,
                     code == 9 ? dv_value_get(x, i) != 0
                     : integer ? trunc(dv_value_get(x, i))
                               : dv_value_get(x, i));
    return y ? y : x;
}

static const DvValue *import_product(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    if (!dv_onnx_constant(im, 0) || x->dims.rank != 1)
        return dv_build_refuse(im->b, "axes");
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

static double fold_one(const char *op, const double *v)
{
    return g_str_equal(op, "Equal")   ? v[0] == v[1]
           : g_str_equal(op, "Where") ? (v[0] != 0 ? v[1] : v[2])
           : g_str_equal(op, "Floor") ? floor(v[0])
           : g_str_equal(op, "Ceil")  ? ceil(v[0])
                                      : v[0] - v[1] * floor(v[0] / v[1]);
}

/* Of constants only. */
static const DvValue *import_folded(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const gsize count = CLAMP(im->node->n_input, 1, 3);
    const DvValue *inputs[3] = {x, x, x};
    DvDims dims = x->dims;
    for (gsize k = 0; k < count; k++)
        if (!dv_onnx_constant(im, k) ||
            !dv_build_broadcast(im->b, dims, dv_onnx_constant(im, k)->dims, &dims))
            return NULL;
    for (gsize k = 0; k < count; k++)
        inputs[k] = dv_build_expand(im->b, dv_onnx_constant(im, k), dims);
    if (dv_onnx_int(im, "fmod", 0) != 0)
        dv_build_refuse(im->b, "fmod");
    DvValue *y = im->b->error ? NULL : dv_build_constant(im->b, dims, inputs[count - 1]->integer, NULL);
    for (int i = 0; y && i < y->size; i++) {
        double values[3] = {0};
        for (gsize k = 0; k < count; k++)
            values[k] = dv_value_get(inputs[k], i);
        dv_value_set(y, i, fold_one(row->name, values));
    }
    return y;
}

const DvOnnxRow dv_onnx_shape_rows[] = {
    ROW("Cast", cast, ),
    ROW("CastLike", cast, ),
    ROW("Ceil", folded, ),
    ROW("Concat", concat, ),
    ROW("Constant", constant, .has_no_input = true),
    ROW("ConstantOfShape", filled, ),
    ROW("Dropout", dropout, ),
    ROW("Equal", folded, ),
    ROW("Expand", expand, ),
    ROW("Flatten", flatten, ),
    ROW("Floor", folded, ),
    ROW("Gather", gather, ),
    ROW("Identity", nothing, ),
    ROW("Mod", folded, ),
    ROW("Pad", pad, ),
    ROW("Range", range, ),
    ROW("ReduceProd", product, ),
    ROW("Reshape", reshape, ),
    ROW("Shape", shape, ),
    ROW("Slice", slice, ),
    ROW("Split", split, ),
    ROW("Squeeze", squeeze, ),
    ROW("Tile", tile, ),
    ROW("Transpose", transpose, ),
    ROW("Unsqueeze", unsqueeze, ),
    ROW("Where", folded, ),
    {0},
};
