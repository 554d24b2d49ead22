#include "io/keras/dialect.h"

#include "base/text.h"

/* A name in a file, and what it becomes. Lists of them end with {0}. */
typedef struct {
    const char *from, *to;
} Renaming;

const char *dv_keras_get_name(const cJSON *layer)
{
    return dv_json_peek_string(layer, "name", dv_json_peek_string(dv_keras_get(layer, "config"), "name", ""));
}

bool dv_keras_is_functional(const cJSON *layer)
{
    return dv_keras_get_argument(layer, "output_layers") && dv_keras_is_model(layer);
}

bool dv_keras_is_model(const cJSON *layer)
{
    return cJSON_IsArray(dv_keras_get_argument(layer, "layers")) &&
           (dv_keras_get_argument(layer, "output_layers") ||
            dv_text_index((const char *const[]){"Sequential", "Pipeline", NULL}, dv_keras_get_class(layer)) >=
                0);
}

bool dv_keras_is_reference(const cJSON *item)
{
    return cJSON_IsArray(item) && cJSON_IsString(item->child) && cJSON_IsNumber(item->child->next) &&
           cJSON_IsNumber(item->child->next->next);
}

bool dv_keras_owns_module(const char *module)
{
    static const char *const packages[] = {"keras", "tf_keras", "keras_core", "tensorflow", NULL};
    g_autofree char *package = g_strndup(module, strcspn(module, "."));
    return dv_text_index(packages, package) >= 0;
}

/* ---- Changing the tree ---- */

/* Gives `item` the value of `taken`, and leaves it its key and its place. */
static void become(cJSON *item, cJSON *taken)
{
    if (!taken)
        return;
    const cJSON old = *item;
    item->type = taken->type;
    item->child = taken->child;
    item->valuestring = taken->valuestring;
    item->valuedouble = taken->valuedouble;
    taken->type = old.type;
    taken->child = old.child;
    taken->valuestring = old.valuestring;
    cJSON_Delete(taken);
}

static cJSON *detach(cJSON *object, const char *key)
{
    return cJSON_DetachItemViaPointer(object, dv_keras_get(object, key));
}

static cJSON *detach_first(cJSON *list)
{
    return cJSON_DetachItemViaPointer(list, dv_keras_get_first(list));
}

static void put(cJSON *object, const char *key, cJSON *taken)
{
    if (taken) {
        cJSON_Delete(detach(object, key));
        cJSON_AddItemToObject(object, key, taken);
    }
}

static cJSON *make_list(cJSON *first, cJSON *second)
{
    cJSON *list = cJSON_CreateArray();
    cJSON_AddItemToArray(list, first);
    cJSON_AddItemToArray(list, second);
    return list;
}

static const char *look_up(const Renaming *renaming, const char *name)
{
    while (renaming->from && !g_str_equal(renaming->from, name))
        renaming++;
    return renaming->to;
}

static void rename_keys(cJSON *object, const Renaming *renaming)
{
    for (; renaming->from; renaming++)
        put(object, renaming->to, detach(object, renaming->from));
}

/* Python's values that JSON lacks are saved as objects that name their class. */
static void unwrap(cJSON *item)
{
    static const Renaming contents[] = {{"__keras_tensor__", "keras_history"},
                                        {"__numpy__", "value"},
                                        {"__tensor__", "value"},
                                        {"__tuple__", "items"},
                                        {"TensorShape", "items"},
                                        {0}};
    for (cJSON *child = item->child; child; child = child->next)
        unwrap(child);
    const char *class_name = dv_keras_get_class(item);
    const char *key = look_up(contents, class_name);
    if (key)
        become(item, detach(dv_keras_get(item, key) ? item : dv_keras_get(item, "config"), key));
    else if (g_str_equal(class_name, "__slice__"))
        become(item, detach(item, "config"));
    else if (g_str_equal(class_name, "__ellipsis__"))
        become(item, cJSON_CreateString("..."));
    else if (g_str_equal(dv_json_peek_string(item, "type", ""), "ndarray"))
        become(item, detach(item, "value"));
}

