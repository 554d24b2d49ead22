/* Convolutions, poolings, products, norms and reductions. */
#include "io/onnx/import.h"

/* With one axis beside the channels, it is a map of one row. */
static const DvValue *to_map(DvOnnxImport *im, const DvValue *x)
{
    return x && x->dims.rank == 3
               ? dv_build_reshape(im->b, x, DV_DIMS(x->dims.sizes[0], x->dims.sizes[1], 1, x->dims.sizes[2]))
               : x;
}

static const DvValue *import_window(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int n = x->dims.rank - 2;
    const DvValue *map = to_map(im, x);
    const DvValue *weights = row->op == DV_OP_CONV ? to_map(im, dv_onnx_input(im, 1)) : NULL;
    const DvValue *kernel = dv_onnx_list(im, "kernel_shape", DV_NO_INPUT);
    const DvValue *strides = dv_onnx_list(im, "strides", DV_NO_INPUT);
    const DvValue *dilations = dv_onnx_list(im, "dilations", DV_NO_INPUT);
    const DvValue *pads =
        dv_onnx_says(im, "auto_pad", "VALID") ? NULL : dv_onnx_list(im, "pads", DV_NO_INPUT);
    const bool lower = dv_onnx_says(im, "auto_pad", "SAME_LOWER");
    DvNode spec = {.op = row->op,
                   .groups = dv_onnx_int(im, "group", 1),
                   .window = dv_window_square(1, 1, 0),
                   .rounds_up = !weights && dv_onnx_int(im, "ceil_mode", 0) != 0};
    spec.window.count_padding = dv_onnx_int(im, "count_include_pad", 0) != 0;
    for (int i = 0; map && n <= 2 && i < n; i++) {
        DvSlide *slide = i == n - 1 ? &spec.window.x : &spec.window.y;
        *slide = (DvSlide){
            dv_onnx_at(kernel, i, weights && weights->dims.rank == 4 ? weights->dims.sizes[4 - n + i] : 0),
            dv_onnx_at(strides, i, 1), dv_onnx_at(dilations, i, 1), dv_onnx_at(pads, i, 0),
            dv_onnx_at(pads, n + i, 0)};
        if (lower || dv_onnx_says(im, "auto_pad", "SAME_UPPER"))
            dv_slide_pad_same(slide, x->dims.sizes[2 + i], lower);
    }
    const DvValue *y = dv_build_window(im->b, map, spec, weights);
    if (weights && dv_onnx_has_input(im, 2))
        y = dv_build_combine(im->b, y, DV_COMBINE_ADD, dv_build_align(im->b, dv_onnx_input(im, 2), y, 1));
    return y && n == 1 ? dv_build_reshape(im->b, y, DV_DIMS(1, y->dims.sizes[1], y->dims.sizes[3])) : y;
}

static const DvValue *times(DvOnnxImport *im, const DvValue *x, float factor)
{
    return factor == 1 ? x : dv_build_combine(im->b, x, DV_COMBINE_MULTIPLY, dv_build_scalar(im->b, factor));
}

static const DvValue *import_gemm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *left = dv_onnx_int(im, "transA", 0) ? dv_build_transpose(im->b, x, DV_DIMS(1, 0)) : x;
    const DvValue *product =
        dv_build_product(im->b, left, dv_onnx_input(im, 1), dv_onnx_int(im, "transB", 0) != 0);
    const DvValue *y = times(im, product, dv_onnx_float(im, "alpha", 1));
    return dv_onnx_has_input(im, 2)
               ? dv_build_combine(im->b, y, DV_COMBINE_ADD,
                                  times(im, dv_onnx_input(im, 2), dv_onnx_float(im, "beta", 1)))
               : y;
}

static const DvValue *import_matmul(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *right = dv_onnx_input(im, 1);
    if (right && right->dims.rank != 2 && dv_value_is_constant(right))
        return dv_build_fail(im->b, _("The second factor must be one matrix."));
    return dv_build_product(im->b, x, right, false);
}

/* ---- Norms ---- */

static unsigned axes_from(int first, int rank)
{
    return ((1U << rank) - 1) & ~((1U << MAX(first, 0)) - 1);
}

static const DvValue *import_batch_norm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    if (dv_onnx_int(im, "training_mode", 0) != 0)
        return dv_build_refuse(im->b, "training_mode");
    const DvValue *parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = dv_onnx_constant(im, i + 1);
    return dv_build_batch_norm(im->b, x, 1, parts, dv_onnx_float(im, "epsilon", 1e-5F));
}

