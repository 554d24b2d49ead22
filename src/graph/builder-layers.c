/* The operations that compute from one value, and perhaps from weights. */
#include <math.h>

#include "graph/builder-private.h"
#include "graph/formulas.h"

const DvValue *dv_build_settle(DvBuilder *b, const DvValue *x)
{
    if (!x || (!x->index && !dv_value_is_constant(x)))
        return x;
    const DvDims order = dv_order_with_last(x, 0);
    return dv_build_view(b, dv_build_lay(b, x, order, dv_dims_get_shape(x->dims, order)), x, x->dims, order);
}

const DvValue *dv_build_with_last(DvBuilder *b, const DvValue *x, int axis)
{
    if (!x)
        return NULL;
    const DvDims order = dv_order_with_last(x, 1U << axis);
    return dv_build_view(b, dv_build_lay(b, x, order, dv_dims_get_shape(x->dims, order)), x, x->dims, order);
}

const DvValue *dv_build_apply(DvBuilder *b, const DvValue *x, DvNode spec)
{
    x = dv_build_settle(b, x);
    return x ? dv_build_view(b, dv_build_node(b, spec, x->node), x, x->dims, x->order) : NULL;
}

const DvValue *dv_build_activation(DvBuilder *b, const DvValue *x, DvOp op)
{
    if (!x || !dv_value_is_constant(x))
        return dv_build_apply(b, x, (DvNode){.op = op});
    DvValue *y =
        dv_build_check_numbers(b, x, DV_ONLY_FINITE) ? dv_build_constant(b, x->dims, x->integer, NULL) : NULL;
    for (int i = 0; y && i < y->size; i++) {
        const double value = dv_value_get(x, i);
        dv_value_set(y, i,
                     op == DV_OP_RELU   ? MAX(value, 0)
                     : op == DV_OP_TANH ? tanh(value)
                                        : dv_sigmoid((float)value));
    }
    return y;
}

const DvValue *dv_build_curve(DvBuilder *b, const DvValue *x, DvCurve curve)
{
    if (!x || !dv_value_is_constant(x))
        return dv_build_apply(b, x, (DvNode){.op = DV_OP_CURVE, .curve = curve});
    DvValue *y = dv_build_constant(b, x->dims, x->integer, NULL);
    for (int i = 0; y && i < y->size; i++)
        dv_value_set(y, i, dv_formula_value(&curve, (float)dv_value_get(x, i)));
    if (y)
        y->name = x->name;
    return y;
}

/* ---- Along axes ---- */

static int count_along(const DvValue *x, unsigned axes)
{
    int count = 1;
    for (int axis = 0; axis < x->dims.rank; axis++)
        count *= axes >> axis & 1 ? x->dims.sizes[axis] : 1;
    return count;
}

/* A node whose channels are the values along `axes`. */
static int lay_along(DvBuilder *b, const DvValue *x, unsigned axes, DvDims order)
{
    const DvShape shape = dv_dims_get_shape(x->dims, order);
    const int count = count_along(x, axes);
    return dv_build_lay(b, x, order,
                        shape.channels == count ? shape : (DvShape){1, x->size / MAX(count, 1), count});
}

const DvValue *dv_build_along(DvBuilder *b, const DvValue *x, unsigned axes, DvNode spec)
{
    if (!x)
        return NULL;
    const DvDims order = dv_order_with_last(x, axes);
    return dv_build_view(b, dv_build_node(b, spec, lay_along(b, x, axes, order)), x, x->dims, order);
}

/* A cosine classifier divides its weights by their norms, which must stay constants. */
static const DvValue *reduce_constant(DvBuilder *b, const DvValue *x, DvCombine how, DvDims kept)
{
    DvValue *y = dv_build_constant(b, kept, x->integer, NULL);
    g_autofree int *places = y ? dv_build_locate(b, y, x->dims, dv_order_row_major(x->dims.rank)) : NULL;
    if (!places)
        return NULL;
    const bool is_mean = how == DV_COMBINE_MEAN;
    g_autofree double *totals = g_new0(double, y->size);
    g_autofree int *counts = g_new0(int, y->size);
    for (int i = 0; i < x->size; i++) {
        const double value = dv_value_get(x, i);
        double *total = &totals[places[i]];
        *total = counts[places[i]]++ == 0 ? value
                                          : dv_formula_combine(is_mean ? DV_COMBINE_ADD : how, *total, value);
    }
    for (int i = 0; i < y->size; i++) {
        const double value = is_mean ? totals[i] / counts[i] : totals[i];
        dv_value_set(y, i, x->integer ? trunc(value) : value);
    }
    y->name = x->name;
    return y;
}

