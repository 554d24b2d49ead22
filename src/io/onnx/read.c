/* Walks an ONNX file: its input, its nodes in order, and its output. */
#include "base/limits.h"
#include "io/onnx/import.h"

#define OLDEST_OPSET 7

static void model_free(Pb__Model *model)
{
    pb__model__free_unpacked(model, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pb__Model, model_free)

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *get_node_name(const Pb__Node *node)
{
    return *or_empty(node->name) || node->n_output == 0 ? or_empty(node->name) : node->output[0];
}

static bool is_standard(const char *domain)
{
    return !*or_empty(domain) || g_str_equal(domain, "ai.onnx");
}

const DvOnnxRow *dv_onnx_find_row(const Pb__Node *node)
{
    const DvOnnxRow *const tables[] = {dv_onnx_layer_rows, dv_onnx_math_rows, dv_onnx_shape_rows};
    /* ONNX Runtime's quantiser writes some operators under its own domain. */
    const bool known = is_standard(node->domain) || (g_str_equal(node->domain, "com.microsoft") &&
                                                     strstr(or_empty(node->op_type), "uantizeLinear"));
    for (gsize i = 0; known && i < G_N_ELEMENTS(tables); i++)
        for (const DvOnnxRow *row = tables[i]; row->name; row++)
            if (g_strcmp0(node->op_type, row->name) == 0)
                return row;
    return NULL;
}

DvOnnxImport dv_onnx_import_begin(const Pb__Model *model)
{
    DvOnnxImport im = {dv_builder_new(), model, .stored = g_hash_table_new(g_str_hash, g_str_equal),
                       .values = g_hash_table_new(g_str_hash, g_str_equal)};
    for (gsize i = 0; i < model->n_opset_import; i++)
        if (is_standard(model->opset_import[i]->domain))
            im.opset = model->opset_import[i]->version;
    for (gsize i = 0; i < model->graph->n_initializer; i++)
        if (model->graph->initializer[i]->name)
            g_hash_table_insert(im.stored, model->graph->initializer[i]->name, model->graph->initializer[i]);
    return im;
}

void dv_onnx_import_clear(DvOnnxImport *im)
{
    dv_builder_free(im->b);
    g_hash_table_unref(im->stored);
    g_hash_table_unref(im->values);
}

const DvValue *dv_onnx_look_up(DvOnnxImport *im, const char *name)
{
    const DvValue *value = g_hash_table_lookup(im->values, name);
    const Pb__Tensor *tensor = g_hash_table_lookup(im->stored, name);
    if (value)
        return value;
    if (!tensor)
        return dv_build_fail(im->b,
                             _("No earlier node computes “%s”, so the graph is out of order or has a cycle. "
                               "Export the model again."),
                             name);
    value = dv_onnx_decode_tensor(im, tensor);
    g_hash_table_insert(im->values, tensor->name, (gpointer)value);
    return value;
}

static void import_node(DvOnnxImport *im, const Pb__Node *node)
{
    const DvOnnxRow *row = dv_onnx_find_row(node);
    g_autofree char *name = dv_onnx_name_layer(node);
    im->node = node;
    im->b->name = name;
    if (!row || node->n_output == 0 || g_hash_table_contains(im->values, node->output[0])) {
        dv_build_fail(im->b, _("A node needs an output with a name of its own. Export the model again."));
    } else {
        const DvValue *x = row->has_no_input ? NULL : dv_onnx_input(im, 0);
        const DvValue *y = x || row->has_no_input ? row->import(im, x, row) : NULL;
        g_assert(y || im->b->error);
        g_hash_table_insert(im->values, node->output[0], (gpointer)y);
    }
    im->b->name = "";
    if (im->b->error) {
        g_autofree char *shown = g_utf8_make_valid(get_node_name(node), -1);
        g_prefix_error(&im->b->error, _("Node “%s” (%s): "), shown, row ? row->name : "");
    }
}

const DvValue *dv_onnx_import_nodes(DvOnnxImport *im, const char *output)
{
    for (gsize i = 0; !im->b->error && i < im->model->graph->n_node; i++)
        import_node(im, im->model->graph->node[i]);
    return im->b->error ? NULL : dv_onnx_look_up(im, output);
}

/* The sizes tell. Where they cannot, ONNX convolutions want NCHW, so an NHWC model transposes its input. */
static bool has_channels_last(const Pb__Graph *graph, const char *input, const double sizes[3])
{
    const bool first_fits = sizes[0] == 1 || sizes[0] == 3;
    const bool last_fits = sizes[2] == 1 || sizes[2] == 3;
    for (gsize i = 0; first_fits == last_fits && i < graph->n_node; i++)
        if (graph->node[i]->n_input > 0 && g_str_equal(graph->node[i]->input[0], input))
            return g_strcmp0(graph->node[i]->op_type, "Transpose") == 0;
    return last_fits && !first_fits;
}

static void import_input(DvOnnxImport *im, DvModelFile *file)
{
    const Pb__Graph *graph = im->model->graph;
    const Pb__Value *input = NULL;
    int count = 0;
    for (gsize i = 0; i < graph->n_input; i++) {
        /* Old exporters list the weights as inputs too. */
        if (graph->input[i]->name && !g_hash_table_contains(im->stored, graph->input[i]->name)) {
            input = graph->input[i];
            count++;
        }
    }
    if (count != 1 || graph->n_output != 1) {
        dv_build_fail(im->b, _("A model must have one input and one output, and this has %d and %d."), count,
                      (int)graph->n_output);
        return;
    }
    const Pb__Shape *shape = input->type && input->type->tensor_type ? input->type->tensor_type->shape : NULL;
    const int rank = shape ? (int)shape->n_dim : 0;
    double sizes[3] = {0};
    for (int i = 1; i < MIN(rank, 4); i++)
        sizes[i - 1] = (double)shape->dim[i]->dim_value;
    im->batch = rank > 0 ? shape->dim[0]->dim_value : 0;
    const DvLayout layout = has_channels_last(graph, input->name, sizes) ? DV_LAYOUT_NHWC : DV_LAYOUT_NCHW;
    g_hash_table_insert(im->values, input->name,
                        (gpointer)dv_model_file_begin(file, im->b, sizes, rank - 1, layout));
}

bool dv_onnx_decode(DvModelFile *file, GBytes *bytes, const char *folder, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    g_autoptr(Pb__Model) model = size > 0 ? pb__model__unpack(NULL, size, data) : NULL;
    g_bytes_unref(bytes);
    if (!model || !model->graph)
        return dv_refuse(error, _("This is not an ONNX, Keras or safetensors model, or it is cut short. "
                                  "Export or copy it again."));
    if (model->graph->n_node > DV_MAX_NODES)
        return dv_refuse(error, _("A model may have at most %d nodes."), DV_MAX_NODES);

    g_auto(DvOnnxImport) im = dv_onnx_import_begin(model);
    im.folder = folder;
    im.checksum = file->checksum;
    import_input(&im, file);
    for (gsize i = 0; i < model->graph->n_node; i++) {
        const Pb__Node *node = model->graph->node[i];
        dv_model_file_add_part(file, get_node_name(node), or_empty(node->op_type),
                               dv_onnx_find_row(node) != NULL);
    }
    if (im.opset < OLDEST_OPSET)
        return dv_refuse(error, _("The model is cut short, or has an opset below 7. Export it again."));
    return dv_model_file_check_parts(file, error) &&
           dv_model_file_end(file, im.b,
                             im.b->error ? NULL
                                         : dv_onnx_import_nodes(&im, or_empty(model->graph->output[0]->name)),
                             error);
}
