/* Builds the messages of an ONNX file. */
#include "base/numbers.h"
#include "config.h"
#include "io/onnx/writer.h"

enum {
    ATTRIBUTE_FLOAT = 1,
    ATTRIBUTE_INT = 2,
    ATTRIBUTE_INTS = 7,
    MAX_ATTRIBUTES = 6,
};

/* The first member of every message. */
#define MESSAGE(kind) PROTOBUF_C_MESSAGE_INIT(&pb__##kind##__descriptor)

#define KEEP(writer, value) ((__typeof__(value) *)keep(writer, g_memdup2(&(value), sizeof(value))))

static char *keep(DvWriter *writer, char *memory)
{
    g_ptr_array_add(writer->memory, memory);
    return memory;
}

static char *unique_name(DvWriter *writer, const char *name, const char *suffix)
{
    char *unique = keep(writer, g_strconcat(name, suffix, NULL));
    for (int n = 2; !*unique || !g_hash_table_add(writer->names, unique); n++)
        unique = keep(writer, g_strdup_printf("%s%s_%d", name, suffix, n));
    return unique;
}

Pb__Node *dv_writer_add_node(DvWriter *writer, const char *op, const char *suffix, char *input)
{
    char *name = unique_name(writer, writer->name, suffix);
    char *inputs[3] = {input};
    Pb__Attribute *attributes[MAX_ATTRIBUTES] = {NULL};
    Pb__Node node = {MESSAGE(node), .op_type = (char *)op, .name = name, .n_input = input != NULL,
                     .n_output = 1};
    node.input = *KEEP(writer, inputs);
    node.output = KEEP(writer, name);
    node.attribute = *KEEP(writer, attributes);

    Pb__Node *kept = KEEP(writer, node);
    g_ptr_array_add(writer->nodes, kept);
    return kept;
}

static Pb__Attribute *add_attribute(DvWriter *writer, Pb__Node *node, const char *name, int type)
{
    Pb__Attribute attribute = {MESSAGE(attribute), .name = (char *)name, .has_type = true, .type = type};
    g_assert(node->n_attribute < MAX_ATTRIBUTES);
    return node->attribute[node->n_attribute++] = KEEP(writer, attribute);
}

void dv_writer_set_int(DvWriter *writer, Pb__Node *node, const char *name, int value)
{
    Pb__Attribute *attribute = add_attribute(writer, node, name, ATTRIBUTE_INT);
    attribute->has_i = true;
    attribute->i = value;
}

static int64_t *widen(DvWriter *writer, int count, const int *values)
{
    int64_t *wide = g_new(int64_t, count);
    for (int i = 0; i < count; i++)
        wide[i] = values[i];
    return (int64_t *)keep(writer, (char *)wide);
}

void dv_writer_set_ints(DvWriter *writer, Pb__Node *node, const char *name, DvDims list)
{
    Pb__Attribute *attribute = add_attribute(writer, node, name, ATTRIBUTE_INTS);
    attribute->n_ints = list.rank;
    attribute->ints = widen(writer, list.rank, list.sizes);
}

void dv_writer_set_float(DvWriter *writer, Pb__Node *node, const char *name, float value)
{
    Pb__Attribute *attribute = add_attribute(writer, node, name, ATTRIBUTE_FLOAT);
    attribute->has_f = true;
    attribute->f = value;
}

static gsize count_values(DvDims dims)
{
    gsize count = 1;
    for (int axis = 0; axis < dims.rank; axis++)
        count *= dims.sizes[axis];
    return count;
}

/* `data` must last as long as the writer. */
static void add_constant(DvWriter *writer, Pb__Node *node, const char *suffix, DvDims dims, DvOnnxType type,
                         guint8 *data)
{
    const gsize width = type == DV_ONNX_FLOAT16 ? 2 : type == DV_ONNX_FLOAT ? 4 : 8;
    Pb__Tensor tensor = {MESSAGE(tensor), .has_data_type = true, .data_type = type, .has_raw_data = true};
    tensor.name = node->input[node->n_input++] = unique_name(writer, node->name, suffix);
    tensor.n_dims = dims.rank;
    tensor.dims = widen(writer, dims.rank, dims.sizes);
    tensor.raw_data.len = count_values(dims) * width;
    tensor.raw_data.data = data;
    g_ptr_array_add(writer->initializers, KEEP(writer, tensor));
}

