/* Convolutions, poolings, products, norms and reductions. */
#include "io/onnx/import.h"

/* With one axis beside the channels, it is a map of one row. */
static const DvValue *to_map(DvOnnxImport *im, const DvValue *x)
{
    return x && x->dims.rank == 3
               ? dv_build_reshape(im->b, x, DV_DIMS(x->dims.sizes[0], x->dims.sizes[1], 1, x->dims.sizes[2]))
               : x;
}

typedef enum {
    AS_LISTED,
    VALID,
    SAME_UPPER,
    SAME_LOWER,
} Padding;

static const DvValue *import_window(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int n = x->dims.rank - 2;
    const DvValue *map = to_map(im, x);
    const DvValue *weights = row->op == DV_OP_CONV ? to_map(im, dv_onnx_input(im, 1)) : NULL;
    const DvValue *kernel = dv_onnx_list_of(im, "kernel_shape", DV_NO_INPUT, n);
    const DvValue *strides = dv_onnx_list_of(im, "strides", DV_NO_INPUT, n);
    const DvValue *dilations = dv_onnx_list_of(im, "dilations", DV_NO_INPUT, n);
    const Padding padding = dv_onnx_choose(
        im, "auto_pad", (const char *const[]){"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL});
    const DvValue *pads = padding == AS_LISTED ? dv_onnx_list_of(im, "pads", DV_NO_INPUT, 2 * n) : NULL;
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
        if (padding >= SAME_UPPER)
            dv_slide_pad_same(slide, x->dims.sizes[2 + i], padding == SAME_LOWER);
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
        return dv_build_fail(
            im->b,
            _("The second factor must be one matrix. Use a model without attention or batched products."));
    return dv_build_product(im->b, x, right, false);
}

/* ---- Norms ---- */

static unsigned axes_from(int first, int rank)
{
    return ((1U << rank) - 1) & ~((1U << MAX(first, 0)) - 1);
}

static const DvValue *import_batch_norm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    /* Before opset 14, training showed in the further outputs. */
    if (dv_onnx_int(im, "training_mode", 0) != 0 || (im->node->n_output > 1 && *im->node->output[1]))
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
    if (dv_onnx_is_whole(im->type) && (row->combine == DV_COMBINE_MEAN || row->op == DV_OP_CURVE))
        return dv_onnx_refuse_whole(im);
    unsigned axes = dv_onnx_to_axes(im, dv_onnx_list(im, "axes", 1), x->dims.rank);
    if (axes == 0 && !dv_onnx_int(im, "noop_with_empty_axes", 0))
        axes = axes_from(0, x->dims.rank);
    const DvValue *terms = row->curve.gain != 0 ? dv_build_curve(im->b, x, row->curve) : x;
    const DvValue *y = dv_build_reduce(im->b, terms, row->combine, axes, dv_onnx_int(im, "keepdims", 1) != 0);
    return row->op == DV_OP_CURVE ? dv_build_curve(im->b, y, DV_CURVE(POWER, .a = 0.5F)) : y;
}

#define WINDOW "auto_pad:s dilations:I kernel_shape:I pads:I strides:I "
#define REDUCE(name, ...) ROW(name, reduce, 2, "axes:I keepdims:i noop_with_empty_axes:i", __VA_ARGS__)

const DvOnnxRow dv_onnx_layer_rows[] = {
    ROW("AveragePool", window, 1, WINDOW "ceil_mode:i count_include_pad:i", .op = DV_OP_AVERAGE_POOL),
    ROW("BatchNormalization", batch_norm, 5, "epsilon:f momentum:f spatial:i training_mode:i"),
    ROW("Conv", window, 3, WINDOW "group:i", .op = DV_OP_CONV),
    ROW("Gemm", gemm, 3, "alpha:f beta:f transA:i transB:i"),
    ROW("GlobalAveragePool", global_pool, 1, "", .combine = DV_COMBINE_MEAN),
    ROW("GlobalMaxPool", global_pool, 1, "", .combine = DV_COMBINE_MAX),
    ROW("InstanceNormalization", layer_norm, 3, "epsilon:f", .op = DV_OP_GLOBAL_POOL),
    ROW("LayerNormalization", layer_norm, 3, "axis:i epsilon:f stash_type:i"),
    ROW("LogSoftmax", softmax, 1, "axis:i", .op = DV_OP_LOG_SOFTMAX),
    ROW("LRN", lrn, 1, "alpha:f beta:f bias:f size:i"),
    ROW("MatMul", matmul, 2, ""),
    ROW("MaxPool", window, 1, WINDOW "ceil_mode:i storage_order:i", .op = DV_OP_MAX_POOL),
    REDUCE("ReduceL1", .curve = {DV_FUNCTION_ABS, .gain = 1}),
    REDUCE("ReduceL2", .op = DV_OP_CURVE, .curve = {DV_FUNCTION_POWER, 1, .a = 2}),
    REDUCE("ReduceMax", .combine = DV_COMBINE_MAX),
    REDUCE("ReduceMean", .combine = DV_COMBINE_MEAN),
    REDUCE("ReduceMin", .combine = DV_COMBINE_MIN),
    REDUCE("ReduceSum", .combine = DV_COMBINE_ADD),
    REDUCE("ReduceSumSquare", .curve = {DV_FUNCTION_POWER, 1, .a = 2}),
    ROW("Softmax", softmax, 1, "axis:i", .op = DV_OP_SOFTMAX),
    {0},
};
