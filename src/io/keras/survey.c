#include "io/keras/survey.h"

#define LONGEST_VALUE 40 /* characters in a message */
#define MOST_FAULTS 16   /* that are named for one layer */

/* Every layer may have these. Diverge computes in float32, whatever floats the model has. */
#define COMMON                                                                                               \
    "name trainable autocast batch_input_shape input_dtype "                                                 \
    "dtype=null|float32|float64|float16|bfloat16|mixed_float16|mixed_bfloat16"

const DvKerasRow *dv_keras_find_row(const cJSON *layer)
{
    static const DvKerasRow *const tables[] = {dv_keras_layers, dv_keras_functions, dv_keras_shapes,
                                               dv_keras_products};
    const bool is_name = cJSON_IsString(layer) && *layer->valuestring && !strchr(layer->valuestring, ' ');
    g_autofree char *word = is_name ? g_strdup_printf(" %s ", layer->valuestring) : NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const DvKerasRow *row = tables[i]; row->name; row++)
            if (word ? row->functions && strstr(row->functions, word)
                     : g_str_equal(dv_keras_get_class(layer), row->name))
                return row->traits & DV_KERAS_OPERATION && dv_keras_get_argument(layer, "trainable") ? NULL
                                                                                                     : row;
    return NULL;
}

/* ---- Arguments ---- */

static bool is_numbers(const cJSON *item)
{
    const cJSON *child = item->child;
    while (child && is_numbers(child))
        child = child->next;
    return cJSON_IsNumber(item) || (cJSON_IsArray(item) && !child);
}

static bool is_unset(const cJSON *item)
{
    const cJSON *child = item->child;
    while (child && is_unset(child))
        child = child->next;
    return cJSON_IsNull(item) || (item->child && !child);
}

static char *print_value(const cJSON *item)
{
    return cJSON_IsString(item) ? g_strdup(item->valuestring) : g_strchomp(dv_json_print(item, false));
}

static bool has_form(const cJSON *item, const char *form)
{
    if (g_str_equal(form, "#"))
        return is_numbers(item);
    if (g_str_equal(form, "~"))
        return is_unset(item);
    if (g_str_equal(form, "?"))
        return cJSON_IsBool(item) || cJSON_IsNumber(item) || cJSON_IsNull(item);
    if (g_str_equal(form, "@"))
        return cJSON_IsNull(item) || cJSON_IsObject(item) || dv_keras_find_row(item);
    g_autofree char *value = print_value(item);
    return g_str_equal(value, form);
}

/* How weights begin, and what holds them back in training. */
static bool is_for_training(const char *key)
{
    return g_str_has_suffix(key, "_initializer") || g_str_has_suffix(key, "_regularizer") ||
           g_str_has_suffix(key, "_constraint") || g_str_has_suffix(key, "_init") || g_str_equal(key, "init");
}

/* `known` is a list as DvKerasRow has it. The first entry for a key counts. */
static bool is_understood(const cJSON *item, const char *known)
{
    const gsize length = strlen(item->string);
    for (const char *entry = known; *entry; entry += strspn(entry, " ")) {
        const gsize size = strcspn(entry, " ");
        if (length > 0 && strcspn(entry, " =") == length && strncmp(entry, item->string, length) == 0) {
            g_autofree char *text = g_strndup(entry + length, size - length);
            g_auto(GStrv) forms = g_strsplit(text + (*text == '='), "|", -1);
            bool fits = !*forms;
            for (char **form = forms; *form && !fits; form++)
                fits = has_form(item, *form);
            return fits;
        }
        entry += size;
    }
    return false;
}

static void add_fault(GPtrArray *faults, const char *key, const cJSON *value)
{
    if (faults->len == MOST_FAULTS)
        return;
    g_autofree char *text = print_value(value);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const bool is_long = g_utf8_strlen(valid, -1) > LONGEST_VALUE;
    if (is_long)
        *g_utf8_offset_to_pointer(valid, LONGEST_VALUE) = '\0';
    char *fault = g_strconcat(key, "=", valid, is_long ? "…" : "", NULL);
    if (g_ptr_array_find_with_equal_func(faults, fault, g_str_equal, NULL))
        g_free(fault);
    else
        g_ptr_array_add(faults, fault);
}

static void check_config(const cJSON *layer, const char *arguments, GPtrArray *faults)
{
    const cJSON *config = dv_keras_get(layer, "config");
    g_autofree char *known = g_strconcat(arguments, " " COMMON, NULL);
    if (!cJSON_IsObject(config)) {
        g_ptr_array_add(faults, g_strdup("config"));
        return;
    }
    for (const cJSON *item = config->child; item; item = item->next)
        if (!is_for_training(item->string) && !is_understood(item, known))
            add_fault(faults, item->string, item);
}

/* ---- Calls ---- */

