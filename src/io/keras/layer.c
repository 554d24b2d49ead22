#include "io/keras/layer.h"

#include "base/limits.h"

double dv_keras_pick(const cJSON *item, int i, double fallback)
{
    const cJSON *entry = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, i) : item;
    return cJSON_IsNumber(entry) ? entry->valuedouble : fallback;
}

int dv_keras_pick_int(const cJSON *item, int i, int fallback)
{
    const double value = dv_keras_pick(item, i, fallback);
    return (int)CLAMP(value, -DV_MAX_ELEMENTS, DV_MAX_ELEMENTS);
}

double dv_keras_get_number(const DvKerasLayer *layer, const char *key, double fallback)
{
    const cJSON *item = dv_keras_get(layer->config, key);
    if (cJSON_IsArray(item))
        dv_build_refuse(layer->b, key);
    return dv_keras_pick(item, 0, fallback);
}

bool dv_keras_is_on(const DvKerasLayer *layer, const char *key, bool fallback)
{
    const cJSON *item = dv_keras_get(layer->config, key);
    return item ? cJSON_IsTrue(item) || dv_keras_pick(item, 0, 0) != 0 : fallback;
}

bool dv_keras_has_value(const DvKerasLayer *layer, const char *key, const char *value)
{
    return g_str_equal(dv_json_peek_string(layer->config, key, ""), value);
}

bool dv_keras_has_channels_first(const DvKerasLayer *layer)
{
    return dv_keras_has_value(layer, "data_format", "channels_first");
}

unsigned dv_keras_get_axes(const DvKerasLayer *layer, int rank)
{
    const cJSON *list = dv_keras_get(layer->config, "axis");
    const int count = cJSON_IsArray(list) ? cJSON_GetArraySize(list) : !cJSON_IsNull(list);
    unsigned axes = 0;
    for (int i = 0; i < count && !layer->b->error; i++) {
        const int axis = dv_build_axis(layer->b, dv_keras_pick(list, i, -1), rank);
        if (axis <= 0 || axes >> axis & 1)
            dv_build_refuse(layer->b, "axis");
        else
            axes |= 1U << axis;
    }
    return axes;
}

int dv_keras_get_axis(const DvKerasLayer *layer, int rank)
{
    const unsigned axes = dv_keras_get_axes(layer, rank);
    if (__builtin_popcount(axes) == 1)
        return __builtin_ctz(axes);
    dv_build_refuse(layer->b, "axis");
    return 0;
}

/* False unless the lists have the constant's sizes from `axis` on. */
static bool fill(DvValue *constant, int *done, const cJSON *item, int axis)
{
    if (axis == constant->dims.rank) {
        constant->floats[(*done)++] = (float)item->valuedouble;
        return cJSON_IsNumber(item);
    }
    bool fits = cJSON_IsArray(item) && item->child && cJSON_GetArraySize(item) == constant->dims.sizes[axis];
    for (const cJSON *child = item->child; fits && child; child = child->next)
        fits = fill(constant, done, child, axis + 1);
    return fits;
}

const DvValue *dv_keras_make_constant(DvBuilder *b, const cJSON *item, const char *what)
{
    DvDims dims = {0};
    for (const cJSON *list = item; cJSON_IsArray(list) && dims.rank < DV_MAX_RANK; list = list->child)
        dims.sizes[dims.rank++] = cJSON_GetArraySize(list);
    DvValue *constant = dv_build_constant(b, dims, false, NULL);
    int done = 0;
    if (!constant || !item || !fill(constant, &done, item, 0))
        return dv_build_refuse(b, what);
    return constant;
}

const DvValue *dv_keras_get_constant(const DvKerasLayer *layer, const char *key)
{
    return dv_keras_make_constant(layer->b, dv_keras_get(layer->config, key), key);
}

const DvValue *dv_keras_take_weight(DvKerasLayer *layer)
{
    if (!layer->weights || layer->taken == layer->weights->len)
        return dv_build_fail(layer->b, _("The file lacks some of its weights. Save the model again."));
    const DvWeight *weight = layer->weights->pdata[layer->taken++];
    DvValue *value = dv_build_constant(layer->b, weight->dims, false, NULL);
    for (int i = 0; value && i < value->size; i++)
        value->floats[i] = dv_weight_get(weight, i);
    return value && dv_check_finite(value->floats, value->size, weight->name, &layer->b->error) ? value
                                                                                                : NULL;
}
