#include "io/architecture.h"

#include "base/file.h"
#include "base/install.h"
#include "base/limits.h"
#include "graph/builder-private.h"
#include "io/input.h"

static const char *const activations[] = {"relu", "tanh", "sigmoid", "2atan", "gelu", NULL};
static const DvNode activation_nodes[] = {{.op = DV_OP_RELU},
                                          {.op = DV_OP_TANH},
                                          {.op = DV_OP_SIGMOID},
                                          {.op = DV_OP_CURVE, .curve = {DV_FUNCTION_ATAN, .gain = 2}},
                                          {.op = DV_OP_CURVE, .curve = {DV_FUNCTION_GELU, .gain = 1}}};

/* One layer of a recipe, on its way into the graph. */
typedef struct {
    DvGraph *graph;
    const cJSON *json;
    const char *name;
    GHashTable *outputs; /* The name of each layer so far → its last node */
    DvNode spec;         /* With the layer's input, and the keys that all share */
} Layer;

static bool read_link(const cJSON *layer, const char *key, DvNeed need, GHashTable *outputs, int *node,
                      GError **error)
{
    const char *name = NULL;
    if (!dv_json_get_string(layer, key, need, &name, error))
        return false;
    if (name && !g_hash_table_contains(outputs, name))
        return dv_refuse(error, _("“%s” names “%s”, and no earlier layer is called that."), key, name);
    if (name)
        *node = GPOINTER_TO_INT(g_hash_table_lookup(outputs, name));
    return true;
}

static bool read_window(const cJSON *layer, DvShape input, DvNode *spec, GError **error)
{
    static const char *const paddings[] = {"valid", "same", NULL};
    int size = 0;
    int same = 0;
    int pad = 0;
    if (!dv_json_get_int(layer, "size", DV_REQUIRED, 1, DV_MAX_WINDOW, &size, error))
        return false;
    int stride = spec->op == DV_OP_CONV ? 1 : size;
    if (!dv_json_get_int(layer, "stride", DV_OPTIONAL, 1, DV_MAX_WINDOW, &stride, error) ||
        !dv_json_get_int(layer, "groups", DV_OPTIONAL, 1, DV_MAX_ELEMENTS, &spec->groups, error) ||
        !(cJSON_IsNumber(cJSON_GetObjectItemCaseSensitive(layer, "padding"))
              ? dv_json_get_int(layer, "padding", DV_OPTIONAL, 0, DV_MAX_WINDOW, &pad, error)
              : dv_json_get_choice(layer, "padding", DV_OPTIONAL, paddings, &same, error)))
        return false;

    spec->window = dv_window_square(size, stride, pad);
    if (same) {
        dv_slide_pad_same(&spec->window.y, input.height, false);
        dv_slide_pad_same(&spec->window.x, input.width, false);
    }
    return true;
}

static bool add_node(Layer *layer, GError **error)
{
    DvNode *spec = &layer->spec;
    const DvShape input = layer->graph->nodes[spec->inputs[0]].shape;
    double rate = 0;
    if ((spec->op == DV_OP_DROPOUT &&
         !dv_json_get_number(layer->json, "rate", DV_REQUIRED, 0, 0.99, &rate, error)) ||
        (spec->op == DV_OP_ADD &&
         !read_link(layer->json, "with", DV_REQUIRED, layer->outputs, &spec->inputs[1], error)) ||
        (dv_op_is_trainable(spec->op) &&
         !dv_json_get_int(layer->json, "units", DV_REQUIRED, 1, DV_MAX_ELEMENTS, &spec->units, error)) ||
        (dv_op_has_window(spec->op) && !read_window(layer->json, input, spec, error)))
        return false;
    spec->dropped = (float)rate;
    spec->combine = spec->op == DV_OP_GLOBAL_POOL ? DV_COMBINE_MEAN : DV_COMBINE_ADD;

    /* Flattening in CHW order lets the model be written as other ONNX files are. */
    if (spec->op == DV_OP_DENSE && dv_shape_positions(input) > 1)
        spec->inputs[0] = dv_graph_add(layer->graph, "flatten",
                                       &(DvNode){.op = DV_OP_TO_PLANES, .inputs = {spec->inputs[0]}}, error);
    return spec->inputs[0] >= 0 && dv_graph_add(layer->graph, layer->name, spec, error) >= 0;
}