/* ---- Keras 1 ---- */

/* The "dim_ordering" of all layers that have one. It is "" if none has, and "mixed" if they differ. */
static const char *find_ordering(const cJSON *item, const char *so_far)
{
    const char *own = dv_json_peek_string(item, "dim_ordering", so_far);
    so_far = !*so_far || g_str_equal(own, so_far) ? own : "mixed";
    for (const cJSON *child = item->child; child; child = child->next)
        so_far = find_ordering(child, so_far);
    return so_far;
}

static void upgrade_padding(cJSON *padding)
{
    static const char *const sides[] = {"top_pad", "bottom_pad", "left_pad", "right_pad"};
    cJSON *ends[4];
    if (!cJSON_IsObject(padding) && cJSON_GetArraySize(padding) != 4)
        return;
    for (int i = 0; i < 4; i++) {
        ends[i] = cJSON_IsArray(padding) ? detach_first(padding) : detach(padding, sides[i]);
        ends[i] = ends[i] ? ends[i] : cJSON_CreateNumber(0);
    }
    cJSON *pairs = make_list(make_list(ends[0], ends[1]), make_list(ends[2], ends[3]));
    if (padding->child)
        cJSON_Delete(pairs);
    else
        become(padding, pairs);
}

static void upgrade_merge(cJSON *layer, cJSON *config)
{
    static const Renaming modes[] = {{"sum", "Add"},     {"mul", "Multiply"},       {"ave", "Average"},
                                     {"max", "Maximum"}, {"concat", "Concatenate"}, {0}};
    /* These are for the other modes, and for masks. */
    static const char *const unused[] = {
        "mode",        "mode_type",        "concat_axis", "dot_axes", "output_shape", "output_shape_type",
        "output_mask", "output_mask_type", "arguments",   NULL};
    const char *class_name = look_up(modes, dv_json_peek_string(config, "mode", ""));
    if (!class_name || !g_str_equal(dv_json_peek_string(config, "mode_type", "raw"), "raw"))
        return;
    put(layer, "class_name", cJSON_CreateString(class_name));
    if (g_str_equal(class_name, "Concatenate"))
        put(config, "axis", detach(config, "concat_axis"));
    for (const char *const *key = unused; *key; key++)
        cJSON_Delete(detach(config, *key));
}

static void upgrade(cJSON *layer, cJSON *config, const char *ordering)
{
    static const Renaming keys[] = {{"nb_filter", "filters"},   {"subsample", "strides"},
                                    {"border_mode", "padding"}, {"atrous_rate", "dilation_rate"},
                                    {"bias", "use_bias"},       {0}};
    static const Renaming orderings[] = {{"th", "channels_first"}, {"tf", "channels_last"}, {0}};
    const char *class_name = dv_keras_get_class(layer);
    if (dv_keras_get(config, "nb_row") || dv_keras_get(config, "dim_ordering") ||
        dv_keras_get(config, "output_dim"))
        rename_keys(config, keys);
    if (g_str_equal(class_name, "Dense"))
        put(config, "units", detach(config, "output_dim"));
    if (dv_keras_get(config, "nb_row") && dv_keras_get(config, "nb_col"))
        put(config, "kernel_size", make_list(detach(config, "nb_row"), detach(config, "nb_col")));

    /* These two do not save their ordering. */
    if (g_str_equal(class_name, "ZeroPadding2D") || g_str_equal(class_name, "Cropping2D")) {
        upgrade_padding(dv_keras_get(config, "padding"));
        if (*ordering && !dv_keras_get(config, "data_format") && !dv_keras_get(config, "dim_ordering"))
            put(config, "dim_ordering", cJSON_CreateString(ordering));
    }
    const char *format = look_up(orderings, dv_json_peek_string(config, "dim_ordering", ""));
    if (format) {
        cJSON_Delete(detach(config, "dim_ordering"));
        put(config, "data_format", cJSON_CreateString(format));
    }
    if (g_str_equal(class_name, "Merge"))
        upgrade_merge(layer, config);
}

/* ---- Calls ---- */

