/* The layers with weights or windows, and those that scale an input. */
#include "base/limits.h"
#include "io/keras/layer.h"

/* The next weight, unless the configuration turns it off. */
static const DvValue *take_or(DvKerasLayer *layer, const char *key, double fallback)
{
    return dv_keras_is_on(layer, key, true) ? dv_keras_take_weight(layer)
                                            : dv_build_scalar(layer->b, fallback);
}

/* Fails unless entry `i` of an argument, if the file has that, is the size that the weights have. */
static void check_size(const DvKerasLayer *layer, const char *key, int i, int size)
{
    if (dv_keras_pick(dv_keras_get(layer->config, key), i, size) != size)
        dv_build_fail(layer->b, _("Its weights do not fit its “%s”. Save the model again."), key);
}

static const DvValue *add_bias(DvKerasLayer *layer, const DvValue *y, int axis)
{
    return dv_build_combine(layer->b, y, DV_COMBINE_ADD,
                            dv_build_align(layer->b, take_or(layer, "use_bias", 0), y, axis));
}

static const DvValue *import_dense(DvKerasLayer *layer, const DvValue *x)
{
    const DvValue *y = dv_build_product(layer->b, x, dv_keras_take_weight(layer), false);
    if (y)
        check_size(layer, "units", 0, y->dims.sizes[y->dims.rank - 1]);
    return add_bias(layer, y, -1);
}

/* ---- Windows ---- */

static bool is_line(const DvKerasLayer *layer)
{
    return layer->row->traits & DV_KERAS_LINE;
}

/* A line is a map of one row. */
static const DvValue *to_planes(const DvKerasLayer *layer, const DvValue *x)
{
    if (x->dims.rank != 4 - is_line(layer))
        return dv_build_refuse(layer->b, "inputs");
    const int *sizes = x->dims.sizes;
    const bool is_planar = dv_keras_has_channels_first(layer);
    if (is_line(layer))
        x = dv_build_reshape(
            layer->b, x, is_planar ? DV_DIMS(1, sizes[1], 1, sizes[2]) : DV_DIMS(1, 1, sizes[1], sizes[2]));
    return is_planar ? x : dv_build_transpose(layer->b, x, DV_DIMS(0, 3, 1, 2));
}

static const DvValue *from_planes(const DvKerasLayer *layer, const DvValue *x)
{
    const bool is_planar = dv_keras_has_channels_first(layer);
    const DvValue *y = is_planar ? x : dv_build_transpose(layer->b, x, DV_DIMS(0, 2, 3, 1));
    return y && is_line(layer) ? dv_build_reshape(layer->b, y, DV_DIMS(1, -1, y->dims.sizes[3])) : y;
}

/* An argument's value for the rows (0) or the columns (1). */
static int get_along(const DvKerasLayer *layer, const char *key, int i, int fallback)
{
    return is_line(layer) && i == 0
               ? 1
               : dv_keras_pick_int(dv_keras_get(layer->config, key), i - is_line(layer), fallback);
}

/* Theano pads the start by an amount that depends on the window alone, and cuts off what is too much at the
 * end. */
static void pad_same(const DvKerasLayer *layer, DvSlide *slide, int length, bool pools)
{
    dv_slide_pad_same(slide, length, false);
    const int total = slide->pad_before + slide->pad_after;
    const gint64 span = (gint64)(slide->size - 1) * slide->dilation + 1;
    if (layer->origin.backend == DV_KERAS_ON_THEANO) {
        const gint64 before = !pools ? span / 2 : span > 2 && span % 2 == 1 ? span - 2 : span - 1;
        slide->pad_before = (int)CLAMP(before, 0, DV_MAX_ELEMENTS);
        slide->pad_after = MAX(total - slide->pad_before, 0);
    } else if (layer->origin.backend == DV_KERAS_ON_OTHER && span > 1 &&
               (slide->stride > 1 || span % 2 == 0)) {
        dv_build_fail(layer->b,
                      _("Diverge does not know where this file's back end of Keras puts padding. Load the "
                        "model with TensorFlow as the back end, and save it again."));
    }
}

