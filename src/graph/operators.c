#include "graph/operators.h"

#include "base/limits.h"
#include "graph/formulas.h"

static bool check_count(double count, GError **error)
{
    if (count < 1 || count > DV_MAX_ELEMENTS)
        return dv_refuse(error, _("A tensor must have from 1 to %d values, and this one has %.0f."),
                         DV_MAX_ELEMENTS, count);
    return true;
}

static bool check_shape(DvShape shape, GError **error)
{
    const bool positive = shape.height > 0 && shape.width > 0 && shape.channels > 0;
    return check_count(positive ? (double)shape.height * shape.width * shape.channels : 0, error);
}

static bool slide_over(DvSlide slide, int length, bool rounds_up, int *result, GError **error)
{
    const int least = MIN(MIN(slide.size, slide.stride), slide.dilation);
    const int most =
        MAX(MAX(MAX(slide.size, slide.stride), slide.dilation), MAX(slide.pad_before, slide.pad_after));
    if (least < 1 || most > DV_MAX_WINDOW || slide.pad_before < 0 || slide.pad_after < 0)
        return dv_refuse(error,
                         _("Kernel sizes, strides and dilations must be from 1 to %d, and padding from 0."),
                         DV_MAX_WINDOW);

    const int span = (slide.size - 1) * slide.dilation + 1;
    const int padded = length + slide.pad_before + slide.pad_after;
    const int spare = padded - span + (rounds_up ? slide.stride - 1 : 0);
    if (spare < 0)
        return dv_refuse(error, _("A kernel of %d does not fit an input of %d."), span, padded);
    *result = spare / slide.stride + 1;
    /* Rounding up adds no window that starts past the input. */
    *result -= rounds_up && (*result - 1) * slide.stride >= length + slide.pad_before;
    return true;
}

static bool infer_window(DvNode *node, GError **error)
{
    const DvShape in = node->input_shape;
    const DvWindow *window = &node->window;
    return slide_over(window->y, in.height, node->rounds_up, &node->shape.height, error) &&
           slide_over(window->x, in.width, node->rounds_up, &node->shape.width, error) &&
           check_shape((DvShape){in.height + window->y.pad_before + window->y.pad_after,
                                 in.width + window->x.pad_before + window->x.pad_after, in.channels},
                       error);
}

static bool set_weight_count(DvNode *node, double per_unit, GError **error)
{
    if (!check_count(per_unit * node->units, error))
        return false;
    node->n_weights = (int)per_unit * node->units;
    node->n_bias = node->units;
    return true;
}

static bool infer_conv(DvNode *node, GError **error)
{
    node->groups = MAX(node->groups, 1);
    const int channels = node->input_shape.channels / node->groups;
    if (node->input_shape.channels % node->groups != 0 || node->units % node->groups != 0)
        return dv_refuse(error, _("%d groups do not divide both %d channels and %d units."), node->groups,
                         node->input_shape.channels, node->units);
    node->shape.channels = node->units;
    return infer_window(node, error) &&
           set_weight_count(node, (double)node->window.y.size * node->window.x.size * channels, error);
}

static bool always_touches_input(DvSlide slide, int length, int outputs)
{
    for (int start = -slide.pad_before; start < 0; start += slide.stride) {
        const int tap = (slide.dilation - 1 - start) / slide.dilation; /* The first past the padding */
        if (tap >= slide.size || start + tap * slide.dilation >= length)
            return false;
    }
    return (outputs - 1) * slide.stride - slide.pad_before < length;
}

static bool infer_pool(DvNode *node, GError **error)
{
    if (!infer_window(node, error))
        return false;
    if (!always_touches_input(node->window.y, node->input_shape.height, node->shape.height) ||
        !always_touches_input(node->window.x, node->input_shape.width, node->shape.width))
        return dv_refuse(
            error,
            _("A pooling must have less padding than its kernel, so that each window touches the input."));
    return true;
}

/* Most operators keep their input's shape. The builder has made sure that the two sides of a combination, a
 * product or a concatenation fit. */