const DvValue *dv_build_reduce(DvBuilder *b, const DvValue *x, DvCombine how, unsigned axes, bool keep_axes)
{
    if (!x)
        return NULL;
    DvDims kept = x->dims;
    DvDims dropped = {0};
    for (int axis = 0; axis < kept.rank; axis++) {
        if (axes >> axis & 1)
            kept.sizes[axis] = 1;
        else
            dropped.sizes[dropped.rank++] = kept.sizes[axis];
    }

    if (dv_value_is_constant(x) && x->size > 0) {
        const DvValue *y =
            dv_build_check_numbers(b, x, DV_ONLY_FINITE) ? reduce_constant(b, x, how, kept) : NULL;
        return keep_axes ? y : dv_build_reshape(b, y, dropped);
    }
    x = dv_build_settle(b, x);
    if (!x)
        return NULL;

    /* If only the node's channels remain, it is a global pooling. */
    const DvShape now = b->graph->nodes[x->node].shape;
    const bool pools = count_along(x, ~axes) == now.channels &&
                       dv_orders_walk_alike(x->dims, x->order, dv_order_with_last(x, ~axes));
    const DvDims order = dv_order_with_last(x, pools ? 0 : axes);
    const int input = pools ? x->node : lay_along(b, x, axes, order);
    const DvShape from = input < 0 ? now : b->graph->nodes[input].shape;
    const DvNode spec = {.op = pools ? DV_OP_GLOBAL_POOL : DV_OP_REDUCE, .combine = how};
    const int node =
        (pools ? dv_shape_positions(from) : from.channels) == 1 ? input : dv_build_node(b, spec, input);
    const DvValue *y = dv_build_view(b, node, x, kept, order);
    return keep_axes ? y : dv_build_reshape(b, y, dropped);
}

const DvValue *dv_build_align(DvBuilder *b, const DvValue *vector, const DvValue *x, int axis)
{
    axis = vector && x ? dv_build_axis(b, axis, x->dims.rank) : -1;
    if (axis < 0)
        return NULL;
    if (vector->size != 1 && vector->size != x->dims.sizes[axis])
        return dv_build_fail(b, _("An axis of %d does not fit one of %d."), vector->size,
                             x->dims.sizes[axis]);
    return dv_build_reshape(b, vector, (DvDims){x->dims.rank - axis, {vector->size, 1, 1, 1, 1, 1, 1, 1}});
}

const DvValue *dv_build_batch_norm(DvBuilder *b, const DvValue *x, int axis, const DvValue *const parts[4],
                                   double epsilon)
{
    for (int i = 0; i < 4; i++)
        if (!parts[i] || !dv_build_check_numbers(b, parts[i], DV_ONLY_FINITE))
            return NULL;
    const DvValue *variance = dv_build_combine(b, parts[3], DV_COMBINE_ADD, dv_build_scalar(b, epsilon));
    const DvValue *factor = dv_build_combine(b, parts[0], DV_COMBINE_DIVIDE,
                                             dv_build_curve(b, variance, DV_CURVE(POWER, .a = 0.5F)));
    const DvValue *shift = dv_build_combine(b, parts[1], DV_COMBINE_SUBTRACT,
                                            dv_build_combine(b, parts[2], DV_COMBINE_MULTIPLY, factor));
    const DvValue *scaled = dv_build_combine(b, x, DV_COMBINE_MULTIPLY, dv_build_align(b, factor, x, axis));
    const DvValue *y = dv_build_combine(b, scaled, DV_COMBINE_ADD, dv_build_align(b, shift, x, axis));
    const DvNode *node = y && !dv_value_is_constant(y) ? &b->graph->nodes[y->node] : NULL;
    bool is_plain = node && node->op == DV_OP_AFFINE;
    for (int i = 0; is_plain && i < 4; i++)
        is_plain = dv_value_is_constant(parts[i]) && parts[i]->size == node->shape.channels;
    for (int c = 0; is_plain && c < node->shape.channels; c++)
        dv_graph_note_norm(b->graph, y->node, c, dv_value_get(parts[0], c), dv_value_get(parts[1], c),
                           dv_value_get(parts[3], c), epsilon);
    return y;
}

const DvValue *dv_build_rms_norm(DvBuilder *b, const DvValue *x, unsigned axes, double epsilon)
{
    x = dv_build_settle(b, x);
    const DvValue *mean =
        dv_build_reduce(b, dv_build_curve(b, x, DV_CURVE(POWER, .a = 2)), DV_COMBINE_MEAN, axes, true);
    const DvValue *raised = dv_build_combine(b, mean, DV_COMBINE_ADD, dv_build_scalar(b, epsilon));
    return dv_build_combine(b, x, DV_COMBINE_MULTIPLY,
                            dv_build_curve(b, raised, DV_CURVE(POWER, .a = -0.5F)));
}

