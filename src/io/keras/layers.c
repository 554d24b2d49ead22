/* One function and one row of the table for each kind of Keras layer. */
#include "io/keras/layers.h"

#include <math.h>

#include "base/limits.h"
#include "base/text.h"

typedef struct Row Row;

struct Row {
    const char *name;
    const DvValue *(*import)(DvKerasLayer *layer, const DvValue *x, const Row *row);
    DvOp op;
    DvCombine combine;
};

/* ---- The configuration and the weights ---- */

static const cJSON *get(const DvKerasLayer *layer, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(layer->config, key);
}

/* Entry `i` of a list, or a lone number that stands for all. */
static double pick(const cJSON *item, int i, double fallback)
{
    const cJSON *entry = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, i) : item;
    return cJSON_IsNumber(entry) ? entry->valuedouble : fallback;
}

static int to_int(double value)
{
    return (int)CLAMP(value, -DV_MAX_ELEMENTS, DV_MAX_ELEMENTS);
}

static bool has_channels_first(const DvKerasLayer *layer)
{
    return g_str_equal(dv_json_peek_string(layer->config, "data_format", ""), "channels_first");
}

static const DvValue *take_weight(DvKerasLayer *layer)
{
    if (layer->taken == layer->weights->len)
        return dv_build_fail(layer->b, _("The file lacks some of its weights. Save the model again."));
    const DvWeight *weight = layer->weights->pdata[layer->taken++];
    DvValue *value = dv_build_constant(layer->b, weight->dims, false, NULL);
    for (int i = 0; value && i < value->size; i++)
        value->floats[i] = dv_weight_get(weight, i);
    return value;
}

/* The next weight, unless the configuration turns it off. */
static const DvValue *take_or(DvKerasLayer *layer, const char *key, double fallback)
{
    return cJSON_IsFalse(get(layer, key)) ? dv_build_scalar(layer->b, fallback) : take_weight(layer);
}

static const DvValue *to_planes(const DvKerasLayer *layer, const DvValue *x)
{
    return has_channels_first(layer) ? x : dv_build_transpose(layer->b, x, DV_DIMS(0, 3, 1, 2));
}

static const DvValue *from_planes(const DvKerasLayer *layer, const DvValue *x)
{
    return has_channels_first(layer) ? x : dv_build_transpose(layer->b, x, DV_DIMS(0, 2, 3, 1));
}

static int get_axis(const DvKerasLayer *layer, const DvValue *x)
{
    if (cJSON_GetArraySize(get(layer, "axis")) > 1)
        dv_build_refuse(layer->b, "axis");
    return MAX(dv_build_axis(layer->b, pick(get(layer, "axis"), 0, -1), x->dims.rank), 0);
}

/* ---- Activations ---- */

static const char *const activations[] = {"linear",    "softmax",  "log_softmax", "relu",        "tanh",
                                          "sigmoid",   "relu6",    "leaky_relu",  "elu",         "selu",
                                          "softplus",  "softsign", "swish",       "silu",        "hard_swish",
                                          "hard_silu", "gelu",     "mish",        "exponential", NULL};

static const char *get_activation(const cJSON *config)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(config, "activation");
    return cJSON_IsObject(item) ? dv_json_peek_string(item, "config", "activation")
                                : dv_json_peek_string(config, "activation", "linear");
}

static const DvValue *activate(const DvKerasLayer *layer, const DvValue *x)
{
    static const DvOp ops[] = {DV_OP_INPUT, DV_OP_SOFTMAX, DV_OP_LOG_SOFTMAX,
                               DV_OP_RELU,  DV_OP_TANH,    DV_OP_SIGMOID};
    const DvCurve curves[] = {DV_CURVE(CLIP, .b = 6),
                              DV_CURVE(LEAKY_RELU, .a = 0.2F),
                              DV_CURVE(ELU, .a = 1, .b = 1),
                              DV_SELU,
                              DV_CURVE(SOFTPLUS, ),
                              DV_CURVE(SOFTSIGN, ),
                              DV_CURVE(SWISH, ),
                              DV_CURVE(SWISH, ),
                              DV_CURVE(HARD_SWISH, ),
                              DV_CURVE(HARD_SWISH, ),
                              DV_CURVE(GELU, ),
                              DV_CURVE(MISH, ),
                              DV_CURVE(EXP, )};
    const gsize index = (gsize)dv_text_index(activations, get_activation(layer->config));
    if (!x || index == 0)
        return x;
    if (index >= G_N_ELEMENTS(ops))
        return dv_build_curve(layer->b, x, curves[index - G_N_ELEMENTS(ops)]);
    return index <= 2 ? dv_build_along(layer->b, x, 1U << (x->dims.rank - 1), (DvNode){.op = ops[index]})
                      : dv_build_activation(layer->b, x, ops[index]);
}

