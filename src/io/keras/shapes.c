/* The layers and operations that only move values about, and those that act only in training. */
#include "io/keras/layer.h"

static const DvValue *import_nothing(DvKerasLayer *layer, const DvValue *x)
{
    return x;
}

/* The file may hold the state of its random numbers. */
static const DvValue *import_random(DvKerasLayer *layer, const DvValue *x)
{
    layer->taken = layer->weights ? layer->weights->len : 0;
    return x;
}

/* A model that is called on a tensor adds or drops a last axis of 1, if that makes it fit. */
static const DvValue *import_input(DvKerasLayer *layer, const DvValue *x)
{
    const cJSON *shape = dv_keras_get(layer->config, "batch_shape");
    shape = shape ? shape : dv_keras_get(layer->config, "batch_input_shape");
    const int rank = cJSON_GetArraySize(shape);
    DvDims dims = x->dims;
    if (rank == dims.rank + 1 && rank <= DV_MAX_RANK && dv_keras_pick(shape, rank - 1, 0) == 1)
        dims.sizes[dims.rank++] = 1;
    else if (rank > 0 && rank == dims.rank - 1 && dims.sizes[rank] == 1)
        dims.rank--;
    else
        return x;
    return dv_build_reshape(layer->b, x, dims);
}

static const DvValue *import_flatten(DvKerasLayer *layer, const DvValue *x)
{
    DvDims order = {x->dims.rank, {0}};
    for (int axis = 1; axis < order.rank; axis++)
        order.sizes[axis] = axis + 1 < order.rank ? axis + 1 : 1;
    return dv_build_flatten(
        layer->b, dv_keras_has_channels_first(layer) ? dv_build_transpose(layer->b, x, order) : x, 1);
}

/* A layer's list under `key` leaves out the batch, which gets `first`. An operation's is under `whole_key`.
 */
static DvDims get_dims(const DvKerasLayer *layer, const char *key, int first, const char *whole_key)
{
    const bool is_whole = !dv_keras_get(layer->config, key);
    const cJSON *list = dv_keras_get(layer->config, is_whole ? whole_key : key);
    DvDims dims = {cJSON_GetArraySize(list) + !is_whole, {first}};
    if (!cJSON_IsArray(list) || dims.rank > DV_MAX_RANK) {
        dv_build_refuse(layer->b, is_whole ? whole_key : key);
        return (DvDims){0};
    }
    for (int i = !is_whole; i < dims.rank; i++)
        dims.sizes[i] = dv_keras_pick_int(list, i - !is_whole, -1);
    return dims;
}

static const DvValue *import_reshape(DvKerasLayer *layer, const DvValue *x)
{
    return dv_build_reshape(layer->b, x, get_dims(layer, "target_shape", 1, "newshape"));
}

static const DvValue *import_transpose(DvKerasLayer *layer, const DvValue *x)
{
    DvDims order = get_dims(layer, "dims", 0, "axes");
    for (int i = 0; i < order.rank; i++)
        order.sizes[i] += order.sizes[i] < 0 ? order.rank : 0;
    return order.sizes[0] == 0 ? dv_build_transpose(layer->b, x, order) : dv_build_refuse(layer->b, "axes");
}

/* `axes` are those of the result. */
static const DvValue *insert_axes(DvBuilder *b, const DvValue *x, unsigned axes)
{
    DvDims dims = {x->dims.rank + __builtin_popcount(axes), {0}};
    if (dims.rank > DV_MAX_RANK)
        return dv_build_refuse(b, "axis");
    for (int axis = 0, from = 0; axis < dims.rank; axis++)
        dims.sizes[axis] = axes >> axis & 1 ? 1 : x->dims.sizes[from++];
    return dv_build_reshape(b, x, dims);
}

static const DvValue *drop_axes(DvBuilder *b, const DvValue *x, unsigned axes)
{
    DvDims dims = {0};
    for (int axis = 0; x && axis < x->dims.rank; axis++)
        if (!(axes >> axis & 1))
            dims.sizes[dims.rank++] = x->dims.sizes[axis];
    return dv_build_reshape(b, x, dims);
}

static const DvValue *import_expand(DvKerasLayer *layer, const DvValue *x)
{
    const int more = CLAMP(cJSON_GetArraySize(dv_keras_get(layer->config, "axis")), 1, DV_MAX_RANK);
    return insert_axes(layer->b, x, dv_keras_get_axes(layer, x->dims.rank + more));
}