static DvWindow get_window(const DvKerasLayer *layer, const DvValue *planes, int height, int width,
                           bool pools)
{
    DvWindow window = {.y.size = height, .x.size = width};
    for (int i = 0; planes && planes->dims.rank == 4 && i < 2; i++) {
        DvSlide *slide = i ? &window.x : &window.y;
        slide->stride = get_along(layer, "strides", i, pools ? slide->size : 1);
        slide->dilation = get_along(layer, "dilation_rate", i, 1);
        if (dv_keras_has_value(layer, "padding", "causal"))
            slide->pad_before = (int)CLAMP((slide->size - 1.0) * slide->dilation, 0, DV_MAX_ELEMENTS);
        if (dv_keras_has_value(layer, "padding", "same"))
            pad_same(layer, slide, planes->dims.sizes[2 + i], pools);
    }
    return window;
}

/* With the axes units, channels, H, W. A file has H, W, channels, units, or for a depthwise kernel H, W,
 * channels, multiplier. Theano slides a kernel that is turned by 180°. */
static const DvValue *take_kernel(DvKerasLayer *layer, bool depthwise)
{
    const DvValue *kernel = dv_keras_take_weight(layer);
    if (kernel && is_line(layer) && kernel->dims.rank == 3)
        kernel =
            dv_build_reshape(layer->b, kernel,
                             DV_DIMS(1, kernel->dims.sizes[0], kernel->dims.sizes[1], kernel->dims.sizes[2]));
    if (!kernel || kernel->dims.rank != 4 || kernel->size == 0)
        return dv_build_refuse(layer->b, "kernel_size");
    const int *sizes = kernel->dims.sizes;
    if (depthwise) {
        check_size(layer, "depth_multiplier", 0, sizes[3]);
        kernel = dv_build_reshape(layer->b, kernel, DV_DIMS(sizes[0], sizes[1], 1, sizes[2] * sizes[3]));
    }
    if (!(layer->row->traits & DV_KERAS_UNITS_FIRST && dv_keras_has_channels_first(layer)))
        kernel = dv_build_transpose(layer->b, kernel, DV_DIMS(3, 2, 0, 1));
    for (int axis = 2; kernel && layer->origin.backend == DV_KERAS_ON_THEANO && axis < 4; axis++)
        kernel = dv_build_slice(layer->b, kernel, axis, kernel->dims.sizes[axis] - 1, -1,
                                kernel->dims.sizes[axis]);
    return kernel;
}

static void check_kernel(const DvKerasLayer *layer, const DvValue *kernel)
{
    for (int i = is_line(layer); i < 2; i++)
        check_size(layer, "kernel_size", i - is_line(layer), kernel->dims.sizes[2 + i]);
}

static const DvValue *import_conv(DvKerasLayer *layer, const DvValue *x)
{
    const bool depthwise = layer->row->traits & DV_KERAS_DEPTHWISE;
    const DvValue *planes = to_planes(layer, x);
    const DvValue *kernel = take_kernel(layer, depthwise);
    if (!planes || !kernel)
        return NULL;
    const int *sizes = kernel->dims.sizes;
    const DvNode spec = {.op = DV_OP_CONV,
                         .groups = planes->dims.sizes[1] / sizes[1],
                         .window = get_window(layer, planes, sizes[2], sizes[3], false)};
    const DvValue *y = dv_build_window(layer->b, planes, spec, kernel);
    check_kernel(layer, kernel);
    if (!depthwise && spec.groups != dv_keras_get_number(layer, "groups", 1))
        dv_build_refuse(layer->b, "groups");
    if (layer->row->traits & DV_KERAS_POINTWISE)
        y = dv_build_window(layer->b, y,
                            (DvNode){.op = DV_OP_CONV, .groups = 1, .window = dv_window_square(1, 1, 0)},
                            take_kernel(layer, false));
    if (y)
        check_size(layer, "filters", 0, y->dims.sizes[1]);
    return from_planes(layer, add_bias(layer, y, 1));
}

