#include "base/file.h"
#include "base/limits.h"
#include "io/onnx-import.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* As raw_data is */

static void model_free(Pb__Model *model)
{
    pb__model__free_unpacked(model, NULL);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pb__Model, model_free)

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

const char *dv_onnx_get_node_name(const Pb__Node *node)
{
    return *or_empty(node->name) || node->n_output == 0 ? or_empty(node->name) : node->output[0];
}

void dv_onnx_define(DvOnnxImport *import, char *name, DvOnnxValue value)
{
    g_hash_table_insert(import->values, name, g_memdup2(&value, sizeof value));
    if (GPOINTER_TO_INT(g_hash_table_lookup(import->readers, name)) > 1)
        g_hash_table_add(import->forks, GINT_TO_POINTER(value.node));
}

/* Checks that a tensor has the type, and that its raw or its typed data has the size that its shape says. */
static bool check_tensor(const Pb__Tensor *tensor, int type, gsize element, gsize n_typed, int *count,
                         GError **error)
{
    const char *name = or_empty(tensor->name);
    if (tensor->data_location != 0)
        return dv_refuse(error, _("The tensor “%s” is kept in another file. Export the model as one file."),
                         name);
    if (tensor->data_type != type)
        return dv_refuse(
            error, _("The tensor “%s” has ONNX type %d where %s is needed. Export the model in float32."),
            name, tensor->data_type, type == DV_ONNX_FLOAT ? "float32" : "int64");

    double size = 1;
    for (gsize i = 0; i < tensor->n_dims; i++)
        size *= (double)MAX(tensor->dims[i], 0);
    const gsize bytes = tensor->has_raw_data ? tensor->raw_data.len : n_typed * element;
    if (!(size >= 1 && size <= DV_MAX_ELEMENTS) || bytes != (gsize)size * element)
        return dv_refuse(
            error, _("The data of the tensor “%s” does not fit its shape. Export the model again."), name);
    *count = (int)size;
    return true;
}

float *dv_onnx_dup_floats(const Pb__Tensor *tensor, int *count, GError **error)
{
    if (!check_tensor(tensor, DV_ONNX_FLOAT, sizeof(float), tensor->n_float_data, count, error))
        return NULL;
    return tensor->has_raw_data ? g_memdup2(tensor->raw_data.data, tensor->raw_data.len)
                                : g_memdup2(tensor->float_data, sizeof(float) * *count);
}

gint64 *dv_onnx_dup_ints(const Pb__Tensor *tensor, int *count, GError **error)
{
    if (!check_tensor(tensor, DV_ONNX_INT64, sizeof(gint64), tensor->n_int64_data, count, error))
        return NULL;
    return tensor->has_raw_data ? g_memdup2(tensor->raw_data.data, tensor->raw_data.len)
                                : g_memdup2(tensor->int64_data, sizeof(gint64) * *count);
}

/* Names each operator that is missing, with the first node that uses it. */
static bool check_operators(const Pb__Graph *graph, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);

    for (gsize i = 0; i < graph->n_node; i++) {
        const Pb__Node *node = graph->node[i];
        if (dv_onnx_is_supported(node) || !g_hash_table_add(seen, (char *)or_empty(node->op_type)))
            continue;
        g_string_append(list, list->len > 0 ? ", " : "");
        g_string_append_printf(list, _("%s (node “%s”)"), or_empty(node->op_type),
                               dv_onnx_get_node_name(node));
    }
    return list->len == 0 ||
           dv_refuse(error, _("Diverge cannot run these operators: %s. Export the model without them."),
                     list->str);
}

static bool check_opset(const Pb__Model *model, GError **error)
{
    for (gsize i = 0; i < model->n_opset_import; i++) {
        const char *domain = or_empty(model->opset_import[i]->domain);
        if ((!*domain || g_str_equal(domain, "ai.onnx")) && model->opset_import[i]->version >= 7)
            return true;
    }
    return dv_refuse(error, _("The model is cut short, or has an opset below 7. Export it again."));
}

static const Pb__Value *find_input(const DvOnnxImport *import, const Pb__Graph *graph, GError **error)
{
    const Pb__Value *input = NULL;
    int count = 0;
    for (gsize i = 0; i < graph->n_input; i++) {
        /* Old exporters list the weights as inputs too. */
        if (graph->input[i]->name && !g_hash_table_contains(import->constants, graph->input[i]->name)) {
            input = graph->input[i];
            count++;
        }
    }
    if (count != 1 || graph->n_output != 1) {
        dv_set_input_error(error, _("A model must have one input and one output, and this has %d and %d."),
                           count, (int)graph->n_output);
        return NULL;
    }
    return input;
}