static const DvValue *import_nothing(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    return x;
}

static const DvValue *import_relu(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const float top = (float)pick(get(layer, "max_value"), 0, INFINITY);
    const float slope = (float)pick(get(layer, "negative_slope"), 0, pick(get(layer, "alpha"), 0, 0));
    if (pick(get(layer, "threshold"), 0, 0) != 0 || (slope != 0 && isfinite(top)))
        return dv_build_refuse(layer->b, slope != 0 ? "negative_slope" : "threshold");
    return slope != 0      ? dv_build_curve(layer->b, x, DV_CURVE(LEAKY_RELU, .a = slope))
           : isfinite(top) ? dv_build_curve(layer->b, x, DV_CURVE(CLIP, .b = top))
                           : dv_build_activation(layer->b, x, DV_OP_RELU);
}

static const DvValue *import_elu(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    return dv_build_curve(layer->b, x, DV_CURVE(ELU, .a = (float)pick(get(layer, "alpha"), 0, 1), .b = 1));
}

static const DvValue *import_prelu(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    return dv_build_prelu(layer->b, x, take_weight(layer));
}

static const DvValue *import_softmax(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    return dv_build_along(layer->b, x, 1U << get_axis(layer, x), (DvNode){.op = DV_OP_SOFTMAX});
}

/* ---- Layers with weights or windows ---- */

static DvWindow get_window(const DvKerasLayer *layer, const DvValue *planes, int height, int width,
                           bool pools)
{
    DvWindow window = {.y.size = height, .x.size = width};
    for (int i = 0; planes && planes->dims.rank == 4 && i < 2; i++) {
        DvSlide *slide = i ? &window.x : &window.y;
        slide->stride = to_int(pick(get(layer, "strides"), i, pools ? slide->size : 1));
        slide->dilation = to_int(pick(get(layer, "dilation_rate"), i, 1));
        if (g_str_equal(dv_json_peek_string(layer->config, "padding", ""), "same"))
            dv_slide_pad_same(slide, planes->dims.sizes[2 + i], false);
    }
    return window;
}

/* The kernel has the axes H, W, channels, units; a depthwise one H, W, channels, multiplier. */
static const DvValue *convolve(const DvKerasLayer *layer, const DvValue *planes, const DvValue *kernel,
                               bool depthwise, bool pointwise)
{
    if (!planes || !kernel || planes->dims.rank != 4 || kernel->dims.rank != 4 || kernel->size == 0)
        return dv_build_refuse(layer->b, "kernel_size");
    const int *sizes = kernel->dims.sizes;
    const DvNode spec = {.op = DV_OP_CONV,
                         .groups = planes->dims.sizes[1] / (depthwise ? 1 : sizes[2]),
                         .window = pointwise ? dv_window_square(1, 1, 0)
                                             : get_window(layer, planes, sizes[0], sizes[1], false)};
    if (depthwise)
        kernel = dv_build_reshape(layer->b, kernel, DV_DIMS(sizes[0], sizes[1], 1, sizes[2] * sizes[3]));
    return dv_build_window(layer->b, planes, spec, dv_build_transpose(layer->b, kernel, DV_DIMS(3, 2, 0, 1)));
}

static const DvValue *add_bias(DvKerasLayer *layer, const DvValue *y, int axis)
{
    return dv_build_combine(layer->b, y, DV_COMBINE_ADD,
                            dv_build_align(layer->b, take_or(layer, "use_bias", 0), y, axis));
}

static const DvValue *import_conv(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const DvValue *y = convolve(layer, to_planes(layer, x), take_weight(layer), row->name[0] != 'C', false);
    if (row->name[0] == 'S')
        y = convolve(layer, y, take_weight(layer), false, true);
    return from_planes(layer, add_bias(layer, y, 1));
}

static const DvValue *import_dense(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    return add_bias(layer, dv_build_product(layer->b, x, take_weight(layer), false), -1);
}

