#include "io/architecture.h"

#include "base/file.h"
#include "base/install.h"
#include "base/limits.h"
#include "io/input.h"

/* Two lists in step: the names in a recipe, and what they stand for. */
static const char *const types[] = {"conv",    "dense",   "max_pool",   "average_pool",
                                    "add",     "softmax", "batch_norm", "global_average_pool",
                                    "dropout", NULL};
static const DvOp type_ops[] = {DV_OP_CONV,    DV_OP_DENSE,  DV_OP_MAX_POOL,    DV_OP_AVERAGE_POOL, DV_OP_ADD,
                                DV_OP_SOFTMAX, DV_OP_AFFINE, DV_OP_GLOBAL_POOL, DV_OP_DROPOUT};
static const char *const activations[] = {"relu", "tanh", "sigmoid", "2atan", NULL};
static const DvOp activation_ops[] = {DV_OP_RELU, DV_OP_TANH, DV_OP_SIGMOID, DV_OP_CURVE};

/* `outputs` maps the name of each layer so far to its last node. */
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

static bool add_layer(DvGraph *graph, const cJSON *layer, int number, GHashTable *outputs, GError **error)
{
    static const char *const keys[] = {
        "type",    "name",       "from",   "with",    "units",           "size", "stride",
        "padding", "activation", "groups", "epsilon", "start_deviation", NULL};
    int type = 0;
    int activation = -1;
    if (!dv_json_check_keys(layer, keys, error) ||
        !dv_json_get_choice(layer, "type", DV_REQUIRED, types, &type, error) ||
        !dv_json_get_choice(layer, "activation", DV_OPTIONAL, activations, &activation, error))
        return false;

    g_autofree char *numbered = g_strdup_printf("%s%d", types[type], number);
    const char *name = numbered;
    DvNode spec = {.op = type_ops[type], .inputs = {graph->output}};
    if (spec.op == DV_OP_GLOBAL_POOL)
        spec.combine = DV_COMBINE_MEAN;
    double epsilon = 1e-5;
    double rate = 0;
    double start = 0;
    if ((spec.op == DV_OP_DROPOUT &&
         !dv_json_get_number(layer, "rate", DV_REQUIRED, 0, 0.99, &rate, error)) ||
        !dv_json_get_number(layer, "start_deviation", DV_OPTIONAL, 0, 100, &start, error) ||
        !dv_json_get_number(layer, "epsilon", DV_OPTIONAL, 0, 1, &epsilon, error) ||
        !dv_json_get_string(layer, "name", DV_OPTIONAL, &name, error) ||
        !read_link(layer, "from", DV_OPTIONAL, outputs, &spec.inputs[0], error) ||
        (spec.op == DV_OP_ADD && !read_link(layer, "with", DV_REQUIRED, outputs, &spec.inputs[1], error)) ||
        (dv_op_is_trainable(spec.op) &&
         !dv_json_get_int(layer, "units", DV_REQUIRED, 1, DV_MAX_ELEMENTS, &spec.units, error)) ||
        (dv_op_has_window(spec.op) && !read_window(layer, graph->nodes[spec.inputs[0]].shape, &spec, error)))
        return false;
    spec.norm.epsilon = (float)epsilon;
    spec.dropped = (float)rate;
    spec.start_deviation = (float)start;
    if (g_hash_table_contains(outputs, name))
        return dv_refuse(error, _("Two layers are called “%s”. Rename one."), name);

    /* Flattening in CHW order lets the model be written as other ONNX files are. */
    if (spec.op == DV_OP_DENSE && dv_shape_positions(graph->nodes[spec.inputs[0]].shape) > 1)
        spec.inputs[0] = dv_graph_add(graph, "flatten",
                                      &(DvNode){.op = DV_OP_TO_PLANES, .inputs = {spec.inputs[0]}}, error);
    if (spec.inputs[0] < 0 || dv_graph_add(graph, name, &spec, error) < 0)
        return false;

    if (activation >= 0) {
        g_autofree char *with_suffix = g_strconcat(name, "_", activations[activation], NULL);
        const DvNode function = {.op = activation_ops[activation],
                                 .inputs = {graph->output},
                                 .curve = {DV_FUNCTION_ATAN, .gain = 2}};
        if (dv_graph_add(graph, with_suffix, &function, error) < 0)
            return false;
    }
    g_hash_table_insert(outputs, g_strdup(name), GINT_TO_POINTER(graph->output));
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

DvGraph *dv_architecture_load(const char *path, GChecksum *checksum, GError **error)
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
    g_checksum_update(checksum, (const guchar *)text, -1);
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