/* The result is the stride times as long, and under "valid" as much longer as the kernel reaches. */
static const DvValue *import_transposed(DvKerasLayer *layer, const DvValue *x)
{
    const DvValue *planes = to_planes(layer, x);
    const DvValue *kernel = take_kernel(layer, false);
    if (!planes || !kernel || layer->origin.backend != DV_KERAS_ON_USUAL)
        return dv_build_refuse(layer->b, "backend");
    check_kernel(layer, kernel);
    check_size(layer, "filters", 0, kernel->dims.sizes[1]);
    DvWindow window = get_window(layer, planes, kernel->dims.sizes[2], kernel->dims.sizes[3], false);
    for (int i = 0; i < 2; i++) {
        DvSlide *slide = i ? &window.x : &window.y;
        const int excess = (int)CLAMP((slide->size - 1.0) * slide->dilation + 1 - slide->stride,
                                      -DV_MAX_ELEMENTS, DV_MAX_ELEMENTS);
        const int cut = dv_keras_has_value(layer, "padding", "same") ? excess : MIN(excess, 0);
        slide->pad_before = MAX(cut, 0) / 2;
        slide->pad_after = cut - slide->pad_before;
    }
    return from_planes(layer,
                       add_bias(layer, dv_build_transposed_conv(layer->b, planes, window, 1, kernel), 1));
}

static const DvValue *import_pool(DvKerasLayer *layer, const DvValue *x)
{
    const DvValue *planes = to_planes(layer, x);
    const DvNode spec = {.op = layer->row->op,
                         .window = get_window(layer, planes, get_along(layer, "pool_size", 0, 2),
                                              get_along(layer, "pool_size", 1, 2), true)};
    return from_planes(layer, dv_build_window(layer->b, planes, spec, NULL));
}

/* By a factor, or to a size. Before version 2.4, Keras aligned the two maps otherwise. */
static const DvValue *import_resize(DvKerasLayer *layer, const DvValue *x)
{
    const bool is_linear = dv_keras_has_value(layer, "interpolation", "bilinear");
    if (is_linear && layer->origin.major < 3 && !(layer->origin.major == 2 && layer->origin.minor >= 4))
        return dv_build_refuse(layer->b, "interpolation");
    const DvValue *planes = to_planes(layer, x);
    for (int i = 0; planes && i < 2; i++) {
        const double from = planes->dims.sizes[2 + i];
        const double length =
            dv_keras_get_number(layer, i ? "width" : "height", from * get_along(layer, "size", i, 2));
        planes = dv_build_resize(layer->b, planes, 2 + i,
                                 (DvResize){(int)CLAMP(length, 0, DV_MAX_ELEMENTS), length / from,
                                            .kernel = is_linear ? DV_KERNEL_LINEAR : DV_KERNEL_NEAREST});
    }
    return from_planes(layer, planes);
}

static const DvValue *import_global_pool(DvKerasLayer *layer, const DvValue *x)
{
    if (x->dims.rank != 4 - is_line(layer))
        return dv_build_refuse(layer->b, "inputs");
    return dv_build_reduce(layer->b, x, layer->row->combine,
                           (is_line(layer) ? 2U : 6U) << dv_keras_has_channels_first(layer),
                           dv_keras_is_on(layer, "keepdims", false));
}

/* ---- Norms and scalings ---- */

static const DvValue *import_batch_norm(DvKerasLayer *layer, const DvValue *x)
{
    const DvValue *parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = i < 2 ? take_or(layer, i ? "center" : "scale", !i) : dv_keras_take_weight(layer);
    return dv_build_batch_norm(layer->b, x, dv_keras_get_axis(layer, x->dims.rank), parts,
                               dv_keras_get_number(layer, "epsilon", 1e-3));
}