/* ---- A transformer's layers. The positions of a map are its tokens. ---- */

static bool add_layer_norm(Layer *layer, GError **error)
{
    const int norm = dv_graph_add(layer->graph, layer->name, &layer->spec, error);
    return norm >= 0 && dv_graph_add(layer->graph, layer->name,
                                     &(DvNode){.op = DV_OP_AFFINE, .inputs = {norm}}, error) >= 0;
}

/* A constant's node is called as its tensor is. */
static bool add_tokens(Layer *layer, GError **error)
{
    const char *class_token = NULL;
    const char *positions = NULL;
    if (!dv_json_get_string(layer->json, "class_token", DV_REQUIRED, &class_token, error) ||
        !dv_json_get_string(layer->json, "positions", DV_REQUIRED, &positions, error))
        return false;
    const int first = layer->graph->n_nodes;
    const DvShape map = layer->graph->nodes[layer->spec.inputs[0]].shape;
    const DvShape tokens = {1, dv_shape_positions(map) + 1, map.channels};
    const DvNode nodes[] = {
        {DV_OP_CONSTANT, (char *)class_token, .shape = dv_shape_flat(map.channels)},
        {DV_OP_RESHAPE, .inputs = {layer->spec.inputs[0]}, .shape = dv_shape_flat(dv_shape_size(map))},
        {DV_OP_CONCAT, .inputs = {first, first + 1}},
        {DV_OP_RESHAPE, .inputs = {first + 2}, .shape = tokens},
        {DV_OP_CONSTANT, (char *)positions, .shape = tokens},
        {DV_OP_COMBINE, .inputs = {first + 3, first + 4}, .combine = DV_COMBINE_ADD},
    };
    for (const DvNode *node = nodes; node < nodes + G_N_ELEMENTS(nodes); node++)
        if (dv_graph_add(layer->graph, node->name ? node->name : layer->name, node, error) < 0)
            return false;
    return true;
}

static const DvValue *view_tokens(DvBuilder *b, int node)
{
    const DvShape shape = b->graph->nodes[node].shape;
    return dv_build_view(b, node, &(DvValue){0}, DV_DIMS(1, dv_shape_positions(shape), shape.channels),
                         dv_order_row_major(3));
}

/* Hands the graph back from a builder that has borrowed it, with `tokens` as its last node. */
static bool finish(DvBuilder *b, const DvValue *tokens, GError **error)
{
    const DvDims rows = dv_order_row_major(3);
    const int node = tokens ? dv_build_lay(b, tokens, rows, dv_dims_get_shape(tokens->dims, rows)) : -1;
    b->graph->output = MAX(node, 0);
    b->graph = NULL;
    if (node < 0)
        g_propagate_error(error, g_steal_pointer(&b->error));
    dv_builder_free(b);
    return node >= 0;
}

static DvBuilder *borrow(const Layer *layer)
{
    DvBuilder *b = dv_builder_new();
    b->graph = layer->graph;
    b->name = layer->name;
    return b;
}