/* Over the axes from one on, or as an instance norm, over each channel's map. */
static const DvValue *import_layer_norm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const bool by_channel = row->op == DV_OP_GLOBAL_POOL;
    const int first = by_channel ? 2 : dv_build_axis(im->b, dv_onnx_int(im, "axis", -1), x->dims.rank);
    const DvValue *y =
        dv_build_along(im->b, x, axes_from(first, x->dims.rank),
                       (DvNode){.op = DV_OP_LAYER_NORM, .norm.epsilon = dv_onnx_float(im, "epsilon", 1e-5F)});
    for (gsize i = 1; i <= 2 && dv_onnx_has_input(im, i); i++)
        y = dv_build_combine(im->b, y, i == 1 ? DV_COMBINE_MULTIPLY : DV_COMBINE_ADD,
                             by_channel ? dv_build_align(im->b, dv_onnx_input(im, i), x, 1)
                                        : dv_onnx_input(im, i));
    return y;
}

static const DvValue *import_lrn(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvNorm norm = {dv_onnx_float(im, "bias", 1), dv_onnx_float(im, "alpha", 1e-4F),
                         dv_onnx_float(im, "beta", 0.75F), dv_onnx_int(im, "size", 0)};
    return dv_build_along(im->b, x, 1U << 1, (DvNode){.op = DV_OP_LRN, .norm = norm});
}

/* Before opset 13 it worked on all axes from one on. */
static const DvValue *import_softmax(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int axis = dv_build_axis(im->b, dv_onnx_int(im, "axis", im->opset < 13 ? 1 : -1), x->dims.rank);
    return axis < 0 ? NULL
                    : dv_build_along(im->b, x, im->opset < 13 ? axes_from(axis, x->dims.rank) : 1U << axis,
                                     (DvNode){.op = row->op});
}

/* ---- Reductions ---- */

static const DvValue *import_global_pool(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_build_reduce(im->b, x, row->combine, axes_from(2, x->dims.rank), true);
}

/* A row's curve is what is summed; with an `op` too, the root of that sum is taken. */
static const DvValue *import_reduce(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    unsigned axes = dv_onnx_to_axes(im, dv_onnx_list(im, "axes", 1), x->dims.rank);
    if (axes == 0 && !dv_onnx_int(im, "noop_with_empty_axes", 0))
        axes = axes_from(0, x->dims.rank);
    const DvValue *terms = row->curve.gain != 0 ? dv_build_curve(im->b, x, row->curve) : x;
    const DvValue *y = dv_build_reduce(im->b, terms, row->combine, axes, dv_onnx_int(im, "keepdims", 1) != 0);
    return row->op == DV_OP_CURVE ? dv_build_curve(im->b, y, DV_CURVE(POWER, .a = 0.5F)) : y;
}

const DvOnnxRow dv_onnx_layer_rows[] = {
    ROW("AveragePool", window, .op = DV_OP_AVERAGE_POOL),
    ROW("BatchNormalization", batch_norm, ),
    ROW("Conv", window, .op = DV_OP_CONV),
    ROW("Gemm", gemm, ),
    ROW("GlobalAveragePool", global_pool, .combine = DV_COMBINE_MEAN),
    ROW("GlobalMaxPool", global_pool, .combine = DV_COMBINE_MAX),
    ROW("InstanceNormalization", layer_norm, .op = DV_OP_GLOBAL_POOL),
    ROW("LayerNormalization", layer_norm, ),
    ROW("LogSoftmax", softmax, .op = DV_OP_LOG_SOFTMAX),
    ROW("LRN", lrn, ),
    ROW("MatMul", matmul, ),
    ROW("MaxPool", window, .op = DV_OP_MAX_POOL),
    ROW("ReduceL1", reduce, .curve = {DV_FUNCTION_ABS, .gain = 1}),
    ROW("ReduceL2", reduce, .op = DV_OP_CURVE, .curve = {DV_FUNCTION_POWER, 1, .a = 2}),
    ROW("ReduceMax", reduce, .combine = DV_COMBINE_MAX),
    ROW("ReduceMean", reduce, .combine = DV_COMBINE_MEAN),
    ROW("ReduceMin", reduce, .combine = DV_COMBINE_MIN),
    ROW("ReduceSum", reduce, ),
    ROW("ReduceSumSquare", reduce, .curve = {DV_FUNCTION_POWER, 1, .a = 2}),
    ROW("Softmax", softmax, .op = DV_OP_SOFTMAX),
    {0},
};