static const DvValue *import_squeeze(DvKerasLayer *layer, const DvValue *x)
{
    return dv_keras_get(layer->config, "axis")
               ? drop_axes(layer->b, x, dv_keras_get_axes(layer, x->dims.rank))
               : dv_build_refuse(layer->b, "axis");
}

static const DvValue *import_border(DvKerasLayer *layer, const DvValue *x)
{
    const int sign = layer->row->combine == DV_COMBINE_SUBTRACT ? -1 : 1;
    const cJSON *both = dv_keras_get(layer->config, sign < 0 ? "cropping" : "padding");
    const bool is_line = layer->row->traits & DV_KERAS_LINE;
    for (int i = 0; i < 2 - is_line; i++) {
        const cJSON *ends = cJSON_IsArray(both) && !is_line ? cJSON_GetArrayItem(both, i) : both;
        x = dv_build_pad(layer->b, x, i + 1 + dv_keras_has_channels_first(layer),
                         sign * dv_keras_pick_int(ends, 0, 0), sign * dv_keras_pick_int(ends, 1, 0),
                         DV_PAD_CONSTANT, 0);
    }
    return x;
}

static const DvValue *import_concatenate(DvKerasLayer *layer, const DvValue *x)
{
    const int axis = dv_keras_get_axis(layer, x->dims.rank);
    for (guint i = 1; i < layer->inputs->len; i++)
        x = dv_build_concat(layer->b, x, layer->inputs->pdata[i], axis);
    return x;
}

static const DvValue *import_stack(DvKerasLayer *layer, const DvValue *x)
{
    const int axis = dv_keras_get(layer->config, "axis") ? dv_keras_get_axis(layer, x->dims.rank + 1) : 0;
    const DvValue *y = axis > 0 ? insert_axes(layer->b, x, 1U << axis) : dv_build_refuse(layer->b, "axis");
    for (guint i = 1; y && i < layer->inputs->len; i++)
        y = dv_build_concat(layer->b, y, insert_axes(layer->b, layer->inputs->pdata[i], 1U << axis), axis);
    return y;
}

/* ---- x[…] ---- */

static int get_end(const cJSON *slice, const char *key, int length, int step, int fallback)
{
    const cJSON *item = dv_keras_get(slice, key);
    const int end = dv_keras_pick_int(item, 0, 0);
    return cJSON_IsNumber(item) ? CLAMP(end < 0 ? end + length : end, -(step < 0), length - (step < 0))
                                : fallback;
}

static const DvValue *cut(DvBuilder *b, const DvValue *x, int axis, const cJSON *slice)
{
    const int length = x->dims.sizes[axis];
    const int step = dv_keras_pick_int(dv_keras_get(slice, "step"), 0, 1);
    bool is_plain = cJSON_IsObject(slice) && step != 0;
    for (const cJSON *part = slice->child; part; part = part->next)
        is_plain &= cJSON_IsNull(part) || (cJSON_IsNumber(part) && axis > 0);
    if (!is_plain)
        return dv_build_refuse(b, "key");
    const int start = get_end(slice, "start", length, step, step < 0 ? length - 1 : 0);
    const int stop = get_end(slice, "stop", length, step, step < 0 ? -1 : length);
    const int count = (stop - start + step + (step < 0 ? 1 : -1)) / step;
    return count > 0 ? dv_build_slice(b, x, axis, start, step, count) : dv_build_refuse(b, "key");
}

/* Each entry of the key is a slice, an index, "..." for the axes that are left, or null for a new axis. */
static const DvValue *import_get_item(DvKerasLayer *layer, const DvValue *x)
{
    const cJSON *key = dv_keras_get(layer->config, "key");
    if (!cJSON_IsArray(key))
        return dv_build_refuse(layer->b, "key");
    int spare = x->dims.rank;
    for (const cJSON *entry = key->child; entry; entry = entry->next)
        spare -= !cJSON_IsNull(entry) && !cJSON_IsString(entry);
    int axis = 0;
    for (const cJSON *entry = key->child; x && entry; entry = entry->next) {
        if (spare < 0 || (axis == 0 && (cJSON_IsNull(entry) || cJSON_IsNumber(entry))))
            return dv_build_refuse(layer->b, "key");
        if (cJSON_IsString(entry)) {
            axis += spare;
            spare = 0;
        } else if (cJSON_IsNull(entry)) {
            x = insert_axes(layer->b, x, 1U << axis++);
        } else if (cJSON_IsNumber(entry)) {
            const int given = dv_keras_pick_int(entry, 0, 0);
            const int index = given < 0 ? given + x->dims.sizes[axis] : given;
            x = index < 0 ? dv_build_refuse(layer->b, "key")
                          : drop_axes(layer->b, dv_build_slice(layer->b, x, axis, index, 1, 1), 1U << axis);
        } else {
            x = cut(layer->b, x, axis++, entry);
        }
    }
    return x;
}

