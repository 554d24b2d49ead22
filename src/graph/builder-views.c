/* The operations that only move values about. */
#include "graph/builder-private.h"

static int multiply(DvDims dims, int first, int end)
{
    int product = 1;
    for (int axis = first; axis < end; axis++)
        product *= dims.sizes[axis];
    return product;
}

static DvValue *new_constant_like(DvBuilder *b, const DvValue *like, DvDims dims)
{
    DvValue *y = dv_build_derive(b, like, dims);
    const DvValue *room = dv_build_constant(b, dims, like->doubles != NULL, NULL);
    if (!room)
        return NULL;
    y->floats = room->floats;
    y->doubles = room->doubles;
    return y;
}

/* A value of `dims` with what lies at `places` in x's node or constant. Takes the places. */
static const DvValue *from_places(DvBuilder *b, const DvValue *x, DvDims dims, int *taken, float fill)
{
    g_autofree int *places = taken;
    DvValue *y = !places                   ? NULL
                 : dv_value_is_constant(x) ? new_constant_like(b, x, dims)
                                           : dv_build_derive(b, x, dims);
    if (y && dv_value_is_constant(x)) {
        for (int i = 0; i < y->size; i++)
            dv_value_set(y, i, places[i] < 0 ? fill : dv_value_get(x, places[i]));
    } else if (y) {
        y->index = places;
        y->fill = fill;
        b->held += (double)sizeof(int) * y->size;
        g_ptr_array_add(b->memory, g_steal_pointer(&places));
    }
    return y;
}

/* Sets `order` if `dims` are x's but for axes of 1. */
static bool carry_order(const DvValue *x, DvDims dims, DvDims *order)
{
    int to[DV_MAX_RANK];
    int axis = 0;
    for (int from = 0; from < x->dims.rank; from++) {
        while (x->dims.sizes[from] != 1 && axis < dims.rank && dims.sizes[axis] == 1)
            axis++;
        to[from] = x->dims.sizes[from] == 1 ? -1 : axis++;
        if (to[from] >= 0 && (to[from] >= dims.rank || dims.sizes[to[from]] != x->dims.sizes[from]))
            return false;
    }
    order->rank = 0;
    for (axis = 0; axis < dims.rank; axis++)
        if (dims.sizes[axis] == 1)
            order->sizes[order->rank++] = axis;
    for (int i = 0; i < x->dims.rank; i++)
        if (to[x->order.sizes[i]] >= 0)
            order->sizes[order->rank++] = to[x->order.sizes[i]];
    return true;
}

const DvValue *dv_build_reshape(DvBuilder *b, const DvValue *x, DvDims dims)
{
    for (int open = 0; x && open < dims.rank; open++) {
        double rest = 1;
        for (int axis = 0; axis < dims.rank; axis++)
            rest *= axis == open ? 1 : dims.sizes[axis];
        if (dims.sizes[open] == -1 && rest > 0)
            dims.sizes[open] = (int)(x->size / rest);
    }
    DvValue *y = x ? dv_build_derive(b, x, dims) : NULL;
    if (!y)
        return NULL;
    if (y->size != x->size)
        return dv_build_fail(b, _("%d values cannot be reshaped to %d."), x->size, y->size);
    const DvDims rows = dv_order_row_major(x->dims.rank);
    if (dv_orders_walk_alike(x->dims, x->order, rows) || carry_order(x, dims, &y->order))
        return y;
    return from_places(b, x, dims, dv_build_locate(b, x, x->dims, rows), x->fill);
}

const DvValue *dv_build_flatten(DvBuilder *b, const DvValue *x, int axis)
{
    const int split = !x ? -1 : axis == x->dims.rank ? axis : dv_build_axis(b, axis, x->dims.rank);
    return split < 0
               ? NULL
               : dv_build_reshape(
                     b, x, DV_DIMS(multiply(x->dims, 0, split), multiply(x->dims, split, x->dims.rank)));
}

