/* Translates ONNX operators into graph nodes: one function and one row of the table for each. */
#include "base/limits.h"
#include "io/onnx-import.h"

/* One node on its way in. `value` starts as its first input, and ends as its output. */
typedef struct {
    DvOnnxImport *import;
    const Pb__Node *node;
    DvOp op;
    DvOnnxValue value;
    GError **error;
} Step;

static bool refuse_form(const Step *step, const char *what)
{
    return dv_refuse(step->error,
                     _("Diverge cannot run this operator with such a “%s”. Export the model without it."),
                     what);
}

/* ---- Attributes and inputs ---- */

static const Pb__Attribute *find_attribute(const Pb__Node *node, const char *name)
{
    for (gsize i = 0; i < node->n_attribute; i++)
        if (g_strcmp0(node->attribute[i]->name, name) == 0)
            return node->attribute[i];
    return NULL;
}

static gint64 get_int(const Step *step, const char *name, gint64 fallback)
{
    const Pb__Attribute *attribute = find_attribute(step->node, name);
    return attribute ? attribute->i : fallback;
}

static float get_float(const Step *step, const char *name, float fallback)
{
    const Pb__Attribute *attribute = find_attribute(step->node, name);
    return attribute ? attribute->f : fallback;
}

static bool has_string(const Step *step, const char *name, const char *text)
{
    const Pb__Attribute *attribute = find_attribute(step->node, name);
    return attribute && attribute->s.len == strlen(text) &&
           memcmp(attribute->s.data, text, strlen(text)) == 0;
}

/* Leaves `values` alone if the attribute is not given. */
static bool get_ints(const Step *step, const char *name, gsize count, int least, int *values)
{
    const Pb__Attribute *attribute = find_attribute(step->node, name);
    for (gsize i = 0; attribute && i < count; i++) {
        if (attribute->n_ints != count || attribute->ints[i] < least || attribute->ints[i] > DV_MAX_WINDOW)
            return refuse_form(step, name);
        values[i] = (int)attribute->ints[i];
    }
    return true;
}

static const char *input_name(const Step *step, gsize index)
{
    return index < step->node->n_input ? step->node->input[index] : "";
}

static bool get_value(const Step *step, gsize index, DvOnnxValue *value)
{
    const DvOnnxValue *found = g_hash_table_lookup(step->import->values, input_name(step, index));
    if (!found)
        return dv_refuse(step->error,
                         _("No earlier node computes “%s” from the model's input. Export the model again, "
                           "with constants folded."),
                         input_name(step, index));
    *value = *found;
    return true;
}

static const Pb__Tensor *find_constant(const Step *step, gsize index)
{
    return g_hash_table_lookup(step->import->constants, input_name(step, index));
}

static const Pb__Tensor *get_constant(const Step *step, gsize index)
{
    const Pb__Tensor *tensor = find_constant(step, index);
    if (!tensor)
        dv_set_input_error(step->error,
                           _("The input “%s” must be a constant. Export the model with constants folded."),
                           input_name(step, index));
    return tensor;
}

static DvNode *current_node(const Step *step)
{
    return &step->import->graph->nodes[step->value.node];
}

static bool need_layout(const Step *step, DvLayout layout)
{
    if (step->value.layout == layout)
        return true;
    return dv_refuse(step->error, layout == DV_LAYOUT_FLAT
                                      ? _("The input must be flattened first.")
                                      : _("The input must be a feature map in NCHW order."));
}

static bool add_node(Step *step, DvNode spec)
{
    spec.inputs[0] = step->value.node;
    step->value.node =
        dv_graph_add(step->import->graph, dv_onnx_get_node_name(step->node), &spec, step->error);
    return step->value.node >= 0;
}

/* ---- Layers ---- */

