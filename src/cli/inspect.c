#include "cli/command.h"
#include "cli/model-options.h"
#include "graph/fuse.h"
#include "io/architecture.h"
#include "io/model-output.h"

static const char *const layout_names[] = {
    [DV_LAYOUT_FLAT] = "flat", [DV_LAYOUT_NCHW] = "nchw", [DV_LAYOUT_NHWC] = "nhwc"};

/* A shape without the batch, in the order of the model's own input. Returns how many axes it has. */
static int list_axes(DvShape shape, DvLayout layout, int axes[3])
{
    const int chw[3] = {shape.channels, shape.height, shape.width};
    const int hwc[3] = {shape.height, shape.width, shape.channels};
    const bool flat = dv_shape_positions(shape) == 1;
    memcpy(axes, layout == DV_LAYOUT_NHWC && !flat ? hwc : chw, sizeof chw);
    return flat ? 1 : 3;
}

static void add_shape(cJSON *object, DvShape shape, DvLayout layout)
{
    int axes[3];
    const int rank = list_axes(shape, layout, axes);
    cJSON_AddItemToObject(object, "shape", cJSON_CreateIntArray(axes, rank));
}

static char *format_shape(DvShape shape, DvLayout layout)
{
    int axes[3];
    return list_axes(shape, layout, axes) == 1 ? g_strdup_printf("%d", axes[0])
                                               : g_strdup_printf("%d×%d×%d", axes[0], axes[1], axes[2]);
}

/* A vector is shown without its spare axes. */
static DvShape get_shown_input(DvShape shape, DvLayout layout)
{
    return layout == DV_LAYOUT_FLAT ? dv_shape_flat(dv_shape_size(shape)) : shape;
}

static void describe_input(cJSON *input, DvShape shape, DvLayout layout)
{
    add_shape(input, get_shown_input(shape, layout), layout);
    cJSON_AddStringToObject(input, "layout", layout_names[layout]);
}

static void print_input(DvShape shape, DvLayout layout)
{
    g_autofree char *text = format_shape(get_shown_input(shape, layout), layout);
    g_print(_("Input: %s (%s)\n\n"), text, layout_names[layout]);
}

static void print_json(const DvInvocation *call, const DvGraph *graph, const DvLayers *layers,
                       DvLayout layout, const char *sha256)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    describe_input(cJSON_AddObjectToObject(json, "input"), graph->nodes[0].shape, layout);

    cJSON *list = cJSON_AddArrayToObject(json, "layers");
    for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
        cJSON *item = dv_json_append_object(list);
        cJSON_AddStringToObject(item, "name", layer->name);
        cJSON_AddStringToObject(item, "operator", dv_op_get_name(layer->op));
        if (layer->node != layer->before && layer->op != graph->nodes[layer->node].op)
            cJSON_AddStringToObject(item, "activation", dv_node_get_kind(&graph->nodes[layer->node]));
        add_shape(item, layer->shape, layout);
        cJSON_AddNumberToObject(item, "neurons", layer->shape.channels);
    }
    cJSON_AddNumberToObject(json, "neurons", layers->n_neurons);
    cJSON_AddNumberToObject(json, "parameters", (double)dv_graph_count_parameters(graph));
    cJSON_AddStringToObject(json, "sha256", sha256);
    dv_print_json(call, json);
}

static void print_row(int name_width, const char *name, const char *op, const char *shape,
                      const char *neurons)
{
    dv_print_padded(name, name_width + 2);
    dv_print_padded(op, 20);
    dv_print_padded(shape, 16);
    g_print("%s\n", neurons);
}

static void print_table(const DvGraph *graph, const DvLayers *layers, DvLayout layout)
{
    int width = (int)g_utf8_strlen(_("Layer"), -1);
    for (int i = 0; i < layers->n_layers; i++)
        width = MAX(width, (int)g_utf8_strlen(layers->layers[i].name, -1));

    print_input(graph->nodes[0].shape, layout);
    print_row(width, _("Layer"), _("Operator"), _("Shape"), _("Neurons"));
    for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
        const DvOp last = graph->nodes[layer->node].op;
        g_autofree char *op =
            g_strjoin(", ", dv_op_get_name(layer->op),
                      last != layer->op ? dv_node_get_kind(&graph->nodes[layer->node]) : NULL, NULL);
        g_autofree char *shape = format_shape(layer->shape, layout);
        g_autofree char *neurons = g_strdup_printf("%d", layer->shape.channels);
        print_row(width, layer->name, op, shape, neurons);
    }
    g_print(_("\nNeurons: %d. Parameters: %.0f.\n"), layers->n_neurons,
            (double)dv_graph_count_parameters(graph));
}