const DvValue *dv_build_transpose(DvBuilder *b, const DvValue *x, DvDims order)
{
    if (!x)
        return NULL;
    DvDims dims = x->dims;
    int to[DV_MAX_RANK] = {0};
    unsigned seen = 0;
    for (int i = 0; i < order.rank; i++) {
        if (order.sizes[i] >= 0 && order.sizes[i] < dims.rank) {
            dims.sizes[i] = x->dims.sizes[order.sizes[i]];
            to[order.sizes[i]] = i;
            seen |= 1U << order.sizes[i];
        }
    }
    if (order.rank != dims.rank || seen != (1U << dims.rank) - 1)
        return dv_build_fail(b, _("A transposition must name each of the %d axes once."), dims.rank);

    DvValue hinted = *x;
    if (dims.rank == 4)
        hinted.channels_first = order.sizes[1] == 3 || (x->channels_first && order.sizes[3] != 1);
    if (x->index || dv_value_is_constant(x))
        return from_places(b, &hinted, dims, dv_build_locate(b, x, x->dims, order), x->fill);
    for (int i = 0; i < dims.rank; i++)
        hinted.order.sizes[i] = to[x->order.sizes[i]];
    return dv_build_view(b, x->node, &hinted, dims, hinted.order);
}

const DvValue *dv_build_take(DvBuilder *b, const DvValue *x, int axis, const int *places, int count,
                             float fill)
{
    axis = x && places ? dv_build_axis(b, axis, x->dims.rank) : -1;
    if (axis < 0)
        return NULL;
    const int length = x->dims.sizes[axis];
    bool fills = false;
    bool same = count == length;
    for (int k = 0; k < count; k++) {
        if (places[k] < -1 || places[k] >= length)
            return dv_build_fail(b, _("An axis of %d has no entry %d."), length, places[k]);
        fills |= places[k] < 0;
        same &= places[k] == k;
    }
    if (same)
        return x;

    /* A view has only one value to fill with. */
    const DvDims rows = dv_order_row_major(x->dims.rank);
    if (fills && x->index && x->fill != fill)
        x = dv_build_view(b, dv_build_lay(b, x, rows, dv_dims_get_shape(x->dims, rows)), x, x->dims, rows);
    if (!x)
        return NULL;
    DvDims dims = x->dims;
    dims.sizes[axis] = count;
    g_autofree int *from = dv_build_locate(b, x, x->dims, rows);
    int *to = from ? dv_build_locate(b, &(DvValue){.node = -1}, dims, rows) : NULL;
    const int inner = multiply(x->dims, axis + 1, dims.rank);
    for (int outer = 0, i = 0; to && outer < multiply(dims, 0, axis); outer++)
        for (int k = 0; k < count; k++)
            for (int j = 0; j < inner; j++)
                to[i++] = places[k] < 0 ? -1 : from[(outer * length + places[k]) * inner + j];
    return from_places(b, x, dims, to, fills ? fill : x->fill);
}

const DvValue *dv_build_slice(DvBuilder *b, const DvValue *x, int axis, int start, int step, int count)
{
    int *places = dv_build_hold(b, count, sizeof *places);
    for (int k = 0; places && k < count; k++)
        places[k] = start + k * step;
    return dv_build_take(b, x, axis, places, count, 0);
}

const DvValue *dv_build_expand(DvBuilder *b, const DvValue *x, DvDims dims)
{
    DvDims both;
    if (!x || !dv_build_broadcast(b, x->dims, dims, &both))
        return NULL;
    if (multiply(both, 0, both.rank) == x->size)
        return dv_build_reshape(b, x, both);
    return from_places(b, x, both, dv_build_locate(b, x, both, dv_order_row_major(both.rank)), x->fill);
}

static int find_source(gint64 place, int length, DvPadMode mode)
{
    const gint64 period = mode == DV_PAD_REFLECT ? MAX(2 * length - 2, 1) : length;
    if (mode == DV_PAD_CONSTANT || length == 0)
        return place >= 0 && place < length ? (int)place : -1;
    if (mode == DV_PAD_EDGE)
        return (int)CLAMP(place, 0, length - 1);
    const gint64 wrapped = (place % period + period) % period;
    return (int)(wrapped < length ? wrapped : period - wrapped);
}