/* Unless the three are named, they are the thirds of the input's channels. */
static bool add_attention(Layer *layer, GError **error)
{
    static const char *const keys[] = {"queries", "keys", "values"};
    const bool is_apart = cJSON_HasObjectItem(layer->json, keys[0]) ||
                          cJSON_HasObjectItem(layer->json, keys[1]) ||
                          cJSON_HasObjectItem(layer->json, keys[2]);
    int heads = 0;
    int nodes[3];
    for (int i = 0; i < 3; i++) {
        nodes[i] = layer->spec.inputs[0];
        if (!read_link(layer->json, keys[i], is_apart ? DV_REQUIRED : DV_OPTIONAL, layer->outputs, &nodes[i],
                       error))
            return false;
    }
    if (!dv_json_get_int(layer->json, "heads", DV_REQUIRED, 1, DV_MAX_WINDOW, &heads, error))
        return false;
    DvBuilder *b = borrow(layer);
    const DvValue *parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = dv_build_split_heads(b, view_tokens(b, nodes[i]), is_apart ? heads : 3 * heads);
        parts[i] = is_apart ? parts[i] : dv_build_slice(b, parts[i], 1, i * heads, 1, heads);
    }
    return finish(
        b,
        dv_build_join_heads(b, dv_build_attention(b, (DvAttention){parts[0], parts[1], .values = parts[2]})),
        error);
}

static bool add_first_token(Layer *layer, GError **error)
{
    DvBuilder *b = borrow(layer);
    return finish(b, dv_build_slice(b, view_tokens(b, layer->spec.inputs[0]), 1, 0, 1, 1), error);
}

/* ---- The recipe ---- */

#define TYPES(ROW)                                                                                           \
    ROW("conv", add_node, DV_OP_CONV)                                                                        \
    ROW("dense", add_node, DV_OP_DENSE)                                                                      \
    ROW("max_pool", add_node, DV_OP_MAX_POOL)                                                                \
    ROW("average_pool", add_node, DV_OP_AVERAGE_POOL)                                                        \
    ROW("add", add_node, DV_OP_ADD)                                                                          \
    ROW("softmax", add_node, DV_OP_SOFTMAX)                                                                  \
    ROW("batch_norm", add_node, DV_OP_AFFINE)                                                                \
    ROW("global_average_pool", add_node, DV_OP_GLOBAL_POOL)                                                  \
    ROW("dropout", add_node, DV_OP_DROPOUT)                                                                  \
    ROW("layer_norm", add_layer_norm, DV_OP_LAYER_NORM)                                                      \
    ROW("tokens", add_tokens, DV_OP_CONCAT)                                                                  \
    ROW("attention", add_attention, DV_OP_MATMUL)                                                            \
    ROW("first_token", add_first_token, DV_OP_GATHER)
#define NAME(name, add, op) name,
#define TYPE(name, add, op) {add, op},

static const char *const type_names[] = {TYPES(NAME) NULL};
static const struct {
    bool (*add)(Layer *layer, GError **error);
    DvOp op;
} types[] = {TYPES(TYPE)};

static bool add_layer(DvGraph *graph, const cJSON *json, int number, GHashTable *outputs, GError **error)
{
    static const char *const keys[] = {
        "type",    "name",       "from",   "with",        "units",           "size", "stride",
        "padding", "activation", "groups", "epsilon",     "start_deviation", "rate", "heads",
        "queries", "keys",       "values", "class_token", "positions",       NULL};
    int type = 0;
    int activation = -1;
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_choice(json, "type", DV_REQUIRED, type_names, &type, error) ||
        !dv_json_get_choice(json, "activation", DV_OPTIONAL, activations, &activation, error))
        return false;

    g_autofree char *numbered = g_strdup_printf("%s%d", type_names[type], number);
    Layer layer = {graph, json, numbered, outputs, {.op = types[type].op, .inputs = {graph->output}}};
    double epsilon = 1e-5;
    double start = 0;
    if (!dv_json_get_number(json, "start_deviation", DV_OPTIONAL, 0, 100, &start, error) ||
        !dv_json_get_number(json, "epsilon", DV_OPTIONAL, 0, 1, &epsilon, error) ||
        !dv_json_get_string(json, "name", DV_OPTIONAL, &layer.name, error) ||
        !read_link(json, "from", DV_OPTIONAL, outputs, &layer.spec.inputs[0], error))
        return false;
    layer.spec.norm.epsilon = (float)epsilon;
    layer.spec.start_deviation = (float)start;
    if (g_hash_table_contains(outputs, layer.name))
        return dv_refuse(error, _("Two layers are called “%s”. Rename one."), layer.name);
    if (!types[type].add(&layer, error))
        return false;

    if (activation >= 0) {
        g_autofree char *with_suffix = g_strconcat(layer.name, "_", activations[activation], NULL);
        DvNode function = activation_nodes[activation];
        function.inputs[0] = graph->output;
        if (dv_graph_add(graph, with_suffix, &function, error) < 0)
            return false;
    }
    g_hash_table_insert(outputs, g_strdup(layer.name), GINT_TO_POINTER(graph->output));
    return true;
}

