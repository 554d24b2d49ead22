/* Keras 1, 2 and 3 describe a model in several ways. This rewrites them all into one:
 *
 * - A model's "config" has "layers". A functional one also has "input_layers" and "output_layers", which are
 *   lists of references.
 * - A reference is [a layer's name, which of its calls in this model from 0, which of that call's results].
 * - Each of a layer's "inbound_nodes" is a call. Its "args" are references and constants, and "listed" says
 *   that they were given as one list. Its other arguments are under "kwargs".
 * - Constants are numbers or nested lists, a "dtype" is a name, and an "activation" is a name or a layer.
 *
 * What it does not know, it leaves for the survey to refuse. */
#pragma once

#include "base/json.h"

void dv_keras_normalise(cJSON *model);

static inline cJSON *dv_keras_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* An entry of a layer's or model's "config". */
static inline cJSON *dv_keras_get_argument(const cJSON *layer, const char *key)
{
    return dv_keras_get(dv_keras_get(layer, "config"), key);
}

/* The first entry of a list or an object. NULL if there is none. */
static inline cJSON *dv_keras_get_first(const cJSON *list)
{
    return list ? list->child : NULL;
}

static inline const char *dv_keras_get_class(const cJSON *layer)
{
    return dv_json_peek_string(layer, "class_name", "");
}

const char *dv_keras_get_name(const cJSON *layer);
bool dv_keras_is_model(const cJSON *layer);
bool dv_keras_is_functional(const cJSON *layer);
bool dv_keras_is_reference(const cJSON *item);
/* Whether a class or function of this Python module is Keras's own. */
bool dv_keras_owns_module(const char *module);