const DvValue *dv_build_pad(DvBuilder *b, const DvValue *x, int axis, int before, int after, DvPadMode mode,
                            float fill)
{
    axis = x ? dv_build_axis(b, axis, x->dims.rank) : -1;
    if (axis < 0)
        return NULL;
    const double count = MAX((double)x->dims.sizes[axis] + before + after, 0);
    int *places = dv_build_hold(b, count, sizeof *places);
    for (int k = 0; places && k < count; k++)
        places[k] = find_source((gint64)k - before, x->dims.sizes[axis], mode);
    return places ? dv_build_take(b, x, axis, places, (int)count, fill) : NULL;
}

static const DvValue *join_constants(DvBuilder *b, const DvValue *x, const DvValue *y, int axis, DvDims dims)
{
    DvValue *z = new_constant_like(b, x, dims);
    const int first = multiply(x->dims, axis, dims.rank);
    const int both = multiply(dims, axis, dims.rank);
    for (int i = 0; z && i < z->size; i++)
        dv_value_set(z, i,
                     i % both < first ? dv_value_get(x, i / both * first + i % both)
                                      : dv_value_get(y, i / both * (both - first) + i % both - first));
    return z;
}

/* One row of values after the other, so that the tokens stay the positions. */
static const DvValue *join_tokens(DvBuilder *b, const DvValue *x, const DvValue *y, DvDims dims)
{
    const DvDims rows = dv_order_row_major(dims.rank);
    const int left = dv_build_lay(b, x, rows, dv_shape_flat(x->size));
    const int right = left < 0 ? -1 : dv_build_lay(b, y, rows, dv_shape_flat(y->size));
    const int both = dv_build_node(b, (DvNode){.op = DV_OP_CONCAT, .inputs[1] = right}, left);
    const DvNode tokens = {.op = DV_OP_RESHAPE, .shape = dv_dims_get_shape(dims, rows)};
    return dv_build_view(b, dv_build_node(b, tokens, both), &(DvValue){0}, dims, rows);
}

const DvValue *dv_build_concat(DvBuilder *b, const DvValue *x, const DvValue *y, int axis)
{
    axis = x && y ? dv_build_axis(b, axis, x->dims.rank) : -1;
    if (axis < 0)
        return NULL;
    DvDims dims = x->dims;
    for (int i = 0; i < dims.rank; i++)
        if (y->dims.rank != dims.rank || (i != axis && y->dims.sizes[i] != dims.sizes[i]))
            return dv_build_fail(b, _("Tensors that are joined must agree in all other axes."));
    if (x->size == 0 || y->size == 0)
        return x->size == 0 ? y : x;
    dims.sizes[axis] += y->dims.sizes[axis];
    if (dv_value_is_constant(x) && dv_value_is_constant(y))
        return dv_build_derive(b, x, dims) ? join_constants(b, x, y, axis, dims) : NULL;

    const DvValue *leader = dv_value_is_constant(x) ? y : x;
    if (!dv_build_check_numbers(b, leader == x ? y : x, DV_ONLY_FINITE))
        return NULL;
    if (dims.rank == 3 && dims.sizes[0] == 1 && axis == 1 &&
        dv_value_find_inner_axis(x->size > y->size ? x : y) == 2)
        return join_tokens(b, x, y, dims);
    const DvDims order = dv_order_with_last(leader, 1U << axis);
    const int left = dv_build_lay(b, x, order, dv_dims_get_shape(x->dims, order));
    const int right = left < 0 ? -1 : dv_build_lay(b, y, order, dv_dims_get_shape(y->dims, order));

    /* A DenseNet joins the same maps again at each layer, with one more. */
    const gint64 pair = (gint64)left * G_MAXINT + right;
    int node = GPOINTER_TO_INT(g_hash_table_lookup(b->joins, &pair));
    if (node == 0 || right < 0)
        node = dv_build_node(b, (DvNode){.op = DV_OP_CONCAT, .inputs[1] = right}, left);
    g_hash_table_insert(b->joins, g_memdup2(&pair, sizeof pair), GINT_TO_POINTER(node));
    return dv_build_view(b, node, leader, dims, order);
}
