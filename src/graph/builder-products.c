/* Products of two values, either or both of which may depend on the input. */
#include <math.h>

#include "graph/builder-private.h"

static DvDims get_batch(const DvValue *x)
{
    DvDims dims = x->dims;
    dims.rank -= 2;
    return dims;
}

static DvDims append(DvDims dims, int rows, int columns)
{
    dims.sizes[dims.rank++] = rows;
    dims.sizes[dims.rank++] = columns;
    return dims;
}

static DvDims swap_last_two(int rank)
{
    return append(dv_order_row_major(rank - 2), rank - 1, rank - 2);
}

/* Both are in row-major order, with the same batch. */
static const DvValue *fold(DvBuilder *b, const DvValue *x, const DvValue *y, DvDims dims)
{
    const int rows = dims.sizes[dims.rank - 2];
    const int columns = dims.sizes[dims.rank - 1];
    const int depth = x->dims.sizes[dims.rank - 1];
    DvValue *z = dv_build_constant(b, dims, x->doubles && y->doubles, NULL);
    if (!z || !dv_build_spend(b, (double)z->size * depth / 16) ||
        !dv_build_check_numbers(b, x, DV_ONLY_FINITE) || !dv_build_check_numbers(b, y, DV_ONLY_FINITE))
        return NULL;
    for (int i = 0; i < z->size; i++) {
        const int row = i / columns;
        double sum = 0;
        for (int k = 0; k < depth; k++)
            sum += dv_value_get(x, row * depth + k) *
                   dv_value_get(y, (row / rows * depth + k) * columns + i % columns);
        dv_value_set(z, i, sum);
    }
    return z;
}

/* A node with a matrix in each row of its map. */
static int lay_matrices(DvBuilder *b, const DvValue *x, DvDims order)
{
    return dv_build_check_numbers(b, x, DV_ONLY_FINITE)
               ? dv_build_lay(b, x, order, dv_dims_get_shape(x->dims, order))
               : -1;
}

const DvValue *dv_build_multiply_matrices(DvBuilder *b, const DvValue *x, const DvValue *y)
{
    DvDims batch;
    if (!x || !y || !dv_build_broadcast(b, get_batch(x), get_batch(y), &batch))
        return NULL;
    const int *left = x->dims.sizes + x->dims.rank - 2;
    const int *right = y->dims.sizes + y->dims.rank - 2;
    if (left[1] != right[0])
        return dv_build_fail(b, _("An axis of %d does not fit one of %d."), left[1], right[0]);
    const DvDims dims = append(batch, left[0], right[1]);
    x = dv_build_expand(b, x, append(batch, left[0], left[1]));
    y = dv_build_expand(b, y, append(batch, right[0], right[1]));
    if (!x || !y)
        return NULL;
    if (dv_value_is_constant(x) && dv_value_is_constant(y))
        return fold(b, x, y, dims);

    /* Keys come transposed, and are quickest to fetch as they lie. */
    const DvDims rows = dv_order_row_major(dims.rank);
    DvNode spec = {.op = DV_OP_MATMUL, .gain = 1, .reversed = dv_value_find_inner_axis(y) == dims.rank - 2};
    const int first = lay_matrices(b, x, rows);
    spec.inputs[1] = lay_matrices(b, y, spec.reversed ? swap_last_two(dims.rank) : rows);
    return dv_build_view(b, dv_build_node(b, spec, first), &(DvValue){0}, dims, rows);
}

static const DvValue *drop_axis(DvBuilder *b, const DvValue *x, int from_end)
{
    DvDims dims = {0};
    for (int axis = 0; x && axis < x->dims.rank; axis++)
        if (axis != x->dims.rank - from_end)
            dims.sizes[dims.rank++] = x->dims.sizes[axis];
    return dv_build_reshape(b, x, dims);
}

static bool is_weights(const DvValue *x, const DvValue *other)
{
    return dv_value_is_constant(x) && x->dims.rank == 2 && !dv_value_is_constant(other);
}

