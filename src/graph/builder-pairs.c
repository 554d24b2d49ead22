/* The operations on two or three values, which are broadcast against each other. */
#include <math.h>

#include "graph/builder-private.h"
#include "graph/formulas.h"

static const DvValue *fold(DvBuilder *b, const DvValue *x, DvCombine how, const DvValue *y, DvDims dims)
{
    g_autofree int *left = dv_build_locate(b, x, dims, dv_order_row_major(dims.rank));
    g_autofree int *right = dv_build_locate(b, y, dims, dv_order_row_major(dims.rank));
    DvValue *z = dv_build_constant(b, dims, x->doubles && y->doubles, NULL);
    bool is_y_to_blame = !x->name;
    for (int i = 0; z && i < z->size; i++) {
        const double value = dv_formula_combine(how, dv_value_get(x, left[i]), dv_value_get(y, right[i]));
        dv_value_set(z, i, z->integer ? trunc(value) : value);
        is_y_to_blame |= !isfinite(dv_value_get(y, right[i]));
    }
    if (z)
        z->name = is_y_to_blame ? y->name : x->name;
    return z;
}

/* Drops the axes of `shape` along which `places` never change. */
static DvShape compress(int *places, DvShape shape)
{
    int *const lengths[] = {&shape.height, &shape.width, &shape.channels};
    for (int axis = 0; axis < 3; axis++) {
        const int size = dv_shape_size(shape);
        const int inner = axis == 0 ? shape.width * shape.channels : axis == 1 ? shape.channels : 1;
        const int block = inner * *lengths[axis];
        bool repeats = true;
        for (int start = 0; repeats && start < size; start += block)
            repeats = memcmp(places + start, places + start + inner, sizeof *places * (block - inner)) == 0;
        for (int outer = 0; repeats && outer < size / block; outer++)
            memmove(places + outer * inner, places + outer * block, sizeof *places * inner);
        *lengths[axis] = repeats ? 1 : *lengths[axis];
    }
    return shape;
}

/* One side of an operation, seen in the order and shape of the other. */
typedef struct {
    const DvValue *leader, *other;
    int *places; /* Free them */
    DvShape shape;
} Pairing;

static Pairing pair(DvBuilder *b, const DvValue *leader, const DvValue *other)
{
    Pairing pairing = {dv_build_settle(b, dv_build_expand(b, leader, other->dims)), .other = other};
    if (pairing.leader)
        pairing.places = dv_build_locate(b, other, pairing.leader->dims, pairing.leader->order);
    if (pairing.places)
        pairing.shape = compress(pairing.places, b->graph->nodes[pairing.leader->node].shape);
    return pairing;
}

static bool is_by_channel(const Pairing *pairing)
{
    return dv_value_is_constant(pairing->other) && dv_shape_positions(pairing->shape) == 1;
}

static double get_for_channel(const Pairing *pairing, int channel)
{
    return dv_value_get(pairing->other, pairing->places[channel % pairing->shape.channels]);
}

static const DvValue *scale(DvBuilder *b, const Pairing *pairing, DvCombine how, bool swapped)
{
    const DvValue *y = dv_build_apply(b, pairing->leader, (DvNode){.op = DV_OP_AFFINE});
    const DvNode *node = y ? &b->graph->nodes[y->node] : NULL;
    for (int c = 0; node && c < node->n_weights; c++) {
        const double value = get_for_channel(pairing, c);
        const int sign = how == DV_COMBINE_SUBTRACT ? -1 : 1;
        const bool shifts = how <= DV_COMBINE_SUBTRACT;
        node->weights[c] = (float)(shifts                     ? (swapped ? sign : 1)
                                   : how == DV_COMBINE_DIVIDE ? 1 / value
                                                              : value);
        node->bias[c] = (float)(shifts ? (swapped ? 1 : sign) * value : 0);
    }
    return y;
}

