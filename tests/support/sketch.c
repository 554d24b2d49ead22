#include "support/sketch.h"

#include "io/model.h"
#include "io/onnx/types.h"
#include "onnx.pb-c.h"

#define MOST 1024 /* Of anything that is repeated */

#define NEW(Type, kind, ...)                                                                                 \
    ((Pb__##Type *)keep(                                                                                     \
        g_memdup2(&(Pb__##Type){PROTOBUF_C_MESSAGE_INIT(&pb__##kind##__descriptor), __VA_ARGS__},            \
                  sizeof(Pb__##Type))))

#define APPEND(message, field, value)                                                                        \
    do {                                                                                                     \
        if (!(message)->field)                                                                               \
            (message)->field = (__typeof__((message)->field))keep(g_malloc0(MOST * sizeof(gint64)));         \
        g_assert_cmpuint((message)->n_##field, <, MOST);                                                     \
        (message)->field[(message)->n_##field++] = (value);                                                  \
    } while (0)

static gpointer keep(gpointer memory)
{
    g_test_queue_free(memory);
    return memory;
}

static char **split(const char *text, const char *separator)
{
    char **words = g_strsplit(g_str_equal(text, "-") ? "" : text, separator, -1);
    g_test_queue_destroy((GDestroyNotify)g_strfreev, (gpointer)words);
    return words;
}

static gint64 to_whole(const char *text)
{
    return g_ascii_strtoll(text, NULL, 10);
}

static Pb__Value *make_value(char *name, gint64 type, const char *sizes)
{
    Pb__Shape *shape = NEW(Shape, shape, .n_dim = 0);
    for (char **size = split(sizes, ","); *size; size++)
        APPEND(shape, dim, NEW(Dimension, dimension, .has_dim_value = true, .dim_value = to_whole(*size)));
    Pb__TensorType *tensor =
        NEW(TensorType, tensor_type, .has_elem_type = true, .elem_type = (int)type, .shape = shape);
    Pb__Type *kind = NEW(Type, type, .tensor_type = tensor);
    return NEW(Value, value, .name = name, .type = kind);
}

static Pb__Tensor *make_tensor(char *const *words)
{
    const bool is_whole = g_str_equal(words[0], "ints");
    Pb__Tensor *tensor = NEW(Tensor, tensor, .name = words[1], .has_data_type = true,
                             .data_type = is_whole ? DV_ONNX_INT64 : DV_ONNX_FLOAT);
    for (char **size = split(words[2], ","); *size; size++)
        APPEND(tensor, dims, to_whole(*size));
    for (char **value = split(words[3], ","); *value; value++) {
        if (is_whole)
            APPEND(tensor, int64_data, to_whole(*value));
        else
            APPEND(tensor, float_data, (float)g_ascii_strtod(*value, NULL));
    }
    return tensor;
}

static Pb__Attribute *make_attribute(char *name, char *value)
{
    enum {
        FLOAT = 1,
        INT = 2,
        STRING = 3,
        INTS = 7
    };
    char *end = NULL;
    const double number = g_ascii_strtod(value, &end);
    const int type = *value == '[' ? INTS : *end ? STRING : strpbrk(value, ".n") ? FLOAT : INT;
    Pb__Attribute *attribute =
        NEW(Attribute, attribute, .name = name, .has_type = true, .type = type, .has_f = type == FLOAT,
            .f = (float)number, .has_i = type == INT, .i = to_whole(value), .has_s = type == STRING,
            .s = {strlen(value), (guint8 *)value});
    for (char **entry = split(value + 1, ","); type == INTS && *entry; entry++)
        APPEND(attribute, ints, to_whole(*entry));
    return attribute;
}

static Pb__Node *make_node(char *const *words)
{
    char **op = split(words[2], "/");
    Pb__Node *node = NEW(Node, node, .op_type = op[op[1] != NULL], .domain = op[1] ? op[0] : NULL);
    for (char **name = split(words[0], ","); *name; name++)
        APPEND(node, output, *name);
    for (char *const *word = words + 3; *word; word++) {
        char **halves = split(*word, "=");
        if (halves[1])
            APPEND(node, attribute, make_attribute(halves[0], halves[1]));
        else
            APPEND(node, input, *word);
    }
    return node;
}

static void add_statement(Pb__Model *model, char *const *words)
{
    if (g_str_equal(words[1], "=") && model->n_functions > 0) {
        APPEND(model->functions[model->n_functions - 1], node, make_node(words));
    } else if (g_str_equal(words[1], "=")) {
        APPEND(model->graph, node, make_node(words));
    } else if (g_str_equal(words[0], "input")) {
        APPEND(model->graph, input, make_value(words[1], DV_ONNX_FLOAT, words[2]));
    } else if (g_str_equal(words[0], "output")) {
        APPEND(model->graph, output,
               make_value(words[1], words[2] ? to_whole(words[2]) : DV_ONNX_FLOAT, "-"));
    } else if (g_str_equal(words[0], "opset")) {
        model->opset_import[0]->version = to_whole(words[1]);
    } else if (g_str_equal(words[0], "function")) {
        Pb__Function *function = NEW(Function, function, .name = words[1], .domain = (char *)"local");
        APPEND(function, input, words[2]);
        APPEND(function, output, words[3]);
        APPEND(model, functions, function);
    } else {
        APPEND(model->graph, initializer, make_tensor(words));
    }
}

const char *dv_test_write_onnx(const char *name, const char *text)
{
    Pb__Graph *graph = NEW(Graph, graph, .n_node = 0);
    Pb__Model *model = NEW(Model, model, .has_ir_version = true, .ir_version = 9, .graph = graph);
    APPEND(model, opset_import, NEW(Opset, opset, .has_version = true, .version = 17));
    for (char **statement = split(text, ";"); *statement; statement++)
        add_statement(model, split(g_strstrip(*statement), " "));
    g_autofree guint8 *data = g_malloc(pb__model__get_packed_size(model));
    return dv_test_write_bytes(name, data, pb__model__pack(model, data));
}

const DvGraph *dv_test_load_graph(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_auto(DvModelFile) file = {0};
    dv_model_file_load(&file, path, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)dv_graph_free, file.graph);
    return g_steal_pointer(&file.graph);
}

const float *dv_test_evaluate(const DvGraph *graph, int node, const float *input, float *gradient)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    const int count = dv_test_list_backends(backends);
    g_autoptr(DvNetwork) network = dv_network_new(backends[count - 1], graph, NULL);
    g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
    float *values = keep(g_new(float, dv_shape_size(graph->nodes[node].shape)));
    g_assert_true(dv_pass_forward(pass, input, 1, NULL, NULL));
    g_assert_true(dv_pass_read(pass, 0, node, values, NULL));
    if (gradient)
        g_assert_true(dv_pass_backward(pass, &(DvTerm){0, node, 0, 0, 1}, 1,
                                       (DvGradients){.inputs = gradient}, NULL, NULL));
    return values;
}