static bool get_window(const Step *step, int kernel[2], DvWindow *window)
{
    int strides[2] = {1, 1};
    int dilations[2] = {1, 1};
    int pads[4] = {0};
    if (!need_layout(step, DV_LAYOUT_NCHW) || !get_ints(step, "kernel_shape", 2, 1, kernel) ||
        !get_ints(step, "strides", 2, 1, strides) || !get_ints(step, "dilations", 2, 1, dilations) ||
        !get_ints(step, "pads", 4, 0, pads))
        return false;

    window->y = (DvSlide){kernel[0], strides[0], dilations[0], pads[0], pads[2]};
    window->x = (DvSlide){kernel[1], strides[1], dilations[1], pads[1], pads[3]};
    const bool lower = has_string(step, "auto_pad", "SAME_LOWER");
    if (lower || has_string(step, "auto_pad", "SAME_UPPER")) {
        dv_slide_pad_same(&window->y, current_node(step)->shape.height, lower);
        dv_slide_pad_same(&window->x, current_node(step)->shape.width, lower);
    }
    return true;
}

/* Adds a constant of one value, or one per unit, to the bias of the current node. */
static bool add_bias(const Step *step, gsize index, float factor)
{
    const Pb__Tensor *tensor = get_constant(step, index);
    int count = 0;
    g_autofree float *bias = tensor ? dv_onnx_dup_floats(tensor, &count, step->error) : NULL;
    if (!bias)
        return false;

    const DvNode *node = current_node(step);
    if (count != 1 && count != node->units)
        return dv_refuse(step->error, _("The bias has %d values for %d units. Export the model again."),
                         count, node->units);
    for (int unit = 0; unit < node->units; unit++)
        node->bias[unit] += factor * bias[count == 1 ? 0 : unit];
    return true;
}

static bool refuse_weights(const Step *step)
{
    return dv_refuse(step->error, _("The weights “%s” do not fit the layer's input. Export the model again."),
                     input_name(step, 1));
}

static bool import_conv(Step *step)
{
    const Pb__Tensor *tensor = get_constant(step, 1);
    int count = 0;
    g_autofree float *weights = tensor ? dv_onnx_dup_floats(tensor, &count, step->error) : NULL;
    if (!weights)
        return false;
    if (get_int(step, "group", 1) != 1)
        return refuse_form(step, "group");
    if (tensor->n_dims != 4 || MAX(tensor->dims[2], tensor->dims[3]) > DV_MAX_WINDOW)
        return refuse_weights(step);

    DvNode spec = {.op = DV_OP_CONV, .units = (int)tensor->dims[0]};
    int kernel[2] = {(int)tensor->dims[2], (int)tensor->dims[3]};
    const int channels = current_node(step)->shape.channels;
    if (!get_window(step, kernel, &spec.window))
        return false;
    if (tensor->dims[1] != channels || tensor->dims[2] != kernel[0] || tensor->dims[3] != kernel[1])
        return refuse_weights(step);
    if (!add_node(step, spec))
        return false;

    const int taps = kernel[0] * kernel[1];
    float *to = current_node(step)->weights;
    for (int i = 0; i < count; i++)
        to[dv_onnx_conv_index(i, taps, channels)] = weights[i];
    return !*input_name(step, 2) || add_bias(step, 2, 1);
}

/* Gemm, and MatMul, which is Gemm with every attribute at its default. */
static bool import_dense(Step *step)
{
    const Pb__Tensor *tensor = get_constant(step, 1);
    int count = 0;
    g_autofree float *weights = tensor ? dv_onnx_dup_floats(tensor, &count, step->error) : NULL;
    if (!weights || !need_layout(step, DV_LAYOUT_FLAT))
        return false;
    if (get_int(step, "transA", 0) != 0)
        return refuse_form(step, "transA");

    const bool by_unit = get_int(step, "transB", 0) != 0;
    const int size = dv_shape_size(current_node(step)->shape);
    if (tensor->n_dims != 2 || tensor->dims[by_unit ? 1 : 0] != size)
        return refuse_weights(step);
    const int units = count / size;
    if (!add_node(step, (DvNode){.op = DV_OP_DENSE, .units = units}))
        return false;

    const float alpha = get_float(step, "alpha", 1);
    float *to = current_node(step)->weights;
    for (int unit = 0; unit < units; unit++)
        for (int i = 0; i < size; i++)
            to[unit * size + i] = alpha * weights[by_unit ? unit * size + i : i * units + unit];
    return !*input_name(step, 2) || add_bias(step, 2, get_float(step, "beta", 1));
}

