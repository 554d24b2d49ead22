/* Constants, and the operators with which exporters work out shapes, masks and tables of positions. All are
 * computed once, on loading, or only move values. */
#include <math.h>

#include "graph/builder-private.h"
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

static const DvValue *import_function(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    DvValue *y = dv_onnx_constant(im, 0) ? dv_build_constant(im->b, x->dims, x->integer, NULL) : NULL;
    for (int i = 0; y && i < y->size; i++)
        dv_value_set(y, i, row->function(dv_value_get(x, i)));
    return y;
}

static const DvValue *import_size(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    im->type = DV_ONNX_INT64;
    DvValue *size = dv_build_constant(im->b, (DvDims){0}, true, NULL);
    if (size)
        dv_value_set(size, 0, x->size);
    return size;
}

/* How many values lie in one entry of the axes before `axis`. */
static int count_from(const DvValue *x, int axis)
{
    int count = 1;
    for (; axis < x->dims.rank; axis++)
        count *= x->dims.sizes[axis];
    return count;
}

static const DvValue *import_running_sum(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int axis = dv_build_axis(im->b, dv_onnx_at(dv_onnx_constant(im, 1), 0, 0), x->dims.rank);
    DvValue *y =
        dv_onnx_constant(im, 0) && axis >= 0 ? dv_build_constant(im->b, x->dims, x->integer, NULL) : NULL;
    const bool backward = dv_onnx_int(im, "reverse", 0) != 0;
    const bool excludes = dv_onnx_int(im, "exclusive", 0) != 0;
    const int stride = y ? count_from(x, axis + 1) : 1;
    for (int k = 0; y && k < y->size; k++) {
        const int i = backward ? y->size - 1 - k : k;
        const int before = backward ? i + stride : i - stride;
        const bool is_first = k / stride % x->dims.sizes[axis] == 0;
        const double added = !excludes ? dv_value_get(x, i) : is_first ? 0 : dv_value_get(x, before);
        dv_value_set(y, i, added + (is_first ? 0 : dv_value_get(y, before)));
    }
    return y;
}

static const DvValue *import_triangle(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int rank = x->dims.rank;
    const int diagonal = dv_onnx_has_input(im, 1) ? dv_onnx_at(dv_onnx_constant(im, 1), 0, 0) : 0;
    const int side = dv_onnx_int(im, "upper", 1) ? 1 : -1;
    DvValue *y = dv_onnx_constant(im, 0) && dv_build_axis(im->b, -2, rank) >= 0
                     ? dv_build_constant(im->b, x->dims, x->integer, NULL)
                     : NULL;
    for (int i = 0; y && i < y->size; i++) {
        const div_t at = div(i % count_from(x, rank - 2), x->dims.sizes[rank - 1]);
        dv_value_set(y, i, side * (at.rem - at.quot - diagonal) >= 0 ? dv_value_get(x, i) : 0);
    }
    return y;
}

/* Where the list of indices at `entry` leads, counted in entries of x's first axes. −1 after failing. */
static int follow(DvOnnxImport *im, const DvValue *x, const DvValue *indices, int entry)
{
    const int depth = indices->dims.sizes[indices->dims.rank - 1];
    int place = 0;
    for (int axis = 0; axis < depth; axis++) {
        const int length = x->dims.sizes[axis];
        const int index = dv_onnx_at(indices, entry * depth + axis, 0);
        if (index < -length || index >= length) {
            dv_build_fail(im->b, _("An axis of %d has no entry %d."), length, index);
            return -1;
        }
        place = place * length + index + (index < 0 ? length : 0);
    }
    return place;
}

/* How many of x's axes each list of indices has to do with, or 0 after failing. */
static int get_depth(DvOnnxImport *im, const DvValue *x, const DvValue *indices)
{
    const int depth = indices && indices->dims.rank > 0 ? indices->dims.sizes[indices->dims.rank - 1] : 0;
    if (depth < 1 || depth > x->dims.rank || x->size == 0 ||
        indices->dims.rank - 1 + x->dims.rank - depth > DV_MAX_RANK || dv_onnx_int(im, "batch_dims", 0) != 0)
        dv_build_refuse(im->b, "indices");
    return im->b->error ? 0 : depth;
}

static const DvValue *import_gather_lists(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *indices = dv_onnx_constant(im, 1);
    const int depth = get_depth(im, x, indices);
    int *places = depth > 0 ? dv_build_hold(im->b, indices->size, sizeof *places) : NULL;
    if (!places)
        return NULL;
    for (int i = 0; i < indices->size / depth; i++)
        places[i] = follow(im, x, indices, i);
    DvDims dims = indices->dims;
    dims.rank--;
    for (int axis = depth; axis < x->dims.rank; axis++)
        dims.sizes[dims.rank++] = x->dims.sizes[axis];
    return dv_build_reshape(
        im->b, dv_build_take(im->b, dv_build_flatten(im->b, x, depth), 0, places, indices->size / depth, 0),
        dims);
}

/* The updates are joined on behind, and each entry is then taken from where it was last set. */
static const DvValue *import_scatter(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *indices = dv_onnx_constant(im, 1);
    dv_onnx_choose(im, "reduction", (const char *const[]){"none", NULL});
    const int depth = get_depth(im, x, indices);
    const int inner = count_from(x, depth);
    int *places = depth > 0 ? dv_build_hold(im->b, x->size, sizeof *places) : NULL;
    if (!places)
        return NULL;
    const int entries = x->size / inner;
    for (int i = 0; i < entries; i++)
        places[i] = i;
    for (int i = 0; i < indices->size / depth; i++)
        places[MAX(follow(im, x, indices, i), 0)] = entries + i;
    const DvValue *both = dv_build_concat(
        im->b, dv_build_flatten(im->b, x, depth),
        dv_build_reshape(im->b, dv_onnx_input(im, 2), DV_DIMS(indices->size / depth, inner)), 0);
    return dv_build_reshape(im->b, dv_build_take(im->b, both, 0, places, entries, 0), x->dims);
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
    ROW("Ceil", function, 1, "", .function = ceil),
    ROW("Constant", constant, 0, "value:t value_float:f value_floats:F value_int:i value_ints:I"),
    ROW("ConstantOfShape", filled, 1, "value:t"),
    ROW("Cos", function, 1, "", .function = cos),
    ROW("CumSum", running_sum, 2, "exclusive:i reverse:i"),
    ROW("Floor", function, 1, "", .function = floor),
    ROW("GatherND", gather_lists, 2, "batch_dims:i"),
    {"If", dv_onnx_import_choice, MANY, .attributes = "else_branch:g then_branch:g"},
    ROW("Mod", mod, 2, "fmod:i"),
    ROW("Range", range, 3, "stash_type:i"),
    ROW("ReduceProd", product, 2, "axes:I keepdims:i noop_with_empty_axes:i"),
    ROW("ScatterND", scatter, 3, "reduction:s"),
    ROW("Shape", shape, 1, "end:i start:i"),
    ROW("Sin", function, 1, "", .function = sin),
    ROW("Size", size, 1, ""),
    ROW("Trilu", triangle, 2, "upper:i"),
    {0},
};