static const DvValue *import_pool(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const DvValue *planes = to_planes(layer, x);
    const cJSON *size = get(layer, "pool_size");
    const DvNode spec = {
        .op = row->op,
        .window = get_window(layer, planes, to_int(pick(size, 0, 2)), to_int(pick(size, 1, 2)), true)};
    return from_planes(layer, dv_build_window(layer->b, planes, spec, NULL));
}

static const DvValue *import_global_pool(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    return dv_build_reduce(layer->b, x, row->combine, has_channels_first(layer) ? 12 : 6,
                           cJSON_IsTrue(get(layer, "keepdims")));
}

static const DvValue *import_batch_norm(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const DvValue *parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = i < 2 ? take_or(layer, i ? "center" : "scale", !i) : take_weight(layer);
    return dv_build_batch_norm(layer->b, x, get_axis(layer, x), parts, pick(get(layer, "epsilon"), 0, 1e-3));
}

static const DvValue *import_layer_norm(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    if (cJSON_IsTrue(get(layer, "rms_scaling")))
        return dv_build_refuse(layer->b, "rms_scaling");
    const int axis = get_axis(layer, x);
    const DvValue *y = dv_build_along(
        layer->b, x, 1U << axis,
        (DvNode){.op = DV_OP_LAYER_NORM, .norm.epsilon = (float)pick(get(layer, "epsilon"), 0, 1e-3)});
    y = dv_build_combine(layer->b, y, DV_COMBINE_MULTIPLY,
                         dv_build_align(layer->b, take_or(layer, "scale", 1), x, axis));
    return dv_build_combine(layer->b, y, DV_COMBINE_ADD,
                            dv_build_align(layer->b, take_or(layer, "center", 0), x, axis));
}

static const DvValue *get_numbers(const DvKerasLayer *layer, const char *key)
{
    const cJSON *item = get(layer, key);
    if (!cJSON_IsNumber(item) && !cJSON_IsArray(item))
        return dv_build_refuse(layer->b, key);
    DvValue *value =
        dv_build_constant(layer->b, DV_DIMS(CLAMP(cJSON_GetArraySize(item), 1, DV_MAX_WINDOW)), false, NULL);
    for (int i = 0; value && i < value->size; i++)
        value->floats[i] = (float)pick(item, i, NAN);
    return value;
}

static const DvValue *import_rescaling(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const DvValue *scaled = dv_build_combine(layer->b, x, DV_COMBINE_MULTIPLY, get_numbers(layer, "scale"));
    return dv_build_combine(layer->b, scaled, DV_COMBINE_ADD, get_numbers(layer, "offset"));
}

static const DvValue *import_normalization(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const DvValue *parts[4] = {dv_build_scalar(layer->b, 1), dv_build_scalar(layer->b, 0)};
    if (cJSON_IsTrue(get(layer, "invert")))
        return dv_build_refuse(layer->b, "invert");
    for (int i = 2; i < 4; i++)
        parts[i] =
            layer->weights->len > 0 ? take_weight(layer) : get_numbers(layer, i == 2 ? "mean" : "variance");
    layer->taken = layer->weights->len; /* The last is a count */
    return dv_build_batch_norm(layer->b, x, get_axis(layer, x), parts, 1e-14);
}

/* ---- Shapes and merges ---- */

static const DvValue *import_flatten(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const bool turns = has_channels_first(layer) && x->dims.rank == 4;
    return dv_build_flatten(layer->b, turns ? dv_build_transpose(layer->b, x, DV_DIMS(0, 2, 3, 1)) : x, 1);
}

static const DvValue *import_reshape(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const bool permutes = row->op == DV_OP_GATHER;
    const cJSON *list = get(layer, permutes ? "dims" : "target_shape");
    DvDims dims = {MIN(cJSON_GetArraySize(list) + 1, DV_MAX_RANK), {!permutes}};
    for (int i = 1; i < dims.rank; i++)
        dims.sizes[i] = to_int(pick(list, i - 1, -1));
    return permutes ? dv_build_transpose(layer->b, x, dims) : dv_build_reshape(layer->b, x, dims);
}

static const DvValue *import_border(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const int sign = row->combine == DV_COMBINE_SUBTRACT ? -1 : 1;
    const cJSON *both = get(layer, sign < 0 ? "cropping" : "padding");
    for (int i = 0; i < 2; i++) {
        const cJSON *ends = cJSON_IsArray(both) ? cJSON_GetArrayItem(both, i) : both;
        x = dv_build_pad(layer->b, x, i + 1 + has_channels_first(layer), sign * to_int(pick(ends, 0, 0)),
                         sign * to_int(pick(ends, 1, 0)), DV_PAD_CONSTANT, 0);
    }
    return x;
}