static bool infer(DvNode *node, GError **error)
{
    const DvShape in = node->input_shape;
    const DvShape other = node->other_shape;
    if (node->op != DV_OP_RESHAPE && node->op != DV_OP_CONSTANT && node->op != DV_OP_GATHER)
        node->shape = in;
    else if (!check_shape(node->shape, error))
        return false;

    switch (node->op) {
    case DV_OP_NORMALIZE:
    case DV_OP_AFFINE:
    case DV_OP_PRELU:
        node->n_weights = node->n_bias = in.channels;
        return true;
    case DV_OP_CONSTANT:
        node->n_weights = dv_shape_size(node->shape);
        return true;
    case DV_OP_RESHAPE:
        return dv_shape_size(node->shape) == dv_shape_size(in) ||
               dv_refuse(error, _("%d values cannot be reshaped to %d."), dv_shape_size(in),
                         dv_shape_size(node->shape));
    case DV_OP_TO_PLANES:
        node->shape = dv_shape_flat(dv_shape_size(in));
        return true;
    case DV_OP_CONV:
        return infer_conv(node, error);
    case DV_OP_DENSE:
        node->shape = dv_shape_flat(node->units);
        return set_weight_count(node, dv_shape_size(in), error);
    case DV_OP_MAX_POOL:
    case DV_OP_AVERAGE_POOL:
        return infer_pool(node, error);
    case DV_OP_ADD:
        return dv_shape_equal(in, other) ||
               dv_refuse(error, _("The two sides of a sum must have the same shape."));
    case DV_OP_LRN:
        return (node->norm.size >= 1 && node->norm.size <= DV_MAX_WINDOW) ||
               dv_refuse(error, _("The size of a local response norm must be from 1 to %d."), DV_MAX_WINDOW);
    case DV_OP_COMBINE:
        node->shape = (DvShape){MAX(in.height, other.height), MAX(in.width, other.width),
                                MAX(in.channels, other.channels)};
        return true;
    case DV_OP_MATMUL:
        node->shape.channels = node->reversed ? other.width : other.channels;
        return true;
    case DV_OP_CONCAT:
        node->shape.channels += other.channels;
        return true;
    case DV_OP_GLOBAL_POOL:
    case DV_OP_REDUCE:
        node->shape =
            node->op == DV_OP_REDUCE ? (DvShape){in.height, in.width, 1} : dv_shape_flat(in.channels);
        return true;
    default:
        return true;
    }
}

static const struct {
    const char *name;
    DvRole role;
    int n_inputs;
} ops[DV_N_OPS] = {
    [DV_OP_INPUT] = {"input", DV_ROLE_PLUMBING, 0},
    [DV_OP_NORMALIZE] = {"normalize", DV_ROLE_PLUMBING, 1},
    [DV_OP_RESHAPE] = {"reshape", DV_ROLE_PLUMBING, 1},
    [DV_OP_TO_PLANES] = {"to_planes", DV_ROLE_PLUMBING, 1},
    [DV_OP_CONV] = {"conv", DV_ROLE_LAYER, 1},
    [DV_OP_DENSE] = {"dense", DV_ROLE_LAYER, 1},
    [DV_OP_MAX_POOL] = {"max_pool", DV_ROLE_POOL, 1},
    [DV_OP_AVERAGE_POOL] = {"average_pool", DV_ROLE_POOL, 1},
    [DV_OP_RELU] = {"relu", DV_ROLE_ACTIVATION, 1},
    [DV_OP_TANH] = {"tanh", DV_ROLE_ACTIVATION, 1},
    [DV_OP_SIGMOID] = {"sigmoid", DV_ROLE_ACTIVATION, 1},
    [DV_OP_ADD] = {"add", DV_ROLE_LAYER, 2},
    [DV_OP_SOFTMAX] = {"softmax", DV_ROLE_SOFTMAX, 1},
    [DV_OP_LOG_SOFTMAX] = {"log_softmax", DV_ROLE_SOFTMAX, 1},
    [DV_OP_LAYER_NORM] = {"layer_norm", DV_ROLE_PLUMBING, 1},
    [DV_OP_LRN] = {"lrn", DV_ROLE_PLUMBING, 1},
    [DV_OP_CONSTANT] = {"constant", DV_ROLE_PLUMBING, 0},
    [DV_OP_AFFINE] = {"affine", DV_ROLE_PLUMBING, 1},
    [DV_OP_PRELU] = {"prelu", DV_ROLE_ACTIVATION, 1},
    [DV_OP_CURVE] = {"curve", DV_ROLE_ACTIVATION, 1},
    [DV_OP_COMBINE] = {"combine", DV_ROLE_PLUMBING, 2},
    [DV_OP_GATHER] = {"gather", DV_ROLE_PLUMBING, 1},
    [DV_OP_CONCAT] = {"concat", DV_ROLE_PLUMBING, 2},
    [DV_OP_GLOBAL_POOL] = {"global_pool", DV_ROLE_POOL, 1},
    [DV_OP_REDUCE] = {"reduce", DV_ROLE_PLUMBING, 1},
    [DV_OP_MATMUL] = {"matmul", DV_ROLE_PLUMBING, 2},
    [DV_OP_DROPOUT] = {"dropout", DV_ROLE_PLUMBING, 1},
};

