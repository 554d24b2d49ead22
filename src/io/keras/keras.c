/* Walks a Keras configuration: Sequential or functional, from Keras 2 or 3, with models inside models. */
#include "io/keras/keras.h"

#include "io/keras/layers.h"

typedef struct {
    DvModelFile *file;
    DvBuilder *b;
    GHashTable *weights; /* An outermost layer's name → its DvWeights */
} Walk;

static const cJSON *get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *get_class(const cJSON *layer)
{
    return dv_json_peek_string(layer, "class_name", "");
}

static const char *get_name(const cJSON *layer)
{
    return dv_json_peek_string(layer, "name", dv_json_peek_string(get(layer, "config"), "name", ""));
}

/* The first of a model's layers, or NULL if this is no model. */
static const cJSON *get_first_layer(const cJSON *model)
{
    const cJSON *config = get(model, "config");
    const cJSON *layers = cJSON_IsArray(config) ? config : get(config, "layers");
    return cJSON_IsArray(layers) ? layers->child : NULL;
}

static void list_parts(DvModelFile *file, const cJSON *model)
{
    for (const cJSON *layer = get_first_layer(model); layer; layer = layer->next) {
        const char *missing = dv_keras_find_missing(get_class(layer), get(layer, "config"));
        if (get_first_layer(layer))
            list_parts(file, layer);
        else
            dv_model_file_add_part(file, get_name(layer), missing ? missing : get_class(layer), !missing);
    }
}

/* In every version, a tensor is named by a list of its layer's name and two numbers. Gives NULL for one that
 * is not there yet. */
static void collect(const cJSON *item, GHashTable *outputs, GPtrArray *values)
{
    if (cJSON_IsArray(item) && cJSON_IsString(item->child) && cJSON_IsNumber(item->child->next)) {
        g_ptr_array_add(values, g_hash_table_lookup(outputs, item->child->valuestring));
        return;
    }
    for (const cJSON *child = item ? item->child : NULL; child; child = child->next)
        collect(child, outputs, values);
}

static const DvValue *import_model(Walk *walk, const cJSON *model, const DvValue *x, const char *outer);

/* Inside another model, a layer's weights lie with that model's, under the layer's name. */
static GPtrArray *find_weights(const Walk *walk, const char *name, const char *outer)
{
    const GPtrArray *all = g_hash_table_lookup(walk->weights, outer ? outer : name);
    GPtrArray *own = g_ptr_array_new();
    const gsize length = strlen(name);
    for (guint i = 0; all && i < all->len; i++) {
        const char *path = ((const DvWeight *)all->pdata[i])->name;
        const char *end = strrchr(path, '/');
        const char *start = end && (gsize)(end - path) >= length ? end - length : NULL;
        if (!outer || (start && strncmp(start, name, length) == 0 && (start == path || start[-1] == '/')))
            g_ptr_array_add(own, all->pdata[i]);
    }
    return own;
}

static const DvValue *import_layer(Walk *walk, const cJSON *layer, const GPtrArray *inputs, const char *outer)
{
    bool linked = inputs->len > 0;
    for (guint i = 0; i < inputs->len; i++)
        linked &= inputs->pdata[i] != NULL;
    if (linked && get_first_layer(layer))
        return import_model(walk, layer, inputs->pdata[0], outer ? outer : get_name(layer));

    g_autoptr(GPtrArray) weights = find_weights(walk, get_name(layer), outer);
    const DvValue *y = NULL;
    walk->b->name = get_name(layer);
    if (!linked)
        dv_build_fail(walk->b, _("It reads from no earlier layer. Save the model again."));
    else if (cJSON_GetArraySize(get(layer, "inbound_nodes")) > 1)
        dv_build_fail(walk->b, _("It is used more than once. Export the model as ONNX."));
    else
        y = dv_keras_import(get_class(layer),
                            &(DvKerasLayer){walk->b, get(layer, "config"), inputs, .weights = weights});
    if (!y) {
        g_autofree char *name = g_utf8_make_valid(get_name(layer), -1);
        g_prefix_error(&walk->b->error, _("Layer “%s” (%s): "), name, get_class(layer));
    }
    return y;
}

static const DvValue *import_model(Walk *walk, const cJSON *model, const DvValue *x, const char *outer)
{
    const cJSON *ends = get(get(model, "config"), "output_layers");
    const bool in_sequence = !ends || g_str_equal(get_class(model), "Sequential");
    g_autoptr(GHashTable) outputs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    const DvValue *y = x;
    int n_inputs = 0;
    for (const cJSON *layer = get_first_layer(model); layer && y; layer = layer->next) {
        const bool is_input = g_str_equal(get_class(layer), "InputLayer");
        n_inputs += is_input;
        g_ptr_array_set_size(values, 0);
        if (in_sequence || is_input)
            g_ptr_array_add(values, (gpointer)(is_input ? x : y));
        else
            collect(get(layer, "inbound_nodes"), outputs, values);
        y = import_layer(walk, layer, values, outer);
        g_hash_table_insert(outputs, (char *)get_name(layer), (gpointer)y);
    }
    if (!y || in_sequence)
        return y;
    g_ptr_array_set_size(values, 0);
    collect(ends, outputs, values);
    if (n_inputs != 1 || values->len != 1 || !values->pdata[0])
        return dv_build_fail(walk->b,
                             _("A model must have one input and one output, and this has %d and %d."),
                             n_inputs, (int)values->len);
    return values->pdata[0];
}

static const DvValue *import_input(const Walk *walk, const cJSON *model)
{
    const cJSON *first = model;
    while (get_first_layer(first))
        first = get_first_layer(first);
    const cJSON *shape = get(get(first, "config"), "batch_input_shape");
    shape = shape ? shape : get(get(first, "config"), "batch_shape");
    double sizes[3] = {0};
    const int count = cJSON_GetArraySize(shape) - 1;
    for (int i = 0; i < MIN(count, 3); i++)
        sizes[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(shape, i + 1));
    const bool planes = sizes[0] <= 3 && !(sizes[2] <= 3);
    return dv_model_file_begin(walk->file, walk->b, sizes, count, planes ? DV_LAYOUT_NCHW : DV_LAYOUT_NHWC);
}

bool dv_keras_build(DvModelFile *file, const DvWeights *weights, GError **error)
{
    g_autoptr(cJSON) model = dv_json_parse(weights->configuration, strlen(weights->configuration), error);
    if (!model)
        return false;
    g_autoptr(DvBuilder) b = dv_builder_new();
    g_autoptr(GHashTable) by_layer =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < weights->list->len; i++) {
        DvWeight *weight = &g_array_index(weights->list, DvWeight, i);
        if (!g_hash_table_contains(by_layer, weight->layer))
            g_hash_table_insert(by_layer, weight->layer, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_layer, weight->layer), weight);
    }
    Walk walk = {file, b, by_layer};
    const DvValue *x = import_input(&walk, model);
    list_parts(file, model);
    return dv_model_file_check_parts(file, _("Export the model without them."), error) &&
           dv_model_file_end(file, b, x ? import_model(&walk, model, x, NULL) : NULL, error);
}
