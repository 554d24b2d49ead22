/* Convolutions, poolings, norms and reductions. */
#include <math.h>

#include "io/onnx/import.h"

const DvValue *dv_onnx_to_map(DvOnnxImport *im, const DvValue *x)
{
    return x && x->dims.rank == 3
               ? dv_build_reshape(im->b, x, DV_DIMS(x->dims.sizes[0], x->dims.sizes[1], 1, x->dims.sizes[2]))
               : x;
}

DvOnnxPadding dv_onnx_get_padding(const DvOnnxImport *im)
{
    return dv_onnx_choose(im, "auto_pad",
                          (const char *const[]){"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL});
}

DvWindow dv_onnx_read_window(DvOnnxImport *im, int n, const DvValue *weights)
{
    const DvValue *kernel = dv_onnx_list_of(im, "kernel_shape", DV_NO_INPUT, n);
    const DvValue *strides = dv_onnx_list_of(im, "strides", DV_NO_INPUT, n);
    const DvValue *dilations = dv_onnx_list_of(im, "dilations", DV_NO_INPUT, n);
    const DvValue *pads =
        dv_onnx_get_padding(im) == DV_ONNX_AS_LISTED ? dv_onnx_list_of(im, "pads", DV_NO_INPUT, 2 * n) : NULL;
    DvWindow window = dv_window_square(1, 1, 0);
    for (int i = 0; n <= 2 && i < n; i++)
        *(i == n - 1 ? &window.x : &window.y) = (DvSlide){
            dv_onnx_at(kernel, i, weights && weights->dims.rank == 4 ? weights->dims.sizes[4 - n + i] : 0),
            dv_onnx_at(strides, i, 1), dv_onnx_at(dilations, i, 1), dv_onnx_at(pads, i, 0),
            dv_onnx_at(pads, n + i, 0)};
    return window;
}

const DvValue *dv_onnx_finish_window(DvOnnxImport *im, const DvValue *y, int n)
{
    if (dv_onnx_has_input(im, 2))
        y = dv_build_combine(im->b, y, DV_COMBINE_ADD, dv_build_align(im->b, dv_onnx_input(im, 2), y, 1));
    return y && n == 1 ? dv_build_reshape(im->b, y, DV_DIMS(1, y->dims.sizes[1], y->dims.sizes[3])) : y;
}

static const DvValue *import_window(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int n = x->dims.rank - 2;
    const DvValue *weights = row->op == DV_OP_CONV ? dv_onnx_to_map(im, dv_onnx_input(im, 1)) : NULL;
    const DvOnnxPadding padding = dv_onnx_get_padding(im);
    DvNode spec = {.op = row->op,
                   .groups = dv_onnx_int(im, "group", 1),
                   .window = dv_onnx_read_window(im, n, weights),
                   .rounds_up = !weights && dv_onnx_int(im, "ceil_mode", 0) != 0};
    spec.window.count_padding = dv_onnx_int(im, "count_include_pad", 0) != 0;
    for (int i = 0; padding >= DV_ONNX_SAME_UPPER && n <= 2 && i < n; i++)
        dv_slide_pad_same(i == n - 1 ? &spec.window.x : &spec.window.y, x->dims.sizes[2 + i],
                          padding == DV_ONNX_SAME_LOWER);
    return dv_onnx_finish_window(im, dv_build_window(im->b, dv_onnx_to_map(im, x), spec, weights), n);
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

static const DvValue *import_rms_norm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int first = dv_build_axis(im->b, dv_onnx_int(im, "axis", -1), x->dims.rank);
    return dv_build_combine(
        im->b,
        dv_build_rms_norm(im->b, x, axes_from(first, x->dims.rank), dv_onnx_float(im, "epsilon", 1e-5F)),
        DV_COMBINE_MULTIPLY, dv_onnx_input(im, 1));
}

/* Before opset 21, the scale and the bias had a value for each group. */
static const DvValue *import_group_norm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int groups = dv_onnx_int(im, "num_groups", 0);
    const DvValue *y = dv_build_group_norm(im->b, x, 1, groups, dv_onnx_float(im, "epsilon", 1e-5F));
    for (gsize i = 1; y && i <= 2; i++) {
        const DvValue *part = dv_build_reshape(im->b, dv_onnx_input(im, i), DV_DIMS(groups, -1));
        part = dv_build_expand(im->b, part, DV_DIMS(groups, x->dims.sizes[1] / groups));
        y = dv_build_combine(im->b, y, i == 1 ? DV_COMBINE_MULTIPLY : DV_COMBINE_ADD,
                             dv_build_align(im->b, part, x, 1));
    }
    return y;
}

/* A length of 0 leaves zeros. */
const DvValue *dv_onnx_normalise(DvOnnxImport *im, const DvValue *x, int axis, int power)
{
    axis = dv_build_axis(im->b, axis, x->dims.rank);
    if (axis < 0 || (power != 1 && power != 2))
        return dv_build_refuse(im->b, "p");
    const DvValue *sum = dv_build_reduce(
        im->b, dv_build_curve(im->b, x, power == 1 ? DV_CURVE(ABS, ) : DV_CURVE(POWER, .a = 2)),
        DV_COMBINE_ADD, 1U << axis, true);
    const DvValue *raised = dv_build_curve(im->b, sum, DV_CURVE(CLIP, .a = 1e-30F, .b = INFINITY));
    return dv_build_combine(im->b, x, DV_COMBINE_DIVIDE,
                            power == 1 ? raised : dv_build_curve(im->b, raised, DV_CURVE(POWER, .a = 0.5F)));
}

static const DvValue *import_lp_norm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_onnx_normalise(im, x, dv_onnx_int(im, "axis", -1), dv_onnx_int(im, "p", 2));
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

#define REDUCE(name, ...) ROW(name, reduce, 2, "axes:I keepdims:i noop_with_empty_axes:i", __VA_ARGS__)

const DvOnnxRow dv_onnx_layer_rows[] = {
    ROW("AveragePool", window, 1, DV_ONNX_WINDOW "ceil_mode:i count_include_pad:i", .op = DV_OP_AVERAGE_POOL),
    ROW("BatchNormalization", batch_norm, 5, "epsilon:f momentum:f spatial:i training_mode:i"),
    ROW("Conv", window, 3, DV_ONNX_WINDOW "group:i", .op = DV_OP_CONV),
    ROW("GlobalAveragePool", global_pool, 1, "", .combine = DV_COMBINE_MEAN),
    ROW("GlobalMaxPool", global_pool, 1, "", .combine = DV_COMBINE_MAX),
    ROW("GroupNormalization", group_norm, 3, "epsilon:f num_groups:i stash_type:i"),
    ROW("InstanceNormalization", layer_norm, 3, "epsilon:f", .op = DV_OP_GLOBAL_POOL),
    ROW("LayerNormalization", layer_norm, 3, "axis:i epsilon:f stash_type:i"),
    ROW("LogSoftmax", softmax, 1, "axis:i", .op = DV_OP_LOG_SOFTMAX),
    ROW("LpNormalization", lp_norm, 1, "axis:i p:i"),
    ROW("LRN", lrn, 1, "alpha:f beta:f bias:f size:i"),
    ROW("MaxPool", window, 1, DV_ONNX_WINDOW "ceil_mode:i storage_order:i", .op = DV_OP_MAX_POOL),
    REDUCE("ReduceL1", .curve = {DV_FUNCTION_ABS, .gain = 1}),
    REDUCE("ReduceL2", .op = DV_OP_CURVE, .curve = {DV_FUNCTION_POWER, 1, .a = 2}),
    REDUCE("ReduceMax", .combine = DV_COMBINE_MAX),
    REDUCE("ReduceMean", .combine = DV_COMBINE_MEAN),
    REDUCE("ReduceMin", .combine = DV_COMBINE_MIN),
    REDUCE("ReduceSum", .combine = DV_COMBINE_ADD),
    REDUCE("ReduceSumSquare", .curve = {DV_FUNCTION_POWER, 1, .a = 2}),
    ROW("RMSNormalization", rms_norm, 2, "axis:i epsilon:f stash_type:i"),
    ROW("Softmax", softmax, 1, "axis:i", .op = DV_OP_SOFTMAX),
    {0},
};
