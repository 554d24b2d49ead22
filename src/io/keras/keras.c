/* Walks a Keras configuration, call by call, with models inside models. */
#include "io/keras/keras.h"

#include "base/limits.h"
#include "io/keras/owners.h"
#include "io/keras/survey.h"
#include "io/model-kind.h"

typedef struct {
    DvBuilder *b;
    DvKerasOrigin origin;
    GHashTable *owners;
    GHashTable *uses; /* A layer → how often it has been called */
    int calls, lookups;
} Walk;

/* A layer of a functional model. */
typedef struct {
    const cJSON *layer;
    const cJSON *waiting; /* Its next call */
    bool is_called_once;
    GPtrArray *results; /* For each call so far, a GPtrArray of DvValue */
    bool is_first_read; /* Whether anything reads from its first call */
} Member;

/* Models that call each other many times make a small file stand for a huge one. */
static bool has_room(const Walk *walk)
{
    if (walk->calls > DV_MAX_NODES || walk->lookups > 100 * DV_MAX_NODES)
        dv_build_fail(walk->b, _("A model may have at most %d nodes."), DV_MAX_NODES);
    return !walk->b->error;
}

static GPtrArray *make_list(const DvValue *value)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(list, (gpointer)value);
    return list;
}

/* ---- Layers ---- */

/* `item` is a layer, or an activation's name. */
static const DvValue *apply(DvKerasLayer *layer, const cJSON *item, const DvValue *x)
{
    layer->row = dv_keras_find_row(item);
    layer->config = dv_keras_get(item, "config");
    const DvValue *y = layer->row->import(layer, x);
    const cJSON *activation = dv_keras_get(layer->config, "activation");
    if (layer->b->error || !y)
        return NULL;
    if (y->dims.rank == 0 || y->dims.sizes[0] != 1)
        return dv_build_fail(layer->b,
                             _("It moves values between the inputs of a batch, which Diverge cannot run."));
    return activation && !cJSON_IsNull(activation) ? apply(layer, activation, y) : y;
}

static const DvValue *import_layer(Walk *walk, const cJSON *item, const GPtrArray *inputs, bool listed)
{
    const int use = GPOINTER_TO_INT(g_hash_table_lookup(walk->uses, item)) + 1;
    g_hash_table_insert(walk->uses, (gpointer)item, GINT_TO_POINTER(use));
    g_autofree char *name =
        use > 1 ? g_strdup_printf("%s#%d", dv_keras_get_name(item), use) : g_strdup(dv_keras_get_name(item));
    DvKerasLayer layer = {walk->b, walk->origin, .inputs = inputs, .listed = listed,
                          .weights = g_hash_table_lookup(walk->owners, item)};
    walk->b->name = name;
    const DvValue *y = apply(&layer, item, inputs->pdata[0]);
    walk->b->name = "";
    if (y && layer.weights && layer.taken < layer.weights->len)
        y = dv_build_fail(
            walk->b,
            _("The file has more weights for it than its configuration uses. Save the model again."));
    if (!y) {
        g_autofree char *valid = g_utf8_make_valid(name, -1);
        g_prefix_error(&walk->b->error, _("Layer “%s” (%s): "), valid, dv_keras_get_class(item));
    }
    return y;
}

/* ---- Models ---- */

static GPtrArray *import_call(Walk *walk, const cJSON *layer, const GPtrArray *inputs, bool listed);

static GPtrArray *import_sequence(Walk *walk, const cJSON *model, const GPtrArray *inputs)
{
    GPtrArray *values = g_ptr_array_copy((GPtrArray *)inputs, NULL, NULL);
    for (const cJSON *layer = dv_keras_get_argument(model, "layers")->child; values && layer;
         layer = layer->next) {
        g_autoptr(GPtrArray) before = values;
        if (before->len != 1 && !dv_keras_is_functional(layer))
            dv_build_refuse(walk->b, "inputs");
        values = import_call(walk, layer, before, true);
    }
    return values;
}

static void member_clear(gpointer data)
{
    g_ptr_array_unref(((Member *)data)->results);
}

/* NULL if it is not there yet. Early versions of Keras 3 also count a layer's calls in other models. That
 * does no harm if it has only one here. Else it shows in a number that is too high, or in a first call that
 * nothing reads. */