/* Values for the entries along `axes`, shaped to broadcast against x. They may leave out the first of those
 * axes. */
static const DvValue *spread(const DvKerasLayer *layer, const DvValue *values, const DvValue *x,
                             unsigned axes)
{
    if (!values)
        return NULL;
    DvDims dims = x->dims;
    int left = values->dims.rank;
    for (int axis = dims.rank - 1; axis >= 0; axis--) {
        while (left > __builtin_popcount(axes & ((2U << axis) - 1)) && values->dims.sizes[left - 1] == 1)
            left--;
        const int size = axes >> axis & 1 && left > 0 ? values->dims.sizes[--left] : 1;
        if (size != 1 && size != dims.sizes[axis])
            return dv_build_refuse(layer->b, "axis");
        dims.sizes[axis] = size;
    }
    return dv_build_reshape(layer->b, values, dims);
}

static const DvValue *import_layer_norm(DvKerasLayer *layer, const DvValue *x)
{
    const unsigned axes = dv_keras_get_axes(layer, x->dims.rank);
    const cJSON *list = dv_keras_get(layer->config, "axis");
    for (int i = 1; i < __builtin_popcount(axes); i++) /* The weights have their axes in the list's order */
        if (dv_build_axis(layer->b, dv_keras_pick(list, i, -1), x->dims.rank) <
            dv_build_axis(layer->b, dv_keras_pick(list, i - 1, -1), x->dims.rank))
            return dv_build_refuse(layer->b, "axis");
    const DvNode spec = {.op = DV_OP_LAYER_NORM,
                         .norm.epsilon = (float)dv_keras_get_number(layer, "epsilon", 1e-3)};
    const DvValue *y = dv_build_along(layer->b, x, axes, spec);
    y = dv_build_combine(layer->b, y, DV_COMBINE_MULTIPLY,
                         spread(layer, take_or(layer, "scale", 1), x, axes));
    return dv_build_combine(layer->b, y, DV_COMBINE_ADD, spread(layer, take_or(layer, "center", 0), x, axes));
}

static const DvValue *import_normalization(DvKerasLayer *layer, const DvValue *x)
{
    DvBuilder *b = layer->b;
    const unsigned axes = dv_keras_get_axes(layer, x->dims.rank);
    const bool adapted = layer->weights && layer->weights->len > 0;
    const DvValue *mean =
        spread(layer, adapted ? dv_keras_take_weight(layer) : dv_keras_get_constant(layer, "mean"), x, axes);
    const DvValue *variance = spread(
        layer, adapted ? dv_keras_take_weight(layer) : dv_keras_get_constant(layer, "variance"), x, axes);
    layer->taken += adapted && layer->weights->len == 3; /* The last is a count */
    const DvValue *deviation = dv_build_combine(b, dv_build_curve(b, variance, DV_CURVE(POWER, .a = 0.5F)),
                                                DV_COMBINE_MAX, dv_build_scalar(b, 1e-7));
    if (dv_keras_is_on(layer, "invert", false))
        return dv_build_combine(b, dv_build_combine(b, x, DV_COMBINE_MULTIPLY, deviation), DV_COMBINE_ADD,
                                mean);
    const DvValue *factor = dv_build_combine(b, dv_build_scalar(b, 1), DV_COMBINE_DIVIDE, deviation);
    return dv_build_combine(b, dv_build_combine(b, x, DV_COMBINE_MULTIPLY, factor), DV_COMBINE_SUBTRACT,
                            dv_build_combine(b, mean, DV_COMBINE_MULTIPLY, factor));
}