static const DvValue *import_merge(DvKerasLayer *layer, const DvValue *x, const Row *row)
{
    const int axis = row->op == DV_OP_CONCAT ? get_axis(layer, x) : 0;
    const bool averages = row->combine == DV_COMBINE_MEAN;
    for (guint i = 1; x && i < layer->inputs->len; i++) {
        /* A vector that meets a map gets its new axes after the batch, which is what broadcasting gives too.
         */
        const DvValue *y = layer->inputs->pdata[i];
        x = row->op == DV_OP_CONCAT
                ? dv_build_concat(layer->b, x, y, axis)
                : dv_build_combine(layer->b, x, averages ? DV_COMBINE_ADD : row->combine, y);
    }
    return averages ? dv_build_combine(layer->b, x, DV_COMBINE_DIVIDE,
                                       dv_build_scalar(layer->b, layer->inputs->len))
                    : x;
}

/* ---- The table ---- */

#define ROW(name, function, ...)                                                                             \
    {                                                                                                        \
        name, .import = import_##function, __VA_ARGS__                                                       \
    }

static const Row rows[] = {
    ROW("Activation", nothing, ),
    ROW("Add", merge, ),
    ROW("Average", merge, .combine = DV_COMBINE_MEAN),
    ROW("AveragePooling2D", pool, .op = DV_OP_AVERAGE_POOL),
    ROW("BatchNormalization", batch_norm, ),
    ROW("Concatenate", merge, .op = DV_OP_CONCAT),
    ROW("Conv2D", conv, ),
    ROW("Cropping2D", border, .combine = DV_COMBINE_SUBTRACT),
    ROW("Dense", dense, ),
    ROW("DepthwiseConv2D", conv, ),
    ROW("ELU", elu, ),
    ROW("Flatten", flatten, ),
    ROW("GlobalAveragePooling2D", global_pool, .combine = DV_COMBINE_MEAN),
    ROW("GlobalMaxPooling2D", global_pool, .combine = DV_COMBINE_MAX),
    ROW("LayerNormalization", layer_norm, ),
    ROW("LeakyReLU", relu, ),
    ROW("Maximum", merge, .combine = DV_COMBINE_MAX),
    ROW("MaxPooling2D", pool, .op = DV_OP_MAX_POOL),
    ROW("Minimum", merge, .combine = DV_COMBINE_MIN),
    ROW("Multiply", merge, .combine = DV_COMBINE_MULTIPLY),
    ROW("Normalization", normalization, ),
    ROW("Permute", reshape, .op = DV_OP_GATHER),
    ROW("PReLU", prelu, ),
    ROW("ReLU", relu, ),
    ROW("Rescaling", rescaling, ),
    ROW("Reshape", reshape, ),
    ROW("SeparableConv2D", conv, ),
    ROW("Softmax", softmax, ),
    ROW("Subtract", merge, .combine = DV_COMBINE_SUBTRACT),
    ROW("ZeroPadding2D", border, ),
};

/* These act only in training. */
static const char *const idle[] = {"InputLayer",
                                   "Identity",
                                   "Dropout",
                                   "AlphaDropout",
                                   "GaussianDropout",
                                   "SpatialDropout2D",
                                   "GaussianNoise",
                                   "ActivityRegularization",
                                   "RandomFlip",
                                   "RandomRotation",
                                   "RandomZoom",
                                   "RandomTranslation",
                                   "RandomContrast",
                                   "RandomBrightness",
                                   NULL};

static const Row *find_row(const char *class_name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        if (g_str_equal(class_name, rows[i].name))
            return &rows[i];
    return dv_text_index(idle, class_name) >= 0 ? &rows[0] : NULL;
}

const char *dv_keras_find_missing(const char *class_name, const cJSON *config)
{
    return !find_row(class_name)                                    ? class_name
           : dv_text_index(activations, get_activation(config)) < 0 ? get_activation(config)
                                                                    : NULL;
}

const DvValue *dv_keras_import(const char *class_name, DvKerasLayer *layer)
{
    const Row *row = find_row(class_name);
    const DvValue *y = activate(layer, row->import(layer, layer->inputs->pdata[0], row));
    if (row->import != import_nothing && layer->taken < layer->weights->len)
        dv_build_fail(
            layer->b,
            _("The file has more weights for it than its configuration uses. Save the model again."));
    return layer->b->error ? NULL : y;
}