static const DvValue *look_up(GHashTable *members, const cJSON *reference)
{
    Member *member = g_hash_table_lookup(members, reference->child->valuestring);
    const int call = member && member->is_called_once ? 0 : dv_keras_pick_int(reference, 1, -1);
    const int index = dv_keras_pick_int(reference, 2, -1);
    const GPtrArray *values =
        member && (guint)call < member->results->len ? member->results->pdata[call] : NULL;
    if (values && call == 0)
        member->is_first_read = true;
    return values && (guint)index < values->len ? values->pdata[index] : NULL;
}

/* The values of references and constants. NULL if one is not there yet. */
static GPtrArray *gather(Walk *walk, GHashTable *members, const cJSON *list)
{
    for (const cJSON *item = dv_keras_get_first(list); item; item = item->next, walk->lookups++)
        if (dv_keras_is_reference(item) && !look_up(members, item))
            return NULL;
    GPtrArray *values = g_ptr_array_new();
    for (const cJSON *item = dv_keras_get_first(list); item; item = item->next)
        g_ptr_array_add(values, (gpointer)(dv_keras_is_reference(item)
                                               ? look_up(members, item)
                                               : dv_keras_make_constant(walk->b, item, "args")));
    return values;
}

/* Makes those of a layer's calls whose inputs are there. Returns whether there was one. */
static bool advance(Walk *walk, GHashTable *members, Member *member)
{
    const guint before = member->results->len;
    for (walk->lookups++; member->waiting && has_room(walk); member->waiting = member->waiting->next) {
        g_autoptr(GPtrArray) inputs = gather(walk, members, dv_keras_get(member->waiting, "args"));
        GPtrArray *results = inputs && inputs->len > 0
                                 ? import_call(walk, member->layer, inputs,
                                               cJSON_IsTrue(dv_keras_get(member->waiting, "listed")))
                                 : NULL;
        if (!results)
            break;
        g_ptr_array_add(member->results, results);
    }
    return member->results->len > before;
}

static void feed(Walk *walk, const cJSON *model, GHashTable *members, const GPtrArray *inputs)
{
    const cJSON *starts = dv_keras_get_argument(model, "input_layers");
    if ((guint)cJSON_GetArraySize(starts) != inputs->len) {
        dv_build_refuse(walk->b, "input_layers");
        return;
    }
    guint i = 0;
    for (const cJSON *start = dv_keras_get_first(starts); start && !walk->b->error; start = start->next) {
        const Member *member = g_hash_table_lookup(members, start->child->valuestring);
        g_autoptr(GPtrArray) input = make_list(inputs->pdata[i++]);
        if (!member || !g_str_equal(dv_keras_get_class(member->layer), "InputLayer") ||
            dv_value_is_constant(input->pdata[0]))
            dv_build_refuse(walk->b, "input_layers");
        GPtrArray *results = member ? import_call(walk, member->layer, input, false) : NULL;
        if (results)
            g_ptr_array_add(member->results, results);
    }
}

/* A layer is listed once, so a second call may read from a layer that comes later. */
static GPtrArray *import_functional(Walk *walk, const cJSON *model, const GPtrArray *inputs)
{
    const cJSON *layers = dv_keras_get_argument(model, "layers");
    g_autoptr(GArray) list = g_array_sized_new(false, false, sizeof(Member), cJSON_GetArraySize(layers));
    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    g_array_set_clear_func(list, member_clear);
    for (const cJSON *layer = layers->child; layer; layer = layer->next, walk->lookups++) {
        const cJSON *call = dv_keras_get_first(dv_keras_get(layer, "inbound_nodes"));
        const Member member = {layer, call, !call || !call->next,
                               .results = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
        g_array_append_val(list, member);
        if (!g_hash_table_insert(members, (char *)dv_keras_get_name(layer),
                                 &g_array_index(list, Member, list->len - 1)))
            dv_build_fail(walk->b, _("Two layers are called “%s”. Rename one."), dv_keras_get_name(layer));
    }
    feed(walk, model, members, inputs);
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (guint i = 0; i < list->len; i++)
            goes_on |= advance(walk, members, &g_array_index(list, Member, i));
    }

    g_autoptr(GPtrArray) outputs = gather(walk, members, dv_keras_get_argument(model, "output_layers"));
    for (guint i = 0; i < list->len && !walk->b->error; i++) {
        const Member *member = &g_array_index(list, Member, i);
        if (member->waiting || (!member->is_called_once && !member->is_first_read))
            dv_build_fail(walk->b,
                          _("The file does not say rightly how the layer “%s” is connected. Save the model "
                            "again with a newer Keras."),
                          dv_keras_get_name(member->layer));
    }
    if (!outputs || outputs->len == 0)
        dv_build_refuse(walk->b, "output_layers");
    return walk->b->error ? NULL : g_steal_pointer(&outputs);
}