static const DvValue *import_rms_norm(DvKerasLayer *layer, const DvValue *x)
{
    const unsigned axes = dv_keras_get_axes(layer, x->dims.rank);
    return dv_build_combine(layer->b,
                            dv_build_rms_norm(layer->b, x, axes, dv_keras_get_number(layer, "epsilon", 1e-6)),
                            DV_COMBINE_MULTIPLY, spread(layer, dv_keras_take_weight(layer), x, axes));
}

static const DvValue *import_group_norm(DvKerasLayer *layer, const DvValue *x)
{
    const int axis = dv_keras_get_axis(layer, x->dims.rank);
    const int groups = dv_keras_pick_int(dv_keras_get(layer->config, "groups"), 0, 32);
    const DvValue *y = dv_build_group_norm(layer->b, x, axis, groups == -1 ? x->dims.sizes[axis] : groups,
                                           (float)dv_keras_get_number(layer, "epsilon", 1e-3));
    for (int i = 0; i < 2; i++)
        y = dv_build_combine(layer->b, y, i ? DV_COMBINE_ADD : DV_COMBINE_MULTIPLY,
                             dv_build_align(layer->b, take_or(layer, i ? "center" : "scale", !i), x, axis));
    return y;
}

/* A list of scales is for the channels, and the file does not say where those are. */
static const DvValue *import_rescaling(DvKerasLayer *layer, const DvValue *x)
{
    const DvValue *scale = dv_keras_get_constant(layer, "scale");
    if (scale && scale->dims.rank == 1 && x->dims.rank == 4 && scale->size != x->dims.sizes[3])
        scale = dv_build_align(layer->b, scale, x, 1);
    return dv_build_combine(layer->b, dv_build_combine(layer->b, x, DV_COMBINE_MULTIPLY, scale),
                            DV_COMBINE_ADD, dv_keras_get_constant(layer, "offset"));
}

/* From Keras's ConvNeXt. */
static const DvValue *import_layer_scale(DvKerasLayer *layer, const DvValue *x)
{
    if (!dv_keras_get(layer->config, "projection_dim"))
        return dv_build_refuse(layer->b, "projection_dim");
    return dv_build_combine(layer->b, x, DV_COMBINE_MULTIPLY, dv_keras_take_weight(layer));
}

/* From Keras's InceptionResNetV2. */
static const DvValue *import_scaled_sum(DvKerasLayer *layer, const DvValue *x)
{
    if (layer->inputs->len != 2)
        return dv_build_refuse(layer->b, "inputs");
    return dv_build_combine(layer->b, x, DV_COMBINE_ADD,
                            dv_build_combine(layer->b, layer->inputs->pdata[1], DV_COMBINE_MULTIPLY,
                                             dv_keras_get_constant(layer, "scale")));
}

/* ---- The table ---- */

/* A file holds a LoRA's weights merged into the kernel, or else has too many. */
#define LINEAR " activation=@ use_bias=? lora_rank lora_alpha quantization_config=null"
#define WINDOW " strides=#|null padding=valid|same" DV_KERAS_FORMAT
#define CONV "filters=#|null kernel_size=# dilation_rate=#" WINDOW LINEAR
#define DEPTHWISE CONV " groups=1 depth_multiplier=#"
#define NORM " epsilon=# center=? scale=? axis=#"
#define TRANSPOSED CONV " groups=1 output_padding=null"
#define LINE(name, function, ...) DV_KERAS_ROW(name, function, __VA_ARGS__, .traits = DV_KERAS_LINE)