/* ---- The table ---- */

#define NOISE(name, arguments) DV_KERAS_ROW(name, random, "seed " arguments)
#define AUGMENTATION(name, arguments)                                                                        \
    DV_KERAS_ROW(name, random, "seed factor value_range data_format bounding_box_format " arguments,         \
                 .traits = DV_KERAS_AUGMENTS)
#define WARP "fill_mode fill_value interpolation"

const DvKerasRow dv_keras_shapes[] = {
    DV_KERAS_ROW("Activation", nothing, "activation=@", " linear "),
    DV_KERAS_ROW("Cast", nothing, "", .traits = DV_KERAS_OPERATION),
    DV_KERAS_ROW("Concatenate", concatenate, "axis=#", .traits = DV_KERAS_JOINS),
    DV_KERAS_ROW("Cropping1D", border, "cropping=#", .combine = DV_COMBINE_SUBTRACT, .traits = DV_KERAS_LINE),
    DV_KERAS_ROW("Cropping2D", border, "cropping=#" DV_KERAS_FORMAT, .combine = DV_COMBINE_SUBTRACT),
    DV_KERAS_ROW("ExpandDims", expand, "axis=#", .traits = DV_KERAS_OPERATION),
    DV_KERAS_ROW("Flatten", flatten, DV_KERAS_FORMAT),
    DV_KERAS_ROW("GetItem", get_item, "key", .traits = DV_KERAS_OPERATION),
    DV_KERAS_ROW("Identity", nothing, ""),
    DV_KERAS_ROW("InputLayer", input, "dtype batch_shape sparse ragged=false optional"),
    DV_KERAS_ROW("Permute", transpose, "dims=#"),
    DV_KERAS_ROW("Reshape", reshape, "target_shape=# newshape=#"),
    DV_KERAS_ROW("Squeeze", squeeze, "axis=#", .traits = DV_KERAS_OPERATION),
    DV_KERAS_ROW("Stack", stack, "axis=#", .traits = DV_KERAS_OPERATION | DV_KERAS_JOINS),
    DV_KERAS_ROW("Transpose", transpose, "axes=# conjugate=false", .traits = DV_KERAS_OPERATION),
    DV_KERAS_ROW("ZeroPadding1D", border, "padding=#" DV_KERAS_FORMAT, .traits = DV_KERAS_LINE),
    DV_KERAS_ROW("ZeroPadding2D", border, "padding=#" DV_KERAS_FORMAT),

    DV_KERAS_ROW("ActivityRegularization", nothing, "l1 l2"),
    NOISE("AlphaDropout", "rate noise_shape"),
    NOISE("Dropout", "rate p noise_shape"),
    NOISE("GaussianDropout", "rate p"),
    NOISE("GaussianNoise", "stddev sigma"),
    NOISE("SpatialDropout1D", "rate p noise_shape"),
    NOISE("SpatialDropout2D", "rate p noise_shape data_format"),
    DV_KERAS_ROW("StochasticDepth", nothing, "drop_path_rate"),
    AUGMENTATION("RandomBrightness", ""),
    AUGMENTATION("RandomColorDegeneration", ""),
    AUGMENTATION("RandomColorJitter", "brightness_factor contrast_factor saturation_factor hue_factor"),
    AUGMENTATION("RandomContrast", ""),
    AUGMENTATION("RandomErasing", "scale fill_value"),
    AUGMENTATION("RandomFlip", "mode"),
    AUGMENTATION("RandomGaussianBlur", "kernel_size sigma"),
    AUGMENTATION("RandomGrayscale", ""),
    AUGMENTATION("RandomHue", ""),
    AUGMENTATION("RandomInvert", ""),
    AUGMENTATION("RandomPerspective", "scale " WARP),
    AUGMENTATION("RandomRotation", WARP),
    AUGMENTATION("RandomSaturation", ""),
    AUGMENTATION("RandomSharpness", ""),
    AUGMENTATION("RandomShear", "x_factor y_factor " WARP),
    AUGMENTATION("RandomTranslation", "height_factor width_factor " WARP),
    AUGMENTATION("RandomZoom", "height_factor width_factor " WARP),
    {0},
};