void dv_writer_add_floats(DvWriter *writer, Pb__Node *node, const char *suffix, DvDims dims,
                          const float *values)
{
    char *copy = keep(writer, g_memdup2(values, sizeof(float) * count_values(dims)));
    add_constant(writer, node, suffix, dims, DV_ONNX_FLOAT, (guint8 *)copy);
}

void dv_writer_add_weights(DvWriter *writer, Pb__Node *node, DvDims dims, const float *values)
{
    if (!writer->halves) {
        dv_writer_add_floats(writer, node, ".weight", dims, values);
        return;
    }
    const gsize count = count_values(dims);
    guint16 *halves = g_new(guint16, count);
    for (gsize i = 0; i < count; i++)
        halves[i] = dv_number_to_half(values[i]);

    /* The arithmetic stays in float32. The cast goes before the node that reads it. */
    Pb__Node *cast = dv_writer_add_node(writer, "Cast", ".weight", NULL);
    g_ptr_array_insert(writer->nodes, 0, g_ptr_array_steal_index(writer->nodes, writer->nodes->len - 1));
    dv_writer_set_int(writer, cast, "to", DV_ONNX_FLOAT);
    add_constant(writer, cast, ".float16", dims, DV_ONNX_FLOAT16, (guint8 *)keep(writer, (char *)halves));
    node->input[node->n_input++] = cast->name;
}

void dv_writer_add_ints(DvWriter *writer, Pb__Node *node, int count, const int *values)
{
    add_constant(writer, node, ".list", DV_DIMS(count), DV_ONNX_INT64,
                 (guint8 *)widen(writer, count, values));
}

static Pb__Value *describe(DvWriter *writer, char *name, DvShape of)
{
    const int sizes[] = {0, of.channels, of.height, of.width};
    Pb__Dimension *dims[4] = {NULL};
    for (int i = 0; i < 4; i++) {
        Pb__Dimension dim = {MESSAGE(dimension), .has_dim_value = i > 0, .dim_value = sizes[i]};
        dim.dim_param = i == 0 ? (char *)"N" : NULL;
        dims[i] = KEEP(writer, dim);
    }

    Pb__Shape shape = {MESSAGE(shape), .n_dim = dv_shape_positions(of) > 1 ? 4 : 2,
                       .dim = *KEEP(writer, dims)};
    Pb__TensorType tensor = {MESSAGE(tensor_type), .has_elem_type = true, .elem_type = DV_ONNX_FLOAT,
                             .shape = KEEP(writer, shape)};
    Pb__Type type = {MESSAGE(type), .tensor_type = KEEP(writer, tensor)};
    Pb__Value value = {MESSAGE(value), .type = KEEP(writer, type)};
    value.name = name;
    return KEEP(writer, value);
}

static GBytes *pack_model(Pb__Graph *graph, int version, const char *description)
{
    Pb__Opset opset = {MESSAGE(opset), .domain = (char *)"", .has_version = true, .version = version};
    Pb__Model model = {MESSAGE(model), .has_ir_version = true, .ir_version = version < 19 ? 8 : 9,
                       .graph = graph};
    model.producer_name = (char *)"Diverge";
    model.producer_version = (char *)DV_VERSION;
    model.doc_string = (char *)description;
    model.n_opset_import = 1;
    model.opset_import = (Pb__Opset *[]){&opset};

    guint8 *data = g_malloc(pb__model__get_packed_size(&model));
    return g_bytes_new_take(data, pb__model__pack(&model, data));
}

GBytes *dv_onnx_encode(const DvGraph *graph, const char *name, const char *description, bool halves)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_autoptr(GPtrArray) initializers = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char **outputs = g_new0(char *, graph->n_nodes);
    DvWriter writer = {graph, dv_writer_choose_opset(graph), memory, nodes, initializers, names, outputs, "",
                       halves};

    outputs[0] = unique_name(&writer, "input", "");
    for (int i = 1; i <= graph->output; i++) {
        writer.name = graph->nodes[i].name;
        outputs[i] = dv_writer_write_node(&writer, &graph->nodes[i]);
    }

    Pb__Graph message = {MESSAGE(graph), .name = (char *)name, .n_input = 1, .n_output = 1};
    message.n_node = nodes->len;
    message.node = (Pb__Node **)nodes->pdata;
    message.n_initializer = initializers->len;
    message.initializer = (Pb__Tensor **)initializers->pdata;
    message.input = (Pb__Value *[]){describe(&writer, outputs[0], graph->nodes[0].shape)};
    message.output =
        (Pb__Value *[]){describe(&writer, outputs[graph->output], graph->nodes[graph->output].shape)};
    return pack_model(&message, writer.opset, description);
}