static bool holds_reference(const cJSON *item)
{
    const cJSON *child = item->child;
    while (child && !dv_keras_is_reference(child))
        child = child->next;
    return child != NULL;
}

/* A list of tensors, or a dictionary of one. The order within a larger dictionary is not saved. */
static bool is_spread(const cJSON *item)
{
    return holds_reference(item) && (cJSON_IsArray(item) || !item->child->next);
}

/* Keras 3 saves a call's "args" and "kwargs" as they were given. */
static void rewrite_call(cJSON *call)
{
    g_autoptr(cJSON) given = detach(call, "args");
    cJSON *args = cJSON_AddArrayToObject(call, "args");
    if (cJSON_IsArray(given) && !given->child)
        cJSON_AddItemToArray(given, detach(dv_keras_get(call, "kwargs"), "inputs"));
    cJSON *first = dv_keras_get_first(given);
    const bool listed = first && is_spread(first);
    put(call, "listed", cJSON_CreateBool(listed));
    while (listed && first->child)
        cJSON_AddItemToArray(args, detach_first(first));
    if (listed)
        cJSON_Delete(detach_first(given));
    while (dv_keras_get_first(given))
        cJSON_AddItemToArray(args, detach_first(given));
}

/* Before that, a call was a list of tensors or a lone one, and each ended with the call's other arguments. */
static void rewrite_old_call(cJSON *old)
{
    cJSON *call = cJSON_CreateObject();
    cJSON *args = cJSON_AddArrayToObject(call, "args");
    cJSON *kwargs = cJSON_AddObjectToObject(call, "kwargs");
    const bool listed = !cJSON_IsString(old->child);
    cJSON_AddBoolToObject(call, "listed", listed);
    for (cJSON *tensor = listed ? old->child : old; tensor; tensor = listed ? tensor->next : NULL) {
        g_autoptr(cJSON) others = cJSON_DetachItemFromArray(tensor, 3);
        for (cJSON *other = NULL; cJSON_IsObject(others) && (other = detach_first(others));)
            put(kwargs, other->string, other);
        const bool is_constant = g_strcmp0(cJSON_GetStringValue(tensor->child), "_CONSTANT_VALUE") == 0;
        cJSON_AddItemToArray(args,
                             cJSON_Duplicate(is_constant ? cJSON_GetArrayItem(tensor, 2) : tensor, true));
    }
    become(old, call);
}

/* Keras 2 saves arithmetic on tensors as calls of TensorFlow's functions. Each becomes Keras 3's operation.
 */