/* Whether it may be what attention adds to its scores, which has a value for each pair of tokens. */
static bool may_be_mask(const DvValue *x)
{
    return dv_value_is_constant(x) && x->dims.rank >= 2 && x->dims.sizes[x->dims.rank - 2] > 1 &&
           x->dims.sizes[x->dims.rank - 1] > 1;
}

const DvValue *dv_build_combine(DvBuilder *b, const DvValue *x, DvCombine how, const DvValue *y)
{
    DvDims dims;
    if (!x || !y || !dv_build_broadcast(b, x->dims, y->dims, &dims))
        return NULL;
    if (dv_value_is_constant(x) && dv_value_is_constant(y))
        return fold(b, x, how, y, dims);

    if (how == DV_COMBINE_ADD && may_be_mask(y))
        y = dv_build_combine(b, y, DV_COMBINE_MAX, dv_build_scalar(b, DV_MASKED));
    const DvFiniteness allowed =
        how >= DV_COMBINE_MAX && how != DV_COMBINE_POWER ? DV_MAY_BE_INFINITE : DV_ONLY_FINITE;
    if (!y || !dv_build_check_numbers(b, x, allowed) || !dv_build_check_numbers(b, y, allowed))
        return NULL;

    /* Attention scales its keys once they are transposed. They stay as they lie, and the product takes in the
     * factor. */
    const int inner = dv_value_find_inner_axis(x);
    if (x->index && dims.rank > 2 && inner >= 0 && dv_value_is_constant(y) && y->size == 1 &&
        (how == DV_COMBINE_MULTIPLY || how == DV_COMBINE_DIVIDE))
        x = dv_build_with_last(b, x, inner);
    if (!x)
        return NULL;

    const bool swapped = dv_value_is_constant(x) || (!dv_value_is_constant(y) && y->size > x->size);
    const Pairing pairing = pair(b, swapped ? y : x, swapped ? x : y);
    g_autofree int *places = pairing.places;
    const DvValue *leader = pairing.leader;
    if (!places)
        return NULL;
    if (is_by_channel(&pairing) && (how <= DV_COMBINE_MULTIPLY || (how == DV_COMBINE_DIVIDE && !swapped)))
        return scale(b, &pairing, how, swapped);
    if (is_by_channel(&pairing) && pairing.shape.channels == 1 && how >= DV_COMBINE_MAX &&
        how <= DV_COMBINE_POWER && !swapped) {
        const float value = (float)get_for_channel(&pairing, 0);
        return dv_build_curve(b, leader,
                              how == DV_COMBINE_POWER ? DV_CURVE(POWER, .a = value)
                              : how == DV_COMBINE_MAX ? DV_CURVE(CLIP, .a = value, .b = INFINITY)
                                                      : DV_CURVE(CLIP, .a = -INFINITY, .b = value));
    }
    const int other = dv_build_gather(b, pairing.other, places, pairing.shape);
    const bool is_sum = how == DV_COMBINE_ADD && !dv_value_is_constant(pairing.other) &&
                        dv_shape_size(pairing.shape) == leader->size;
    const DvNode spec = {.op = is_sum ? DV_OP_ADD : DV_OP_COMBINE,
                         .combine = how,
                         .inputs[1] = swapped ? leader->node : other};
    return dv_build_view(b, dv_build_node(b, spec, swapped ? other : leader->node), leader, dims,
                         leader->order);
}

const DvValue *dv_build_prelu(DvBuilder *b, const DvValue *x, const DvValue *slopes)
{
    if (!x || !slopes || !dv_build_check_numbers(b, slopes, DV_ONLY_FINITE))
        return NULL;
    const Pairing pairing = pair(b, x, slopes);
    g_autofree int *places = pairing.places;
    if (!places)
        return NULL;
    if (!is_by_channel(&pairing)) {
        const DvValue *below = dv_build_combine(b, dv_build_curve(b, x, DV_CURVE(CLIP, .a = -INFINITY)),
                                                DV_COMBINE_MULTIPLY, slopes);
        const DvValue *y = dv_build_combine(b, dv_build_activation(b, x, DV_OP_RELU), DV_COMBINE_ADD, below);
        if (y)
            b->graph->nodes[y->node].op = DV_OP_COMBINE; /* It is no residual sum, and so no layer */
        return y;
    }
    const DvValue *y = dv_build_apply(b, pairing.leader, (DvNode){.op = DV_OP_PRELU});
    for (int c = 0; y && c < b->graph->nodes[y->node].n_weights; c++)
        b->graph->nodes[y->node].weights[c] = (float)get_for_channel(&pairing, c);
    return y;
}