static const DvPart *get_part(const DvModelFile *file, guint index)
{
    return file->parts && index < file->parts->len ? &g_array_index(file->parts, DvPart, index) : NULL;
}

/* What is known of a model that cannot be run. The keys are the same whatever the trouble is. */
static void print_trouble_json(const DvInvocation *call, const DvModelFile *file, const char *trouble)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *input = cJSON_AddObjectToObject(json, "input");
    cJSON *list = cJSON_AddArrayToObject(json, "layers");
    if (file->input.channels > 0)
        describe_input(input, file->input, file->layout);
    for (guint i = 0; get_part(file, i); i++) {
        const DvPart *part = get_part(file, i);
        cJSON *item = dv_json_append_object(list);
        cJSON_AddStringToObject(item, "name", part->name);
        cJSON_AddStringToObject(item, "operator", part->op);
        cJSON_AddNullToObject(item, "shape");
        cJSON_AddNullToObject(item, "neurons");
        cJSON_AddBoolToObject(item, "supported", part->supported);
    }
    cJSON_AddNullToObject(json, "neurons");
    cJSON_AddStringToObject(json, "problem", trouble);
    dv_print_json(call, json);
}

static void print_parts(const DvModelFile *file)
{
    if (file->input.channels > 0)
        print_input(file->input, file->layout);
    for (guint i = 0; get_part(file, i); i++) {
        const DvPart *part = get_part(file, i);
        print_row(40, part->name, part->op, part->supported ? "" : _("not supported"), "");
    }
}

/* A recipe has layers to list before there are any weights. */
static bool load(DvModelFile *file, const char *name, GError **error)
{
    g_autofree char *path = dv_architecture_locate(NULL, name);
    if (!g_str_has_suffix(path, ".json") ||
        (g_file_test(name, G_FILE_TEST_EXISTS) && !g_str_has_suffix(name, ".json")))
        return dv_model_file_load(file, name, error);
    file->checksum = dv_digest_new();
    file->graph = dv_architecture_load(path, file->checksum, error);
    if (!file->graph)
        return false;
    file->layout = dv_shape_positions(file->graph->nodes[0].shape) > 1 ? DV_LAYOUT_NCHW : DV_LAYOUT_FLAT;
    dv_graph_fuse(file->graph);
    return true;
}

static bool run(DvInvocation *call, GError **error)
{
    DvModelOptions given = {0};
    g_autofree char *recipe = NULL;
    const DvFlag flags[] = {dv_size_flag(&given.size), dv_architecture_flag(&given.architecture),
                            dv_output_name_flag(&given.output), DV_NO_MORE_FLAGS};
    g_auto(DvModelFile) file = {0};
    if (!dv_invocation_parse(call, flags, error) || !dv_model_options_apply(&given, &file, &recipe, error))
        return false;

    g_autoptr(GError) trouble = NULL;
    g_autofree char *model = dv_locate_model(call->arguments[0], &trouble);
    if (!model || !load(&file, model, &trouble)) {
        if (call->json)
            print_trouble_json(call, &file, trouble->message);
        else
            print_parts(&file);
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    dv_output_warn_of_map(file.graph, call->arguments[0]);
    g_autofree DvLayers *layers = dv_layers_new(file.graph, NULL);
    if (file.has_open_size && !given.size)
        dv_warn(_("The model leaves its input's size open. This is for %d×%d; --size gives another."),
                file.input.width, file.input.height);
    g_autofree char *sha256 = dv_digest_dup_string(file.checksum);
    if (call->json)
        print_json(call, file.graph, layers, file.layout, sha256);
    else
        print_table(file.graph, layers, file.layout);
    return true;
}

const DvCommand dv_inspect_command = {
    .name = "inspect",
    .arguments = N_("MODEL | RECIPE"),
    .summary = N_("List the layers and neurons of a model."),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