static void rewrite_tensorflow(cJSON *layer, cJSON *config, cJSON *call)
{
    static const Renaming functions[] = {{"__operators__.add", "Add"},
                                         {"__operators__.getitem", "GetItem"},
                                         {"cast", "Cast"},
                                         {"clip_by_value", "Clip"},
                                         {"compat.v1.squeeze", "Squeeze"},
                                         {"compat.v1.transpose", "Transpose"},
                                         {"concat", "Concatenate"},
                                         {"expand_dims", "ExpandDims"},
                                         {"identity", "Identity"},
                                         {"math.abs", "Abs"},
                                         {"math.add", "Add"},
                                         {"math.atan", "Arctan"},
                                         {"math.divide", "Divide"},
                                         {"math.exp", "Exp"},
                                         {"math.log", "Log"},
                                         {"math.maximum", "Maximum"},
                                         {"math.minimum", "Minimum"},
                                         {"math.multiply", "Multiply"},
                                         {"math.negative", "Negative"},
                                         {"math.pow", "Power"},
                                         {"math.reduce_max", "Max"},
                                         {"math.reduce_mean", "Mean"},
                                         {"math.reduce_min", "Min"},
                                         {"math.reduce_sum", "Sum"},
                                         {"math.sigmoid", "Sigmoid"},
                                         {"math.sqrt", "Sqrt"},
                                         {"math.square", "Square"},
                                         {"math.subtract", "Subtract"},
                                         {"math.tanh", "Tanh"},
                                         {"math.truediv", "Divide"},
                                         {"nn.bias_add", "Add"},
                                         {"nn.relu", "Relu"},
                                         {"nn.relu6", "Relu6"},
                                         {"nn.silu", "Silu"},
                                         {"nn.softmax", "Softmax"},
                                         {"reshape", "Reshape"},
                                         {"stack", "Stack"},
                                         {0}};
    static const Renaming keys[] = {{"bias", "y"},
                                    {"shape", "newshape"},
                                    {"perm", "axes"},
                                    {"slice_spec", "key"},
                                    {"clip_value_min", "x_min"},
                                    {"clip_value_max", "x_max"},
                                    {0}};
    const char *function = dv_json_peek_string(config, "function", "");
    g_autofree char *unknown = g_strconcat("tf.", function, NULL);
    const char *class_name = look_up(functions, function);
    put(layer, "class_name", cJSON_CreateString(class_name ? class_name : unknown));
    cJSON_Delete(detach(config, "function"));
    cJSON_Delete(detach(config, "trainable"));

    cJSON *kwargs = dv_keras_get(call, "kwargs");
    rename_keys(kwargs, keys);
    put(call, "listed", cJSON_CreateFalse());
    cJSON_AddItemToArray(dv_keras_get(call, "args"), detach(kwargs, "y"));
    if (g_str_equal(dv_json_peek_string(kwargs, "data_format", ""), "NHWC"))
        cJSON_Delete(detach(kwargs, "data_format"));
    for (cJSON *argument = NULL; cJSON_IsObject(kwargs) && (argument = detach_first(kwargs));) {
        if (cJSON_IsNull(argument) || g_str_equal(argument->string, "name"))
            cJSON_Delete(argument);
        else
            put(config, argument->string, argument);
    }
}

/* Its tensors may be given by name. Of its other arguments, only those that ask for something stay. */
static void rewrite_attention(cJSON *config, cJSON *call, bool is_only_call)
{
    static const char *const names[] = {"query", "value", "key"};
    cJSON *args = dv_keras_get(call, "args");
    cJSON *kwargs = dv_keras_get(call, "kwargs");
    for (cJSON *item = dv_keras_get_first(kwargs), *next = NULL; item; item = next) {
        next = item->next;
        if (cJSON_IsNull(item) || cJSON_IsFalse(item))
            cJSON_Delete(cJSON_DetachItemViaPointer(kwargs, item));
    }
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
        if (cJSON_GetArraySize(args) == i && dv_keras_get(kwargs, names[i]))
            cJSON_AddItemToArray(args, detach(kwargs, names[i]));
    if (is_only_call && dv_keras_get(kwargs, "use_causal_mask"))
        put(config, "use_causal_mask", detach(kwargs, "use_causal_mask"));
}

static void rewrite_calls(cJSON *layer, cJSON *config)
{
    cJSON *first = dv_keras_get_first(dv_keras_get(layer, "inbound_nodes"));
    for (cJSON *call = first; call; call = call->next)
        (dv_keras_get(call, "args") ? rewrite_call : rewrite_old_call)(call);
    const char *class_name = dv_keras_get_class(layer);
    for (cJSON *call = first; call && g_str_equal(class_name, "MultiHeadAttention"); call = call->next)
        rewrite_attention(config, call, !first->next);
    if (!first || first->next)
        return;
    if (g_str_equal(class_name, "GetItem"))
        put(config, "key", cJSON_DetachItemFromArray(dv_keras_get(first, "args"), 1));
    else if (g_str_equal(class_name, "TFOpLambda") || g_str_equal(class_name, "SlicingOpLambda"))
        rewrite_tensorflow(layer, config, first);
}

/* ---- Models ---- */

static void rewrite_ends(cJSON *ends)
{
    if (dv_keras_is_reference(ends))
        become(ends, make_list(cJSON_Duplicate(ends, true), NULL));
    else if (cJSON_IsObject(ends) && is_spread(ends))
        become(ends, make_list(detach_first(ends), NULL));
}

static void collect_references(const cJSON *list, GPtrArray *references)
{
    for (cJSON *item = dv_keras_get_first(list); item; item = item->next)
        if (dv_keras_is_reference(item))
            g_ptr_array_add(references, item->child);
}