/* ---- Choices ---- */

static const DvValue *fold_choice(DvBuilder *b, const DvValue *const parts[3], DvDims dims)
{
    const DvValue *whole[3];
    for (int k = 0; k < 3; k++)
        whole[k] = dv_build_expand(b, parts[k], dims);
    DvValue *z = dv_build_constant(b, dims, parts[1]->doubles && parts[2]->doubles, NULL);
    for (int i = 0; z && i < z->size; i++)
        dv_value_set(z, i, dv_value_get(whole[dv_value_get(whole[0], i) != 0 ? 1 : 2], i));
    return z;
}

/* PyTorch writes softplus(x) as x > 20 ? x : softplus(x). From 17 on, the two are the same float. */
static bool is_softplus(const DvGraph *graph, const int nodes[3])
{
    const DvNode *test = &graph->nodes[nodes[0]];
    const DvNode *curve = &graph->nodes[nodes[2]];
    const DvNode *bound = &graph->nodes[test->inputs[1]];
    return test->op == DV_OP_COMBINE && test->combine == DV_COMBINE_GREATER && test->inputs[0] == nodes[1] &&
           bound->op == DV_OP_CONSTANT && bound->n_weights == 1 && bound->weights[0] >= 17 &&
           curve->op == DV_OP_CURVE && curve->curve.function == DV_FUNCTION_SOFTPLUS &&
           curve->curve.gain == 1 && curve->inputs[0] == nodes[1];
}

static int join(DvBuilder *b, int first, DvCombine how, int second)
{
    return dv_build_node(b, (DvNode){.op = DV_OP_COMBINE, .combine = how, .inputs[1] = second}, first);
}

const DvValue *dv_build_where(DvBuilder *b, const DvValue *condition, const DvValue *x, const DvValue *y)
{
    const DvValue *const parts[] = {condition, x, y};
    const DvValue *leader = NULL;
    DvDims dims = {0};
    for (int k = 0; k < 3; k++) {
        if (!parts[k] || !dv_build_broadcast(b, dims, parts[k]->dims, &dims))
            return NULL;
        if (!dv_value_is_constant(parts[k]) && (!leader || parts[k]->size > leader->size))
            leader = parts[k];
    }
    if (!leader)
        return fold_choice(b, parts, dims);

    /* All three are laid out as the largest is, which keeps its whole shape. */
    const DvValue *whole = dv_build_settle(b, dv_build_expand(b, leader, dims));
    int nodes[3];
    for (int k = 0; k < 3; k++) {
        if (!whole || !dv_build_check_numbers(b, parts[k], DV_MAY_BE_INFINITE))
            return NULL;
        const Pairing pairing = pair(b, whole, parts[k]);
        g_autofree int *places = pairing.places;
        nodes[k] = parts[k] == leader ? whole->node : dv_build_gather(b, parts[k], places, pairing.shape);
    }
    if (b->error)
        return NULL;
    if (is_softplus(b->graph, nodes))
        return dv_build_view(b, nodes[2], whole, dims, whole->order);
    const int taken = join(b, nodes[1], DV_COMBINE_IF, nodes[0]);
    const int other = join(b, nodes[2], DV_COMBINE_UNLESS, nodes[0]);
    return dv_build_view(b, join(b, taken, DV_COMBINE_EITHER, other), whole, dims, whole->order);
}
