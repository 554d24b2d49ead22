#include "config.h"
#include "io/onnx-import.h"

enum {
    ATTRIBUTE_INT = 2,
    ATTRIBUTE_INTS = 7,
    OPSET = 13,
    IR_VERSION = 7,
    MAX_ATTRIBUTES = 4,
};

/* Messages point into `memory`, which is freed in one go once they are packed. */
typedef struct {
    const DvGraph *graph;
    GPtrArray *memory, *nodes, *initializers;
    GHashTable *names;
    char **outputs; /* The ONNX name of each graph node's values */
} Writer;

#define KEEP(writer, value) ((__typeof__(value) *)keep(writer, g_memdup2(&(value), sizeof(value))))

static char *keep(Writer *writer, char *memory)
{
    g_ptr_array_add(writer->memory, memory);
    return memory;
}

static char *unique_name(Writer *writer, const char *name, const char *suffix)
{
    char *unique = keep(writer, g_strconcat(name, suffix, NULL));
    for (int n = 2; !*unique || !g_hash_table_add(writer->names, unique); n++)
        unique = keep(writer, g_strdup_printf("%s%s_%d", name, suffix, n));
    return unique;
}

static Pb__Node *add_node(Writer *writer, const char *op, char *name, char *input)
{
    char *inputs[3] = {input};
    Pb__Attribute *attributes[MAX_ATTRIBUTES] = {NULL};
    Pb__Node node = PB__NODE__INIT;
    node.op_type = (char *)op;
    node.name = name;
    node.n_input = node.n_output = 1;
    node.input = *KEEP(writer, inputs);
    node.output = KEEP(writer, name);
    node.attribute = *KEEP(writer, attributes);

    Pb__Node *kept = KEEP(writer, node);
    g_ptr_array_add(writer->nodes, kept);
    return kept;
}

static Pb__Attribute *add_attribute(Writer *writer, Pb__Node *node, const char *name, int type)
{
    Pb__Attribute attribute = PB__ATTRIBUTE__INIT;
    attribute.name = (char *)name;
    attribute.has_type = true;
    attribute.type = type;
    g_assert(node->n_attribute < MAX_ATTRIBUTES);
    return node->attribute[node->n_attribute++] = KEEP(writer, attribute);
}

static void set_int(Writer *writer, Pb__Node *node, const char *name, int value)
{
    Pb__Attribute *attribute = add_attribute(writer, node, name, ATTRIBUTE_INT);
    attribute->has_i = true;
    attribute->i = value;
}

static int64_t *keep_ints(Writer *writer, gsize count, const int64_t *values)
{
    return (int64_t *)keep(writer, g_memdup2(values, sizeof(int64_t) * count));
}

static void set_ints(Writer *writer, Pb__Node *node, const char *name, gsize count, const int64_t *values)
{
    Pb__Attribute *attribute = add_attribute(writer, node, name, ATTRIBUTE_INTS);
    attribute->n_ints = count;
    attribute->ints = keep_ints(writer, count, values);
}

/* Adds an empty constant as a node's next input. */
static Pb__Tensor *add_constant(Writer *writer, Pb__Node *node, const char *suffix, gsize rank,
                                const int64_t *dims)
{
    Pb__Tensor tensor = PB__TENSOR__INIT;
    tensor.name = node->input[node->n_input++] = unique_name(writer, node->name, suffix);
    tensor.n_dims = rank;
    tensor.dims = keep_ints(writer, rank, dims);
    tensor.has_data_type = true;

    Pb__Tensor *kept = KEEP(writer, tensor);
    g_ptr_array_add(writer->initializers, kept);
    return kept;
}

static void set_floats(Pb__Tensor *tensor, const float *values, int count)
{
    tensor->data_type = DV_ONNX_FLOAT;
    tensor->has_raw_data = true;
    tensor->raw_data = (ProtobufCBinaryData){sizeof(float) * count, (guint8 *)values};
}