/* The results, or NULL after failing. */
static GPtrArray *import_call(Walk *walk, const cJSON *layer, const GPtrArray *inputs, bool listed)
{
    walk->calls++;
    if (!has_room(walk))
        return NULL;
    if (dv_keras_is_model(layer))
        return (dv_keras_is_functional(layer) ? import_functional : import_sequence)(walk, layer, inputs);
    const DvValue *y = import_layer(walk, layer, inputs, listed);
    return y ? make_list(y) : NULL;
}

/* ---- The whole ---- */

static const cJSON *find_input_shape(const cJSON *layer)
{
    const cJSON *const places[] = {
        dv_keras_is_model(layer) ? find_input_shape(dv_keras_get_argument(layer, "layers")->child) : NULL,
        dv_keras_get_argument(layer, "batch_input_shape"), dv_keras_get_argument(layer, "batch_shape"),
        dv_keras_get_argument(layer, "build_input_shape"),
        dv_keras_get(dv_keras_get(layer, "build_config"), "input_shape")};
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++)
        if (cJSON_IsArray(places[i]))
            return places[i];
    return NULL;
}

static const DvValue *import_input(DvModelFile *file, DvBuilder *b, const cJSON *model)
{
    const cJSON *shape = find_input_shape(model);
    if (!shape)
        return dv_build_fail(b, _("The file does not give the input's shape. Begin the model with "
                                  "keras.Input, and save it again."));
    double sizes[3] = {0};
    const int count = cJSON_GetArraySize(shape) - 1;
    for (int i = 0; i < MIN(count, 3); i++)
        sizes[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(shape, i + 1));
    const bool planes = sizes[0] <= 3 && !(sizes[2] <= 3);
    return dv_model_file_begin(file, b, sizes, count, planes ? DV_LAYOUT_NCHW : DV_LAYOUT_NHWC);
}

static const DvValue *import_model(Walk *walk, const cJSON *model, const DvValue *x)
{
    const int n_inputs =
        dv_keras_is_functional(model) ? cJSON_GetArraySize(dv_keras_get_argument(model, "input_layers")) : 1;
    g_autoptr(GPtrArray) inputs = make_list(x);
    g_autoptr(GPtrArray) outputs = n_inputs == 1 ? import_call(walk, model, inputs, false) : NULL;
    if (outputs && outputs->len == 1)
        return outputs->pdata[0];
    return dv_build_fail(
        walk->b, _("A model must have one input and one output, and this has %d and %d."), n_inputs,
        outputs ? (int)outputs->len : cJSON_GetArraySize(dv_keras_get_argument(model, "output_layers")));
}

bool dv_keras_build(DvModelFile *file, const DvWeights *weights, GError **error)
{
    g_autoptr(cJSON) model = dv_json_parse(weights->configuration, strlen(weights->configuration), error);
    if (!model)
        return false;
    dv_keras_normalise(model);
    g_autoptr(DvBuilder) b = dv_builder_new();
    const DvValue *x = import_input(file, b, model);
    dv_keras_survey(file, model, weights->origin);
    if (!dv_model_file_check_parts(
            file,
            _("Build the model without them, or export it as ONNX, which spells out custom layers: "
              "model.export(\"model.onnx\", format=\"onnx\")."),
            error)) {
        dv_model_kind_check(dv_model_kind_of_parts(file->parts), error);
        return false;
    }
    g_autoptr(GHashTable) owners = dv_keras_find_owners(model, weights);
    const DvWeight *spare = file->architecture ? dv_keras_find_spare(owners, weights) : NULL;
    if (spare)
        return dv_refuse(error, _("The architecture has no layer for the tensor “%s”. Use the model's own."),
                         spare->name);
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    Walk walk = {b, weights->origin, owners, .uses = uses};
    return dv_model_kind_end_file(file, b, x ? import_model(&walk, model, x) : NULL, error);
}
