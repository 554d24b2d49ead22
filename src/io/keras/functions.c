/* Activations, arithmetic and reductions, as layers or as operations of keras.ops. */
#include <math.h>

#include "io/keras/layer.h"

/* ---- Functions of one value ---- */

static const DvValue *import_activation(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_activation(layer->b, x, layer->row->op);
}

static const DvValue *import_curve(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_curve(layer->b, x, layer->row->curve);
}

/* The same with a parameter, which has had two names. */
static const DvValue *import_sloped(DvKerasLayer *layer, const DvValue *x)
{
    DvCurve curve = layer->row->curve;
    curve.a =
        (float)dv_keras_get_number(layer, "negative_slope", dv_keras_get_number(layer, "alpha", curve.a));
    if (curve.function == DV_FUNCTION_LEAKY_RELU && curve.a == 0)
        return dv_build_activation(layer->b, x, DV_OP_RELU);
    return dv_build_curve(layer->b, x, curve);
}

static const DvValue *import_celu(DvKerasLayer *layer, const DvValue *x)
{
    const float alpha = (float)dv_keras_get_number(layer, "alpha", 1);
    return alpha > 0 ? dv_build_curve(layer->b, x, DV_CURVE(ELU, .a = alpha, .b = alpha))
                     : dv_build_refuse(layer->b, "alpha");
}

static const DvValue *import_relu(DvKerasLayer *layer, const DvValue *x)
{
    const float top = (float)dv_keras_get_number(layer, "max_value", INFINITY);
    if (!isfinite(top))
        return import_sloped(layer, x);
    if (dv_keras_get_number(layer, "negative_slope", 0) == 0)
        return dv_build_curve(layer->b, x, DV_CURVE(CLIP, .b = top));
    return dv_build_curve(layer->b, import_sloped(layer, x), DV_CURVE(CLIP, .a = -INFINITY, .b = top));
}

static const DvValue *import_prelu(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_prelu(layer->b, x, dv_keras_take_weight(layer));
}

static const DvValue *import_gelu(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_curve(
        layer->b, x, dv_keras_is_on(layer, "approximate", false) ? DV_CURVE(GELU_TANH, ) : DV_CURVE(GELU, ));
}

/* Keras 3 changed its slope. */
static const DvValue *import_hard_sigmoid(DvKerasLayer *layer, const DvValue *x)
{
    if (layer->origin.major == 0)
        return dv_build_fail(
            layer->b, _("The slope of hard_sigmoid is 1/5 up to Keras 2 and 1/6 in Keras 3, and the file "
                        "names no version. Save the model again."));
    return dv_build_curve(layer->b, x,
                          DV_CURVE(HARD_SIGMOID, .a = layer->origin.major < 3 ? 0.2F : 1.0F / 6, .b = 0.5F));
}

static const DvValue *import_log_sigmoid(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_curve(layer->b,
                          dv_build_combine(layer->b, x, DV_COMBINE_MULTIPLY, dv_build_scalar(layer->b, -1)),
                          (DvCurve){DV_FUNCTION_SOFTPLUS, .gain = -1});
}

static const DvValue *import_negative(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_combine(layer->b, x, DV_COMBINE_MULTIPLY, dv_build_scalar(layer->b, -1));
}

static const DvValue *import_clip(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_curve(layer->b, x,
                          DV_CURVE(CLIP, .a = (float)dv_keras_get_number(layer, "x_min", -INFINITY),
                                   .b = (float)dv_keras_get_number(layer, "x_max", INFINITY)));
}

/* ---- Along axes ---- */

static const DvValue *import_softmax(DvKerasLayer *layer, const DvValue *x)
{
    const unsigned axes = dv_keras_get_axes(layer, x->dims.rank);
    return axes ? dv_build_along(layer->b, x, axes, (DvNode){.op = layer->row->op})
                : dv_build_refuse(layer->b, "axis");
}

/* Without an axis it would take in the whole batch. */
static const DvValue *import_reduce(DvKerasLayer *layer, const DvValue *x)
{
    const unsigned axes = dv_keras_get(layer->config, "axis") ? dv_keras_get_axes(layer, x->dims.rank) : 0;
    return axes ? dv_build_reduce(layer->b, x, layer->row->combine, axes,
                                  dv_keras_is_on(layer, "keepdims", false))
                : dv_build_refuse(layer->b, "axis");
}

/* ---- Several values ---- */

/* A layer gives a smaller input new axes after its first, and an operation gives it new ones in front. For a
 * batch of one that is the same, unless the input is a constant whose first axis is longer. */
static const DvValue *import_merge(DvKerasLayer *layer, const DvValue *x)
{
    const guint count = layer->inputs->len;
    const DvCombine how = layer->row->combine;
    if (count != 2 && (how == DV_COMBINE_SUBTRACT || how == DV_COMBINE_DIVIDE || how == DV_COMBINE_POWER))
        return dv_build_refuse(layer->b, "inputs");
    for (guint i = 0; i < count; i++) {
        const DvValue *y = layer->inputs->pdata[i];
        if (layer->listed && y->dims.rank > 0 && y->dims.sizes[0] != 1)
            return dv_build_refuse(layer->b, "inputs");
        x = i == 0 ? y : dv_build_combine(layer->b, x, how == DV_COMBINE_MEAN ? DV_COMBINE_ADD : how, y);
    }
    return how == DV_COMBINE_MEAN
               ? dv_build_combine(layer->b, x, DV_COMBINE_DIVIDE, dv_build_scalar(layer->b, count))
               : x;
}