static void set_window(Writer *writer, Pb__Node *node, const DvWindow *window)
{
    const DvSlide y = window->y;
    const DvSlide x = window->x;
    set_ints(writer, node, "kernel_shape", 2, (int64_t[]){y.size, x.size});
    set_ints(writer, node, "strides", 2, (int64_t[]){y.stride, x.stride});
    set_ints(writer, node, "pads", 4, (int64_t[]){y.pad_before, x.pad_before, y.pad_after, x.pad_after});
    if (y.dilation != 1 || x.dilation != 1)
        set_ints(writer, node, "dilations", 2, (int64_t[]){y.dilation, x.dilation});
}

static void set_parameters(Writer *writer, Pb__Node *out, const DvNode *node)
{
    if (node->op == DV_OP_DENSE) {
        const int64_t dims[] = {node->units, dv_shape_size(node->input_shape)};
        set_floats(add_constant(writer, out, ".weight", 2, dims), node->weights, node->n_weights);
        set_int(writer, out, "transB", 1);
    } else {
        const int channels = node->input_shape.channels;
        const int taps = node->window.y.size * node->window.x.size;
        const int64_t dims[] = {node->units, channels, node->window.y.size, node->window.x.size};
        float *weights = (float *)keep(writer, g_malloc(sizeof(float) * node->n_weights));
        for (int i = 0; i < node->n_weights; i++)
            weights[i] = node->weights[dv_onnx_conv_index(i, taps, channels)];
        set_floats(add_constant(writer, out, ".weight", 4, dims), weights, node->n_weights);
    }
    set_floats(add_constant(writer, out, ".bias", 1, (int64_t[]){node->units}), node->bias, node->n_bias);
}

/* Reshapes the values of `input`, taken in HWC order, to a flat vector or an NCHW map. Returns their name. */
static char *add_reshape(Writer *writer, const char *name, char *input, bool from_map, DvShape shape,
                         bool to_map)
{
    if (from_map) {
        Pb__Node *transpose = add_node(writer, "Transpose", unique_name(writer, name, ".nhwc"), input);
        set_ints(writer, transpose, "perm", 4, (int64_t[]){0, 2, 3, 1});
        input = transpose->name;
    }

    const bool transposes = to_map && shape.channels > 1 && dv_shape_positions(shape) > 1;
    const int64_t nhwc[] = {-1, shape.height, shape.width, shape.channels};
    const int64_t nchw[] = {-1, shape.channels, shape.height, shape.width};
    const int64_t flat[] = {-1, dv_shape_size(shape)};
    Pb__Node *reshape = add_node(writer, "Reshape", unique_name(writer, name, ".reshaped"), input);
    Pb__Tensor *dims = add_constant(writer, reshape, ".shape", 1, (int64_t[]){to_map ? 4 : 2});
    dims->data_type = DV_ONNX_INT64;
    dims->n_int64_data = to_map ? 4 : 2;
    dims->int64_data = keep_ints(writer, dims->n_int64_data, !to_map ? flat : transposes ? nhwc : nchw);
    if (!transposes)
        return reshape->name;

    Pb__Node *transpose = add_node(writer, "Transpose", unique_name(writer, name, ".nchw"), reshape->name);
    set_ints(writer, transpose, "perm", 4, (int64_t[]){0, 3, 1, 2});
    return transpose->name;
}

/* A node's values as a map or as a vector. Between nodes, whatever has one position is a vector. */
static char *get_input(Writer *writer, int index, bool as_map)
{
    const DvNode *node = &writer->graph->nodes[index];
    const bool is_map = dv_shape_positions(node->shape) > 1;
    if (is_map == as_map)
        return writer->outputs[index];
    return add_reshape(writer, node->name, writer->outputs[index], is_map, node->shape, as_map);
}