static bool import_pool(Step *step)
{
    DvNode spec = {.op = step->op, .window.count_padding = get_int(step, "count_include_pad", 0) != 0};
    int kernel[2] = {0};
    if (get_int(step, "ceil_mode", 0) != 0)
        return refuse_form(step, "ceil_mode");
    return get_window(step, kernel, &spec.window) && add_node(step, spec);
}

static bool import_activation(Step *step)
{
    return add_node(step, (DvNode){.op = step->op});
}

static bool import_softmax(Step *step)
{
    const gint64 axis = get_int(step, "axis", 1);
    if (axis != 1 && axis != -1)
        return refuse_form(step, "axis");
    return need_layout(step, DV_LAYOUT_FLAT) && add_node(step, (DvNode){.op = DV_OP_SOFTMAX});
}

/* Whether broadcasting, which aligns the last axes, lays a constant along the channels. */
static bool lies_along_channels(const Pb__Tensor *tensor, DvLayout layout)
{
    const gsize from_end = layout == DV_LAYOUT_NCHW ? 3 : 1;
    for (gsize i = 0; i < tensor->n_dims; i++)
        if (tensor->dims[i] != 1 && tensor->n_dims - i != from_end)
            return false;
    return tensor->n_dims <= (layout == DV_LAYOUT_FLAT ? 2U : 4U);
}

/* Two branches meet, or a bias that the exporter wrote apart joins its layer. */
static bool import_add(Step *step)
{
    const gsize other = find_constant(step, 0) ? 0 : 1;
    if (!get_value(step, 1 - other, &step->value))
        return false;

    const Pb__Tensor *constant = find_constant(step, other);
    if (constant) {
        if (!dv_op_is_trainable(current_node(step)->op) ||
            !lies_along_channels(constant, step->value.layout) ||
            g_hash_table_contains(step->import->forks, GINT_TO_POINTER(step->value.node)))
            return dv_refuse(step->error,
                             _("A constant can only be added as the bias of the layer before it."));
        return add_bias(step, other, 1);
    }

    DvOnnxValue second;
    if (!get_value(step, 1, &second))
        return false;
    if (second.layout != step->value.layout)
        return dv_refuse(step->error, _("The two sides of a sum must have the same shape."));
    return add_node(step, (DvNode){.op = DV_OP_ADD, .inputs[1] = second.node});
}

/* ---- Changes of shape ---- */

/* Gives the values, in the order that the file sees them, a new shape. */
static bool reshape_to(Step *step, DvShape shape, DvLayout layout)
{
    const DvShape from = current_node(step)->shape;
    const bool interleaved =
        step->value.layout == DV_LAYOUT_NCHW && from.channels > 1 && dv_shape_positions(from) > 1;
    if (interleaved && !add_node(step, (DvNode){.op = DV_OP_TO_PLANES}))
        return false;
    step->value.layout = layout;
    return dv_shape_equal(current_node(step)->shape, shape) ||
           add_node(step, (DvNode){.op = DV_OP_RESHAPE, .shape = shape});
}

static bool import_flatten(Step *step)
{
    if (get_int(step, "axis", 1) != 1)
        return refuse_form(step, "axis");
    return reshape_to(step, dv_shape_flat(dv_shape_size(current_node(step)->shape)), DV_LAYOUT_FLAT);
}

static bool import_reshape(Step *step)
{
    const Pb__Tensor *tensor = get_constant(step, 1);
    int rank = 0;
    g_autofree gint64 *dims = tensor ? dv_onnx_dup_ints(tensor, &rank, step->error) : NULL;
    if (!dims)
        return false;

    const int size = dv_shape_size(current_node(step)->shape);
    const bool keeps_batch = dims[0] == -1 || dims[0] == 0 || dims[0] == 1 || dims[0] == step->import->batch;
    if (keeps_batch && rank == 2 && (dims[1] == -1 || dims[1] == size))
        return reshape_to(step, dv_shape_flat(size), DV_LAYOUT_FLAT);
    if (!keeps_batch || rank != 4 || MIN(MIN(dims[1], dims[2]), dims[3]) < 1 ||
        MAX(MAX(dims[1], dims[2]), dims[3]) > size)
        return refuse_form(step, "shape");

    /* With one channel, or one position, NCHW needs no reordering. */
    if (dims[1] == 1 || dims[2] * dims[3] == 1)
        return reshape_to(step, (DvShape){(int)dims[2], (int)dims[3], (int)dims[1]}, DV_LAYOUT_NCHW);
    return reshape_to(step, (DvShape){(int)dims[1], (int)dims[2], (int)dims[3]}, DV_LAYOUT_NHWC);
}