/* ONNX convolutions want NCHW, so an NHWC model transposes its input; failing that, the sizes tell. */
static bool has_channels_last(const Pb__Graph *graph, const char *input, const int sizes[3])
{
    for (gsize i = 0; i < graph->n_node; i++) {
        const Pb__Node *node = graph->node[i];
        if (node->n_input == 0 || !g_str_equal(node->input[0], input))
            continue;
        if (g_str_equal(node->op_type, "Transpose"))
            return true;
        if (g_str_equal(node->op_type, "Conv"))
            return false;
    }
    return sizes[2] <= 3 && sizes[0] > 3;
}

static bool import_input(DvOnnxImport *import, const Pb__Graph *graph, DvLayout *layout, GError **error)
{
    const Pb__Value *input = find_input(import, graph, error);
    if (!input)
        return false;

    const Pb__TensorType *type = input->type ? input->type->tensor_type : NULL;
    const gsize rank = type && type->shape ? type->shape->n_dim : 0;
    if ((rank != 2 && rank != 4) || type->elem_type != DV_ONNX_FLOAT)
        return dv_refuse(error, _("The input “%s” must be float32, with the shape NCHW, NHWC or N × size."),
                         input->name);

    int sizes[3] = {1, 1, 1};
    for (gsize i = 1; i < rank; i++) {
        const gint64 size = type->shape->dim[i]->dim_value;
        if (size < 1 || size > DV_MAX_ELEMENTS)
            return dv_refuse(
                error, _("Axis %d of the input “%s” has no usable size. Export the model with a fixed one."),
                (int)i, input->name);
        sizes[i - 1] = (int)size;
    }
    import->batch = type->shape->dim[0]->dim_value;

    *layout = rank == 2 ? DV_LAYOUT_FLAT : DV_LAYOUT_NCHW;
    DvShape shape = {sizes[1], sizes[2], sizes[0]};
    if (rank == 4 && has_channels_last(graph, input->name, sizes)) {
        *layout = DV_LAYOUT_NHWC;
        shape = (DvShape){sizes[0], sizes[1], sizes[2]};
    }
    dv_onnx_define(import, input->name, (DvOnnxValue){0, *layout});
    import->graph = dv_graph_new(shape, error);
    return import->graph != NULL;
}

static void count_reader(DvOnnxImport *import, char *name)
{
    const int count = GPOINTER_TO_INT(g_hash_table_lookup(import->readers, name));
    g_hash_table_insert(import->readers, name, GINT_TO_POINTER(count + 1));
}

static bool import_graph(DvOnnxImport *import, const Pb__Graph *graph, DvLayout *layout, GError **error)
{
    for (gsize i = 0; i < graph->n_initializer; i++)
        if (graph->initializer[i]->name)
            g_hash_table_insert(import->constants, graph->initializer[i]->name, graph->initializer[i]);
    if (!import_input(import, graph, layout, error))
        return false;

    const char *output_name = or_empty(graph->output[0]->name);
    count_reader(import, (char *)output_name);
    for (gsize i = 0; i < graph->n_node; i++)
        for (gsize k = 0; k < graph->node[i]->n_input; k++)
            count_reader(import, graph->node[i]->input[k]);

    for (gsize i = 0; i < graph->n_node; i++) {
        if (!dv_onnx_import_node(import, graph->node[i], error)) {
            g_autofree char *name = g_utf8_make_valid(dv_onnx_get_node_name(graph->node[i]), -1);
            g_prefix_error(error, _("Node “%s” (%s): "), name, graph->node[i]->op_type);
            return false;
        }
    }

    const DvOnnxValue *output = g_hash_table_lookup(import->values, output_name);
    if (!output || output->node == 0)
        return dv_refuse(error, _("No node computes the output “%s” from the input. Export the model again."),
                         output_name);
    if (dv_shape_positions(import->graph->nodes[output->node].shape) != 1)
        return dv_refuse(error, _("The output “%s” is a feature map. A model must give one score per class."),
                         output_name);
    import->graph->output = output->node;
    return true;
}

DvGraph *dv_onnx_decode(GBytes *bytes, DvLayout *layout, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    g_autoptr(Pb__Model) model = size > 0 ? pb__model__unpack(NULL, size, data) : NULL;
    if (!model || !model->graph) {
        dv_set_input_error(error,
                           _("This is not an ONNX model, or it is cut short. Export or copy it again."));
        return NULL;
    }
    if (!check_opset(model, error) || !check_operators(model->graph, error))
        return NULL;

    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) constants = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) readers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) forks = g_hash_table_new(NULL, NULL);
    DvOnnxImport import = {.values = values, .constants = constants, .readers = readers, .forks = forks};
    DvLayout unused = DV_LAYOUT_FLAT;
    if (!import_graph(&import, model->graph, layout ? layout : &unused, error))
        g_clear_pointer(&import.graph, dv_graph_free);
    return import.graph;
}

DvGraph *dv_onnx_load(const char *path, DvLayout *layout, char **sha256, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    if (!bytes)
        return NULL;

    DvGraph *graph = dv_onnx_decode(bytes, layout, error);
    if (!graph)
        dv_error_name_file(error, path);
    else if (sha256)
        *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    return graph;
}