static char *write_node(Writer *writer, const DvNode *node)
{
    static const char *const names[DV_N_OPS] = {
        [DV_OP_TO_PLANES] = "Flatten",
        [DV_OP_CONV] = "Conv",
        [DV_OP_DENSE] = "Gemm",
        [DV_OP_MAX_POOL] = "MaxPool",
        [DV_OP_AVERAGE_POOL] = "AveragePool",
        [DV_OP_RELU] = "Relu",
        [DV_OP_TANH] = "Tanh",
        [DV_OP_SIGMOID] = "Sigmoid",
        [DV_OP_ADD] = "Add",
        [DV_OP_SOFTMAX] = "Softmax",
    };
    const bool from_map = dv_shape_positions(node->input_shape) > 1;
    const bool to_map = dv_shape_positions(node->shape) > 1;
    if (node->op == DV_OP_RESHAPE)
        return add_reshape(writer, node->name, writer->outputs[node->inputs[0]], from_map, node->shape,
                           to_map);

    g_assert(names[node->op]);
    char *input = get_input(writer, node->inputs[0],
                            dv_op_has_window(node->op) || (from_map && node->op != DV_OP_DENSE));
    Pb__Node *out = add_node(writer, names[node->op], unique_name(writer, node->name, ""), input);
    if (node->op == DV_OP_ADD)
        out->input[out->n_input++] = writer->outputs[node->inputs[1]];
    if (dv_op_is_trainable(node->op))
        set_parameters(writer, out, node);
    if (node->op == DV_OP_AVERAGE_POOL)
        set_int(writer, out, "count_include_pad", node->window.count_padding);
    if (!dv_op_has_window(node->op))
        return out->name;

    set_window(writer, out, &node->window);
    return to_map ? out->name
                  : add_node(writer, "Flatten", unique_name(writer, node->name, ".flat"), out->name)->name;
}

static Pb__Value *describe(Writer *writer, int index)
{
    const DvShape of = writer->graph->nodes[index].shape;
    const int sizes[] = {0, of.channels, of.height, of.width};
    Pb__Dimension *dims[4] = {NULL};
    for (int i = 0; i < 4; i++) {
        Pb__Dimension dim = PB__DIMENSION__INIT;
        dim.dim_param = i == 0 ? (char *)"N" : NULL;
        dim.has_dim_value = i > 0;
        dim.dim_value = sizes[i];
        dims[i] = KEEP(writer, dim);
    }

    Pb__Shape shape = PB__SHAPE__INIT;
    shape.n_dim = dv_shape_positions(of) > 1 ? 4 : 2;
    shape.dim = *KEEP(writer, dims);
    Pb__TensorType tensor = PB__TENSOR_TYPE__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = DV_ONNX_FLOAT;
    tensor.shape = KEEP(writer, shape);
    Pb__Type type = PB__TYPE__INIT;
    type.tensor_type = KEEP(writer, tensor);
    Pb__Value value = PB__VALUE__INIT;
    value.name = writer->outputs[index];
    value.type = KEEP(writer, type);
    return KEEP(writer, value);
}

static GBytes *pack_model(Pb__Graph *graph, const char *description)
{
    Pb__Opset opset = PB__OPSET__INIT;
    opset.domain = (char *)"";
    opset.has_version = true;
    opset.version = OPSET;

    Pb__Model model = PB__MODEL__INIT;
    model.has_ir_version = true;
    model.ir_version = IR_VERSION;
    model.producer_name = (char *)"Diverge";
    model.producer_version = (char *)DV_VERSION;
    model.doc_string = (char *)description;
    model.graph = graph;
    model.n_opset_import = 1;
    model.opset_import = (Pb__Opset *[]){&opset};

    guint8 *data = g_malloc(pb__model__get_packed_size(&model));
    return g_bytes_new_take(data, pb__model__pack(&model, data));
}

GBytes *dv_onnx_encode(const DvGraph *graph, const char *name, const char *description)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GPtrArray) initializers = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char **outputs = g_new0(char *, graph->n_nodes);
    Writer writer = {graph, memory, nodes, initializers, names, outputs};

    outputs[0] = unique_name(&writer, "input", "");
    for (int i = 1; i < graph->n_nodes; i++)
        outputs[i] = write_node(&writer, &graph->nodes[i]);

    Pb__Graph message = PB__GRAPH__INIT;
    message.name = (char *)name;
    message.n_node = nodes->len;
    message.node = (Pb__Node **)nodes->pdata;
    message.n_initializer = initializers->len;
    message.initializer = (Pb__Tensor **)initializers->pdata;
    message.n_input = message.n_output = 1;
    message.input = (Pb__Value *[]){describe(&writer, 0)};
    message.output = (Pb__Value *[]){describe(&writer, graph->output)};
    return pack_model(&message, description);
}