/* Between NCHW and NHWC only the file's view changes. */
static bool import_transpose(Step *step)
{
    static const int to_nhwc[4] = {0, 2, 3, 1};
    static const int to_nchw[4] = {0, 3, 1, 2};
    const bool from_nchw = step->value.layout == DV_LAYOUT_NCHW;
    int perm[4] = {0};
    if (!get_ints(step, "perm", 4, 0, perm))
        return false;
    if (step->value.layout == DV_LAYOUT_FLAT || memcmp(perm, from_nchw ? to_nhwc : to_nchw, sizeof perm) != 0)
        return refuse_form(step, "perm");
    step->value.layout = from_nchw ? DV_LAYOUT_NHWC : DV_LAYOUT_NCHW;
    return true;
}

static bool import_nothing(Step *step)
{
    return true;
}

/* ---- The table ---- */

typedef struct {
    const char *name;
    bool (*import)(Step *step);
    DvOp op; /* For functions that serve several rows */
} Row;

static const Row rows[] = {
    {"Add", import_add, DV_OP_ADD},
    {"AveragePool", import_pool, DV_OP_AVERAGE_POOL},
    {"Constant", import_nothing, DV_OP_INPUT},
    {"Conv", import_conv, DV_OP_CONV},
    {"Dropout", import_nothing, DV_OP_INPUT},
    {"Flatten", import_flatten, DV_OP_RESHAPE},
    {"Gemm", import_dense, DV_OP_DENSE},
    {"Identity", import_nothing, DV_OP_INPUT},
    {"MatMul", import_dense, DV_OP_DENSE},
    {"MaxPool", import_pool, DV_OP_MAX_POOL},
    {"Relu", import_activation, DV_OP_RELU},
    {"Reshape", import_reshape, DV_OP_RESHAPE},
    {"Sigmoid", import_activation, DV_OP_SIGMOID},
    {"Softmax", import_softmax, DV_OP_SOFTMAX},
    {"Tanh", import_activation, DV_OP_TANH},
    {"Transpose", import_transpose, DV_OP_RESHAPE},
};

static const Row *find_row(const Pb__Node *node)
{
    const bool standard = !node->domain || !*node->domain || g_str_equal(node->domain, "ai.onnx");
    for (gsize i = 0; standard && i < G_N_ELEMENTS(rows); i++)
        if (g_strcmp0(node->op_type, rows[i].name) == 0)
            return &rows[i];
    return NULL;
}

bool dv_onnx_is_supported(const Pb__Node *node)
{
    return find_row(node) != NULL;
}

/* The constant that a node gives without reading the model's input, or NULL. */
static const Pb__Tensor *fold(const Step *step)
{
    const Pb__Attribute *value = find_attribute(step->node, "value");
    if (g_str_equal(step->node->op_type, "Constant"))
        return value ? value->t : NULL;
    return g_str_equal(step->node->op_type, "Identity") ? find_constant(step, 0) : NULL;
}

bool dv_onnx_import_node(DvOnnxImport *import, const Pb__Node *node, GError **error)
{
    const Row *row = find_row(node);
    Step step = {.import = import, .node = node, .op = row->op, .error = error};
    if (node->n_output == 0 || g_hash_table_contains(import->values, node->output[0]))
        return dv_refuse(error, _("A node needs an output with a name of its own. Export the model again."));

    const Pb__Tensor *constant = fold(&step);
    if (constant) {
        g_hash_table_insert(import->constants, node->output[0], (Pb__Tensor *)constant);
        return true;
    }
    if (g_str_equal(node->op_type, "Constant"))
        return refuse_form(&step, "value");
    if ((row->op != DV_OP_ADD && !get_value(&step, 0, &step.value)) || !row->import(&step))
        return false;
    dv_onnx_define(import, node->output[0], step.value);
    return true;
}