static void check_call(const cJSON *call, unsigned traits, DvKerasOrigin origin, GPtrArray *faults)
{
    const bool overrides = traits & DV_KERAS_AUGMENTS && origin.major == 3 && origin.minor <= 15;
    const cJSON *kwargs = dv_keras_get(call, "kwargs");
    if (kwargs && !cJSON_IsObject(kwargs))
        add_fault(faults, "kwargs", kwargs);
    for (const cJSON *item = cJSON_IsObject(kwargs) ? dv_keras_get_first(kwargs) : NULL; item;
         item = item->next)
        if (!is_understood(item, overrides ? "training=? mask=~" : "training=false|null|0 mask=~"))
            add_fault(faults, item->string, item);

    const cJSON *args = dv_keras_get(call, "args");
    const bool joins = traits & DV_KERAS_JOINS;
    int references = 0;
    for (const cJSON *item = dv_keras_get_first(args); item; item = item->next) {
        references += dv_keras_is_reference(item);
        if (!(dv_keras_is_reference(item) || (joins && is_numbers(item))) || (!joins && item != args->child))
            add_fault(faults, "args", item);
    }
    if (references == 0 && args)
        add_fault(faults, "args", args);
}

/* ---- Layers ---- */

static void check_ends(const cJSON *model, const char *key, GPtrArray *faults)
{
    const cJSON *ends = dv_keras_get_argument(model, key);
    const cJSON *end = dv_keras_get_first(ends);
    while (dv_keras_is_reference(end))
        end = end->next;
    if (ends && (end || !cJSON_IsArray(ends)))
        add_fault(faults, key, ends);
}

static char *describe(const cJSON *layer, DvKerasOrigin origin, bool *is_supported);

static void check_activation(const cJSON *activation, DvKerasOrigin origin, GPtrArray *faults)
{
    bool is_supported = false;
    g_autofree char *text = describe(activation, origin, &is_supported);
    const DvKerasRow *row = dv_keras_find_row(activation);
    if (!is_supported || !row || row->traits & DV_KERAS_JOINS)
        g_ptr_array_add(faults, g_strconcat("activation=", text, NULL));
}

static char *describe(const cJSON *layer, DvKerasOrigin origin, bool *is_supported)
{
    const bool is_model = dv_keras_is_model(layer);
    const DvKerasRow *row = is_model ? NULL : dv_keras_find_row(layer);
    const char *class_name = dv_keras_get_class(layer);
    *is_supported = false;
    if (!row && !is_model)
        return g_strdup(class_name);

    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    const cJSON *module = dv_keras_get(layer, "module");
    if (module && !dv_keras_is_functional(layer) &&
        !dv_keras_owns_module(dv_json_peek_string(layer, "module", "")))
        add_fault(faults, "module", module);
    if (row && row->traits & DV_KERAS_DEPTHWISE && origin.backend == DV_KERAS_ON_THEANO)
        g_ptr_array_add(faults, g_strdup("backend=theano"));
    check_config(layer, row ? row->arguments : "layers input_layers output_layers build_input_shape", faults);
    check_ends(layer, "input_layers", faults);
    check_ends(layer, "output_layers", faults);
    if (cJSON_IsObject(dv_keras_get_argument(layer, "activation")))
        check_activation(dv_keras_get_argument(layer, "activation"), origin, faults);
    const unsigned traits = row                                   ? row->traits
                            : dv_keras_is_functional(layer)       ? DV_KERAS_JOINS
                            : g_str_equal(class_name, "Pipeline") ? DV_KERAS_AUGMENTS
                                                                  : 0;
    for (const cJSON *call = dv_keras_get_first(dv_keras_get(layer, "inbound_nodes")); call;
         call = call->next)
        check_call(call, traits, origin, faults);

    *is_supported = faults->len == 0;
    g_ptr_array_add(faults, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)faults->pdata);
    return *is_supported ? g_strdup(class_name) : g_strdup_printf("%s(%s)", class_name, list);
}

void dv_keras_survey(DvModelFile *file, const cJSON *model, DvKerasOrigin origin)
{
    bool is_supported = false;
    g_autofree char *text = describe(model, origin, &is_supported);
    if (!dv_keras_is_model(model) || !is_supported)
        dv_model_file_add_part(file, dv_keras_get_name(model), text, is_supported);
    if (!dv_keras_is_model(model))
        return;
    const char *class_name = dv_keras_get_class(model);
    if (dv_keras_is_functional(model) && !g_str_equal(class_name, "Functional") &&
        !g_str_equal(class_name, "Model"))
        dv_warn(_("The model's class “%s” is not Keras's own. Diverge runs the layers that the file lists, "
                  "and cannot see "
                  "whether that class has a call() that does something else."),
                class_name);
    for (const cJSON *layer = dv_keras_get_argument(model, "layers")->child; layer; layer = layer->next)
        dv_keras_survey(file, layer, origin);
}