const DvKerasRow dv_keras_layers[] = {
    LINE("AveragePooling1D", pool, "pool_size=#" WINDOW, .op = DV_OP_AVERAGE_POOL),
    LINE("Conv1D", conv, "padding=valid|same|causal " CONV " groups=# rank=1"),
    LINE("Conv1DTranspose", transposed, TRANSPOSED),
    DV_KERAS_ROW("DepthwiseConv1D", conv, DEPTHWISE, .traits = DV_KERAS_LINE | DV_KERAS_DEPTHWISE),
    LINE("GlobalAveragePooling1D", global_pool, "keepdims=?" DV_KERAS_FORMAT, .combine = DV_COMBINE_MEAN),
    LINE("GlobalMaxPooling1D", global_pool, "keepdims=?" DV_KERAS_FORMAT, .combine = DV_COMBINE_MAX),
    LINE("MaxPooling1D", pool, "pool_size=#" WINDOW, .op = DV_OP_MAX_POOL),
    DV_KERAS_ROW("SeparableConv1D", conv, DEPTHWISE,
                 .traits = DV_KERAS_LINE | DV_KERAS_DEPTHWISE | DV_KERAS_POINTWISE),
    LINE("UpSampling1D", resize, "size=#"),

    DV_KERAS_ROW("AtrousConvolution2D", conv, CONV, .traits = DV_KERAS_UNITS_FIRST),
    DV_KERAS_ROW("AveragePooling2D", pool, "pool_size=#" WINDOW, .op = DV_OP_AVERAGE_POOL),
    DV_KERAS_ROW("BatchNormalization", batch_norm,
                 "momentum synchronized fused mode=0 renorm=false renorm_clipping renorm_momentum" NORM),
    DV_KERAS_ROW("Conv2D", conv, CONV " groups=# rank=2"),
    DV_KERAS_ROW("Conv2DTranspose", transposed, TRANSPOSED),
    DV_KERAS_ROW("Convolution2D", conv, CONV, .traits = DV_KERAS_UNITS_FIRST),
    DV_KERAS_ROW("CustomScaleLayer", scaled_sum, "scale=#", .traits = DV_KERAS_JOINS),
    DV_KERAS_ROW("Dense", dense, "units=# input_dim" LINEAR),
    DV_KERAS_ROW("DepthwiseConv2D", conv, DEPTHWISE, .traits = DV_KERAS_DEPTHWISE),
    DV_KERAS_ROW("GlobalAveragePooling2D", global_pool, "keepdims=?" DV_KERAS_FORMAT,
                 .combine = DV_COMBINE_MEAN),
    DV_KERAS_ROW("GlobalMaxPooling2D", global_pool, "keepdims=?" DV_KERAS_FORMAT, .combine = DV_COMBINE_MAX),
    DV_KERAS_ROW("GroupNormalization", group_norm, "groups=#" NORM),
    DV_KERAS_ROW("LayerNormalization", layer_norm, "rms_scaling=false" NORM),
    DV_KERAS_ROW("LayerScale", layer_scale, "init_values projection_dim=#"),
    DV_KERAS_ROW("MaxPooling2D", pool, "pool_size=#" WINDOW, .op = DV_OP_MAX_POOL),
    DV_KERAS_ROW("Normalization", normalization, "axis=#|null invert=? mean=#|null variance=#|null"),
    DV_KERAS_ROW("Rescaling", rescaling, "scale=# offset=#"),
    DV_KERAS_ROW("Resizing", resize,
                 "height=# width=# interpolation=bilinear crop_to_aspect_ratio=false "
                 "pad_to_aspect_ratio=false fill_mode fill_value antialias=false" DV_KERAS_FORMAT),
    DV_KERAS_ROW("RMSNormalization", rms_norm, "axis=# epsilon=#"),
    DV_KERAS_ROW("SeparableConv2D", conv, DEPTHWISE, .traits = DV_KERAS_DEPTHWISE | DV_KERAS_POINTWISE),
    DV_KERAS_ROW("SeparableConvolution2D", conv, "data_format=channels_last " DEPTHWISE,
                 .traits = DV_KERAS_DEPTHWISE | DV_KERAS_POINTWISE),
    DV_KERAS_ROW("UpSampling2D", resize, "size=# interpolation=nearest|bilinear" DV_KERAS_FORMAT),
    {0},
};