#define NAME(function, name, value, slope) [DV_FUNCTION_##function] = #name,
static const char *const function_names[DV_N_FUNCTIONS] = {DV_CURVES(NAME)};

const char *dv_op_get_name(DvOp op)
{
    return ops[op].name;
}

bool dv_node_infer(DvNode *node, GError **error)
{
    return infer(node, error) && check_shape(node->shape, error);
}

double dv_node_count_multiplications(const DvNode *node)
{
    return node->op == DV_OP_MATMUL ? (double)dv_shape_size(node->shape) * node->input_shape.channels
                                    : (double)node->n_weights * dv_shape_positions(node->shape);
}

double dv_node_count_work(const DvNode *node)
{
    const double taps =
        dv_op_has_window(node->op) ? node->window.y.size * node->window.x.size : MAX(node->norm.size, 1);
    const double slow = 40.0 * dv_shape_size(node->shape); /* What is not vectorised */
    return dv_op_is_trainable(node->op) || node->op == DV_OP_MATMUL
               ? slow + dv_node_count_multiplications(node)
               : slow * taps;
}

void dv_node_copy_weights(DvNode *to, const DvNode *from)
{
    if (from->n_weights > 0)
        memcpy(to->weights, from->weights, sizeof(float) * from->n_weights);
    if (from->n_bias > 0)
        memcpy(to->bias, from->bias, sizeof(float) * from->n_bias);
}

void dv_node_clear(DvNode *node)
{
    g_free(node->name);
    g_free(node->weights);
    g_free(node->bias);
    g_free(node->indices);
}

const char *dv_node_get_kind(const DvNode *node)
{
    return node->op == DV_OP_CURVE ? function_names[node->curve.function] : ops[node->op].name;
}

DvRole dv_node_get_role(const DvNode *node)
{
    return node->op == DV_OP_CURVE && node->curve.function >= DV_FUNCTION_ERF ? DV_ROLE_PLUMBING
                                                                              : ops[node->op].role;
}

int dv_op_count_inputs(DvOp op)
{
    return ops[op].n_inputs;
}

bool dv_op_is_trainable(DvOp op)
{
    return op == DV_OP_CONV || op == DV_OP_DENSE;
}

bool dv_op_has_window(DvOp op)
{
    return op == DV_OP_CONV || op == DV_OP_MAX_POOL || op == DV_OP_AVERAGE_POOL;
}

DvWindow dv_window_square(int size, int stride, int pad)
{
    const DvSlide slide = {
        .size = size, .stride = stride, .dilation = 1, .pad_before = pad, .pad_after = pad};
    return (DvWindow){.y = slide, .x = slide};
}

void dv_slide_pad_same(DvSlide *slide, int length, bool extra_first)
{
    if (slide->stride < 1 || MAX(MAX(ABS(slide->size), slide->stride), ABS(slide->dilation)) > DV_MAX_WINDOW)
        return; /* The node will be refused */
    const int outputs = (length + slide->stride - 1) / slide->stride;
    const int total =
        MAX(0, (outputs - 1) * slide->stride + (slide->size - 1) * slide->dilation + 1 - length);
    slide->pad_before = (total + extra_first) / 2;
    slide->pad_after = total - slide->pad_before;
}