DvGraph *dv_architecture_build(DvShape input, const cJSON *layers, GError **error)
{
    g_autoptr(DvGraph) graph = dv_graph_new(input, error);
    if (!graph)
        return NULL;

    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert(outputs, g_strdup("input"), GINT_TO_POINTER(0));
    int index = 0;
    for (const cJSON *layer = layers->child; layer; layer = layer->next, index++) {
        if (!add_layer(graph, layer, index + 1, outputs, error))
            return dv_refuse_null_at(error, "layers[%d]: ", index);
    }
    return g_steal_pointer(&graph);
}

DvGraph *dv_architecture_load(const char *path, DvDigest *checksum, GError **error)
{
    g_autoptr(cJSON) recipe = dv_json_load(path, DV_RECIPE_FORMAT, error);
    if (!recipe)
        return NULL;
    g_autofree char *base = g_path_get_dirname(path);
    g_autoptr(DvFeatures) features = NULL;
    const cJSON *layers = NULL;
    DvShape input = {0};
    DvGraph *graph = NULL;
    if (dv_input_read_kind(recipe, base, &input, &features, error) &&
        dv_json_get_array(recipe, "layers", DV_REQUIRED, &layers, error) &&
        (input.channels > 0 ||
         dv_refuse(
             error,
             _("Its size follows from the data that it is trained on. Name a “vocabulary” under “input”."))))
        graph = dv_architecture_build(input, layers, error);
    if (!graph)
        return dv_refuse_null_in(error, path);
    g_autofree char *text = dv_json_print(layers, false);
    dv_digest_add_text(checksum, text);
    return graph;
}

#define RECIPE_ENDING ".recipe.json"

/* Each bundled recipe's path under its name. */
static GHashTable *index_bundled(void)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *data_dir = dv_install_dup_data_dir();
    g_autofree char *models = g_build_filename(data_dir, "models", NULL);
    g_autoptr(GDir) suites = g_dir_open(models, 0, NULL);
    for (const char *suite = NULL; suites && (suite = g_dir_read_name(suites));) {
        g_autofree char *folder = g_build_filename(models, suite, NULL);
        g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
        for (const char *file = NULL; files && (file = g_dir_read_name(files));)
            if (g_str_has_suffix(file, RECIPE_ENDING))
                g_hash_table_insert(paths, g_strndup(file, strlen(file) - strlen(RECIPE_ENDING)),
                                    dv_path_resolve(folder, file));
    }
    return paths;
}

GStrv dv_architecture_list_bundled(void)
{
    g_autoptr(GHashTable) paths = index_bundled();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)g_strcmp0);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (const GList *name = names; name; name = name->next)
        g_strv_builder_add(list, name->data);
    return g_strv_builder_end(list);
}

char *dv_architecture_locate(const char *base, const char *name)
{
    g_autoptr(GHashTable) paths = index_bundled();
    const char *bundled = g_hash_table_lookup(paths, name);
    return bundled ? g_strdup(bundled) : dv_path_resolve(base, name);
}