const DvValue *dv_build_matmul(DvBuilder *b, const DvValue *x, const DvValue *y)
{
    if (!x || !y)
        return NULL;
    if (x->dims.rank == 0 || y->dims.rank == 0)
        return dv_build_fail(b, _("A tensor of %d axes has no axis %.0f."), 0, -1.0);
    if (is_weights(y, x))
        return dv_build_product(b, x, y, false);
    if (y->dims.rank == 1)
        return drop_axis(b, dv_build_matmul(b, x, dv_build_reshape(b, y, DV_DIMS(y->size, 1))), 1);
    if (x->dims.rank == 1)
        return drop_axis(b, dv_build_matmul(b, dv_build_reshape(b, x, DV_DIMS(1, x->size)), y), 2);
    if (!is_weights(x, y))
        return dv_build_multiply_matrices(b, x, y);
    const DvDims swap = swap_last_two(y->dims.rank);
    return dv_build_transpose(b, dv_build_product(b, dv_build_transpose(b, y, swap), x, true), swap);
}

/* ---- Attention ---- */

const DvValue *dv_build_split_heads(DvBuilder *b, const DvValue *x, int heads)
{
    if (x && (x->dims.rank != 3 || heads < 1 || x->dims.sizes[2] % heads != 0))
        return dv_build_fail(b, _("%d heads do not divide the channels of each token."), heads);
    return x ? dv_build_transpose(
                   b, dv_build_reshape(b, x, DV_DIMS(x->dims.sizes[0], x->dims.sizes[1], heads, -1)),
                   DV_DIMS(0, 2, 1, 3))
             : NULL;
}

const DvValue *dv_build_join_heads(DvBuilder *b, const DvValue *x)
{
    return x ? dv_build_reshape(b, dv_build_transpose(b, x, DV_DIMS(0, 2, 1, 3)),
                                DV_DIMS(x->dims.sizes[0], x->dims.sizes[2], -1))
             : NULL;
}

/* Where several heads of queries share one of keys or values, that one is repeated. */
static const DvValue *repeat_heads(DvBuilder *b, const DvValue *x, int heads)
{
    const int own = x->dims.sizes[1];
    if (own < 1 || heads % own != 0)
        return dv_build_fail(b, _("An axis of %d does not fit one of %d."), own, heads);
    int *places = dv_build_hold(b, heads, sizeof *places);
    for (int h = 0; places && h < heads; h++)
        places[h] = h / (heads / own);
    return dv_build_take(b, x, 1, places, heads, 0);
}

static const DvValue *make_causal_mask(DvBuilder *b, int queries, int keys)
{
    DvValue *mask = dv_build_constant(b, DV_DIMS(queries, keys), false, NULL);
    for (int i = 0; mask && i < mask->size; i++)
        dv_value_set(mask, i, i % keys > i / keys ? DV_MASKED : 0);
    return mask;
}

const DvValue *dv_build_mask(DvBuilder *b, const DvValue *allowed)
{
    return dv_build_where(b, allowed, dv_build_scalar(b, 0), dv_build_scalar(b, DV_MASKED));
}

const DvValue *dv_build_attention(DvBuilder *b, DvAttention attention)
{
    const DvValue *queries = attention.queries;
    if (!queries || !attention.keys || !attention.values)
        return NULL;
    if (queries->dims.rank != 4 || attention.keys->dims.rank != 4 || attention.values->dims.rank != 4)
        return dv_build_refuse(b, "inputs");
    const int heads = queries->dims.sizes[1];
    const DvValue *keys = dv_build_transpose(b, repeat_heads(b, attention.keys, heads), swap_last_two(4));
    const double scale = attention.scale != 0 ? attention.scale : 1 / sqrt(queries->dims.sizes[3]);
    const DvValue *scores =
        dv_build_combine(b, dv_build_multiply_matrices(b, queries, keys), DV_COMBINE_MULTIPLY,
                         dv_build_scalar(b, attention.cap > 0 ? scale / attention.cap : scale));
    if (attention.cap > 0)
        scores = dv_build_combine(b, dv_build_activation(b, scores, DV_OP_TANH), DV_COMBINE_MULTIPLY,
                                  dv_build_scalar(b, attention.cap));
    if (attention.bias)
        scores = dv_build_combine(b, scores, DV_COMBINE_ADD, attention.bias);
    if (scores && attention.is_causal)
        scores = dv_build_combine(b, scores, DV_COMBINE_ADD,
                                  make_causal_mask(b, scores->dims.sizes[2], scores->dims.sizes[3]));
    return dv_build_multiply_matrices(b, dv_build_along(b, scores, 1U << 3, (DvNode){.op = DV_OP_SOFTMAX}),
                                      repeat_heads(b, attention.values, heads));
}