/* An inner model's own making can count as its call 0. Keras 3 counts so in the outputs, for a functional
 * model. Earlier versions do so everywhere, though not for every Sequential, so there it shows in that
 * nothing refers to call 0. */
static void count_calls_from_zero(const cJSON *model, bool is_keras3)
{
    g_autoptr(GHashTable) shifted = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    collect_references(dv_keras_get_argument(model, "output_layers"), names);
    for (const cJSON *layer = dv_keras_get_argument(model, "layers")->child; layer; layer = layer->next) {
        if (is_keras3 ? dv_keras_is_functional(layer) : dv_keras_is_model(layer))
            g_hash_table_add(shifted, (char *)dv_keras_get_name(layer));
        const cJSON *call = dv_keras_get_first(dv_keras_get(layer, "inbound_nodes"));
        for (; call && !is_keras3; call = call->next)
            collect_references(dv_keras_get(call, "args"), names);
    }
    for (guint i = 0; i < names->len; i++) {
        const cJSON *name = names->pdata[i];
        if (name->next->valuedouble == 0)
            g_hash_table_remove(shifted, name->valuestring);
    }
    for (guint i = 0; i < names->len; i++) {
        const cJSON *name = names->pdata[i];
        name->next->valuedouble -= g_hash_table_contains(shifted, name->valuestring);
    }
}

static void rewrite_layer(cJSON *layer, const char *ordering);

static void rewrite_model(cJSON *model, const char *ordering)
{
    bool is_keras3 = false;
    for (cJSON *layer = dv_keras_get_argument(model, "layers")->child; layer; layer = layer->next) {
        is_keras3 |= dv_keras_get(dv_keras_get_first(dv_keras_get(layer, "inbound_nodes")), "args") != NULL;
        rewrite_layer(layer, ordering);
    }
    rewrite_ends(dv_keras_get_argument(model, "input_layers"));
    rewrite_ends(dv_keras_get_argument(model, "output_layers"));
    count_calls_from_zero(model, is_keras3);
}

static void rewrite_function(cJSON *activation)
{
    const char *module = dv_json_peek_string(activation, "module", "__main__");
    const char *name = dv_json_peek_string(activation, "config", "");
    g_autofree char *foreign = g_strconcat(module, ".", name, NULL);
    /* keras.ops.gelu is the approximation with tanh, and keras.activations.gelu is not. */
    if (g_str_equal(name, "gelu") && g_str_has_prefix(module, "keras.ops"))
        become(activation, cJSON_Parse("{\"class_name\": \"Gelu\", \"config\": {\"approximate\": true}}"));
    else
        become(activation, cJSON_CreateString(dv_keras_owns_module(module) ? name : foreign));
}

static void rewrite_layer(cJSON *layer, const char *ordering)
{
    cJSON *config = dv_keras_get(layer, "config");
    if (cJSON_IsArray(config)) { /* Sequential, up to Keras 2.2.2 */
        cJSON *layers = detach(layer, "config");
        config = cJSON_AddObjectToObject(layer, "config");
        put(config, "layers", layers);
    }
    if (!cJSON_IsObject(config))
        return;
    cJSON *policy = dv_keras_get(config, "dtype");
    if (cJSON_IsObject(policy))
        become(policy, cJSON_CreateString(dv_json_peek_string(dv_keras_get(policy, "config"), "name",
                                                              dv_keras_get_class(policy))));
    cJSON *activation = dv_keras_get(config, "activation");
    if (g_str_equal(dv_keras_get_class(activation), "function"))
        rewrite_function(activation);
    else
        rewrite_layer(activation, ordering);
    upgrade(layer, config, ordering);
    rewrite_calls(layer, config);
    if (dv_keras_is_model(layer))
        rewrite_model(layer, ordering);
}

void dv_keras_normalise(cJSON *model)
{
    unwrap(model);
    g_autofree char *ordering = g_strdup(find_ordering(model, ""));
    rewrite_layer(model, ordering);
}
