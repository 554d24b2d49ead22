/* The operators that move values about. */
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
    const int count = (int)im->node->n_output;
    const DvValue *lengths = dv_onnx_list_of(im, "split", 1, count);
    if (dv_onnx_int(im, "num_outputs", count) != count)
        return dv_build_refuse(im->b, "num_outputs");
    const DvValue *first = NULL;
    for (int i = 0, start = 0; !im->b->error && i < count; i++) {
        const int left = x->dims.sizes[axis] - start;
        const int length = dv_onnx_at(lengths, i, MIN((x->dims.sizes[axis] + count - 1) / count, left));
        const DvValue *part = length < 0 || length > left || (i == count - 1 && length < left)
                                  ? dv_build_refuse(im->b, "split")
                                  : dv_build_slice(im->b, x, axis, start, 1, length);
        dv_onnx_define(im, im->node->output[i], part, im->type);
        first = i == 0 ? part : first;
        start += length;
    }
    return first;
}

static const DvValue *import_slice(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *starts = dv_onnx_list(im, "starts", 1);
    const int count = dv_onnx_to_dims(im, starts).rank;
    const DvValue *ends = dv_onnx_list_of(im, "ends", 2, count);
    const DvValue *axes = dv_onnx_list_of(im, "axes", 3, count);
    const DvValue *steps = dv_onnx_list_of(im, "steps", 4, count);
    if (!ends)
        return dv_build_refuse(im->b, "ends");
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
    const DvValue *axes = dv_onnx_list(im, "axes", 3);
    const float fill = dv_onnx_scalar(im, "value", 2, 0);
    const DvPadMode mode =
        dv_onnx_choose(im, "mode", (const char *const[]){"constant", "reflect", "edge", "wrap", NULL});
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
    if (repeats.rank != x->dims.rank)
        return dv_build_refuse(im->b, "repeats");
    for (int i = 0; x && i < repeats.rank; i++)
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

const DvOnnxRow dv_onnx_shape_rows[] = {
    ROW("Concat", concat, MANY, "axis:i"),
    ROW("Dropout", dropout, 3, "ratio:f seed:i"),
    ROW("Expand", expand, 2, ""),
    ROW("Flatten", flatten, 1, "axis:i"),
    ROW("Gather", gather, 2, "axis:i"),
    ROW("Identity", nothing, 1, ""),
    ROW("Pad", pad, 4, "mode:s pads:I value:f"),
    ROW("Reshape", reshape, 2, "allowzero:i"),
    ROW("Slice", slice, 5, "axes:I ends:I starts:I"),
    ROW("Split", split, 2, "axis:i num_outputs:i split:I"),
    ROW("Squeeze", squeeze, 2, "axes:I"),
    ROW("Tile", tile, 2, ""),
    ROW("Transpose", transpose, 1, "perm:I"),
    ROW("Unsqueeze", unsqueeze, 2, "axes:I"),
    {0},
};