const DvValue *dv_build_group_norm(DvBuilder *b, const DvValue *x, int axis, int groups, float epsilon)
{
    axis = x ? dv_build_axis(b, axis, x->dims.rank) : -1;
    if (axis < 1 || groups < 1 || x->dims.sizes[axis] % groups != 0)
        return dv_build_refuse(b, "groups");
    DvDims swap = dv_order_row_major(x->dims.rank);
    swap.sizes[1] = axis;
    swap.sizes[axis] = 1;
    const DvValue *planes = dv_build_transpose(b, x, swap);
    const DvValue *rows =
        dv_build_along(b, dv_build_reshape(b, planes, DV_DIMS(x->dims.sizes[0], groups, -1)), 1U << 2,
                       (DvNode){.op = DV_OP_LAYER_NORM, .norm.epsilon = epsilon});
    const DvValue *y = rows ? dv_build_transpose(b, dv_build_reshape(b, rows, planes->dims), swap) : NULL;
    return dv_build_with_last(b, y, axis);
}

/* ---- Layers with weights ---- */

static bool fill_weights(DvBuilder *b, int node, const DvValue *weights, DvDims order)
{
    if (node < 0 || !dv_build_check_numbers(b, weights, DV_ONLY_FINITE))
        return false;
    const bool direct = dv_orders_walk_alike(weights->dims, weights->order, order);
    if (direct && !weights->doubles) {
        memcpy(b->graph->nodes[node].weights, weights->floats, sizeof(float) * weights->size);
        return true;
    }
    g_autofree int *places = direct ? NULL : dv_build_locate(b, weights, weights->dims, order);
    for (int i = 0; !b->error && i < weights->size; i++)
        b->graph->nodes[node].weights[i] = (float)dv_value_get(weights, places ? places[i] : i);
    return !b->error;
}

static const DvValue *refuse_weights(DvBuilder *b, const DvValue *weights)
{
    return dv_build_fail(b, "%s",
                         dv_value_is_constant(weights)
                             ? _("The weights do not fit the layer's input. Export the model again.")
                             : _("A convolution's weights depend on the input, which Diverge cannot run."));
}

const DvValue *dv_build_window(DvBuilder *b, const DvValue *x, DvNode spec, const DvValue *weights)
{
    if (!x || (spec.op == DV_OP_CONV && !weights))
        return NULL;
    if (x->dims.rank != 4 || x->dims.sizes[0] != 1)
        return dv_build_fail(b, _("The input must be one feature map, with one or two axes beside its "
                                  "channels. Use a model without layers of three axes."));
    if (weights) {
        const int *sizes = weights->dims.sizes;
        if (!dv_value_is_constant(weights) || weights->dims.rank != 4 ||
            (gint64)sizes[1] * spec.groups != x->dims.sizes[1] || sizes[2] != spec.window.y.size ||
            sizes[3] != spec.window.x.size)
            return refuse_weights(b, weights);
        spec.units = sizes[0];
    }
    const DvDims order = DV_DIMS(0, 2, 3, 1);
    const int node = dv_build_node(b, spec, dv_build_lay(b, x, order, dv_dims_get_shape(x->dims, order)));
    if (node < 0 || (weights && !fill_weights(b, node, weights, order)))
        return NULL;
    const DvShape shape = b->graph->nodes[node].shape;
    return dv_build_view(b, node, &(DvValue){.channels_first = true},
                         DV_DIMS(1, shape.channels, shape.height, shape.width), order);
}

const DvValue *dv_build_product(DvBuilder *b, const DvValue *x, const DvValue *matrix, bool by_unit)
{
    if (!x || !matrix)
        return NULL;
    const int last = x->dims.rank - 1;
    if (matrix->dims.rank == 2 && last > 0 && (dv_value_is_constant(x) || !dv_value_is_constant(matrix)))
        return dv_build_multiply_matrices(b, x,
                                          by_unit ? dv_build_transpose(b, matrix, DV_DIMS(1, 0)) : matrix);
    if (!dv_value_is_constant(matrix) || matrix->dims.rank != 2 || last < 0 ||
        matrix->dims.sizes[by_unit] != x->dims.sizes[last])
        return refuse_weights(b, matrix);

    /* With several rows it is a convolution of 1 × 1. */
    const DvDims order = dv_order_with_last(x, 1U << last);
    const DvShape shape = dv_dims_get_shape(x->dims, order);
    const DvNode spec = {.op = dv_shape_positions(shape) == 1 ? DV_OP_DENSE : DV_OP_CONV,
                         .units = matrix->dims.sizes[!by_unit],
                         .window = dv_window_square(1, 1, 0)};
    const int node = dv_build_node(b, spec, dv_build_lay(b, x, order, shape));
    DvDims dims = x->dims;
    dims.sizes[last] = spec.units;
    return fill_weights(b, node, matrix, DV_DIMS(!by_unit, by_unit))
               ? dv_build_view(b, node, &(DvValue){.channels_first = x->channels_first && dims.rank == 4},
                               dims, order)
               : NULL;
}