/* ---- The table ---- */

#define OPERATION(name, function, ...) DV_KERAS_ROW(name, function, __VA_ARGS__, .traits = DV_KERAS_OPERATION)
#define SHAPED(name, ...) .curve = {DV_FUNCTION_##name, .gain = 1, __VA_ARGS__}
#define MERGE(name, how, more)                                                                               \
    DV_KERAS_ROW(name, merge, "", .combine = DV_COMBINE_##how, .traits = DV_KERAS_JOINS | (more))
#define REDUCE(name, how)                                                                                    \
    OPERATION(name, reduce, "axis=# keepdims=? initial=null", .combine = DV_COMBINE_##how)

const DvKerasRow dv_keras_functions[] = {
    DV_KERAS_ROW("ELU", sloped, "alpha=#", SHAPED(ELU, .a = 1, .b = 1)),
    DV_KERAS_ROW("LeakyReLU", sloped, "alpha=# negative_slope=#", SHAPED(LEAKY_RELU, .a = 0.3F)),
    DV_KERAS_ROW("PReLU", prelu, "shared_axes"),
    DV_KERAS_ROW("ReLU", relu, "max_value=#|null negative_slope=# threshold=0", SHAPED(LEAKY_RELU, )),
    DV_KERAS_ROW("Softmax", softmax, "axis=#", " softmax softmax_v2 ", .op = DV_OP_SOFTMAX),

    OPERATION("Celu", celu, "alpha=#", " celu "),
    OPERATION("Elu", sloped, "alpha=#", " elu ", SHAPED(ELU, .a = 1, .b = 1)),
    OPERATION("Exp", curve, "", " exponential exp ", SHAPED(EXP, )),
    OPERATION("Gelu", gelu, "approximate=?", " gelu "),
    OPERATION("HardSigmoid", hard_sigmoid, "", " hard_sigmoid "),
    OPERATION("HardSilu", curve, "", " hard_silu hard_swish ", SHAPED(HARD_SWISH, )),
    OPERATION("HardTanh", curve, "", " hard_tanh ", SHAPED(CLIP, .a = -1, .b = 1)),
    OPERATION("LeakyRelu", sloped, "negative_slope=#", " leaky_relu ", SHAPED(LEAKY_RELU, .a = 0.2F)),
    OPERATION("LogSigmoid", log_sigmoid, "", " log_sigmoid "),
    OPERATION("LogSoftmax", softmax, "axis=#", " log_softmax log_softmax_v2 ", .op = DV_OP_LOG_SOFTMAX),
    OPERATION("Mish", curve, "", " mish ", SHAPED(MISH, )),
    OPERATION("Relu", activation, "", " relu ", .op = DV_OP_RELU),
    OPERATION("Relu6", curve, "", " relu6 ", SHAPED(CLIP, .b = 6)),
    OPERATION("Selu", curve, "", " selu ", .curve = {DV_FUNCTION_ELU, DV_SELU_GAIN, DV_SELU_ALPHA, .b = 1}),
    OPERATION("Sigmoid", activation, "", " sigmoid ", .op = DV_OP_SIGMOID),
    OPERATION("Silu", curve, "", " silu swish ", SHAPED(SWISH, )),
    OPERATION("Softplus", curve, "", " softplus ", SHAPED(SOFTPLUS, )),
    OPERATION("Softsign", curve, "", " softsign ", SHAPED(SOFTSIGN, )),
    OPERATION("Tanh", activation, "", " tanh ", .op = DV_OP_TANH),

    OPERATION("Abs", curve, "", SHAPED(ABS, )),
    OPERATION("Absolute", curve, "", SHAPED(ABS, )),
    OPERATION("Arctan", curve, "", SHAPED(ATAN, )),
    OPERATION("Clip", clip, "x_min=#|null x_max=#|null"),
    OPERATION("Erf", curve, "", SHAPED(ERF, )),
    OPERATION("Log", curve, "", SHAPED(LOG, )),
    OPERATION("Negative", negative, ""),
    OPERATION("Reciprocal", curve, "", SHAPED(POWER, .a = -1)),
    OPERATION("Rsqrt", curve, "", SHAPED(POWER, .a = -0.5F)),
    OPERATION("Sqrt", curve, "", SHAPED(POWER, .a = 0.5F)),
    OPERATION("Square", curve, "", SHAPED(POWER, .a = 2)),

    REDUCE("Amax", MAX),
    REDUCE("Amin", MIN),
    REDUCE("Max", MAX),
    REDUCE("Mean", MEAN),
    REDUCE("Min", MIN),
    REDUCE("Sum", ADD),

    MERGE("Add", ADD, 0),
    MERGE("Average", MEAN, 0),
    MERGE("Divide", DIVIDE, DV_KERAS_OPERATION),
    MERGE("Maximum", MAX, 0),
    MERGE("Minimum", MIN, 0),
    MERGE("Multiply", MULTIPLY, 0),
    MERGE("Power", POWER, DV_KERAS_OPERATION),
    MERGE("Subtract", SUBTRACT, 0),
    MERGE("TrueDivide", DIVIDE, DV_KERAS_OPERATION),
    {0},
};
