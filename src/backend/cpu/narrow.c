/* The convolutions that go by columns: depthwise ones, a small grey image's, and the others of few channels.
 */
#include "backend/cpu/columns.h"
#include "backend/plain/plain.h"

enum {
    FEW_CHANNELS = 15,
    FEW_UNITS = 32,
    SMALL_MAP = 16384, /* Values */
};

static void run(const DvCall *call, bool is_depthwise)
{
    const bool backward = call->dy != NULL;
    const Stencil stencil = DV_ISA(dv_stencil_make)(call->node, is_depthwise, backward);
    DV_ISA(dv_stencil_run)
    (&stencil, &(Sweep){backward ? call->dy : call->x[0],
                        backward ? call->prepared->backward.values : call->prepared->forward.values,
                        backward ? call->dx[0] : call->y, take_share(call, rows_of(call->area), 1),
                        columns_of(call->area), .adds = backward && !call->is_fresh[0],
                        .rectifies = !backward && call->rectifies,
                        .masks = backward && call->rectifies ? call->x[0] : NULL});
}

static DvPacked pack(const DvNode *node, bool is_depthwise, bool backward)
{
    const Stencil stencil = DV_ISA(dv_stencil_make)(node, is_depthwise, backward);
    return DV_ISA(dv_stencil_pack)(node, &stencil);
}

/* ---- Depthwise ---- */

static void prepare_depthwise(const DvNode *node, DvPrepared *prepared)
{
    prepared->forward = pack(node, true, false);
    prepared->backward = pack(node, true, true);
}

static void run_depthwise(const DvCall *call)
{
    run(call, true);
}

static void learn_depthwise(const DvCall *call)
{
    dv_plain_conv.learn(call);
}

/* ---- A small grey image ----
 * Its few units would leave most lanes empty. With each pixel repeated for each unit, the layer is depthwise.
 */

static int count_repeated(const DvNode *node)
{
    return dv_shape_positions(node->input_shape) * node->units;
}

static void prepare_grey(const DvNode *node, DvPrepared *prepared)
{
    DV_ISA(dv_scatter_prepare)(node, prepared, false);
    prepare_depthwise(node, prepared);
    prepared->n_scratch = MAX(prepared->n_scratch, 2 * (gsize)count_repeated(node));
}

static void forward_grey(const DvCall *call)
{
    const int units = call->node->units;
    const int pixels = dv_shape_positions(call->node->input_shape);
    const float *restrict from = call->x[0];
    float *restrict to = call->scratch;
    for (int i = 0; i < pixels; i++) /* What spills over is written again */
        for (int unit = 0; unit < units; unit += LANES / 2)
            *(Half *)(to + i * units + unit) = from[i] - (Half){0};
    DvCall repeated = *call;
    repeated.x[0] = to;
    run(&repeated, true);
}

/* Sums each `group` neighbours. With that a constant, the compiler vectorises it. */
INLINE void sum_groups(const float *restrict from, float *restrict to, int count, const int group)
{
    for (int i = 0; i < count; i++) {
        float sum = from[i * group];
        for (int k = 1; k < group; k++)
            sum += from[i * group + k];
        to[i] = sum;
    }
}

static void backward_grey(const DvCall *call)
{
    const int pixels = dv_shape_positions(call->node->input_shape);
    float *sums[] = {call->scratch, call->scratch + count_repeated(call->node)};
    DvCall repeated = *call;
    repeated.dx[0] = sums[0];
    repeated.is_fresh[0] = true;
    run(&repeated, true);

    int side = 0;
    for (int left = call->node->units; left > 1; side = !side) {
        const int group = left % 2 == 0 ? 2 : left;
        left /= group;
        if (group == 2)
            sum_groups(sums[side], sums[!side], pixels * left, 2);
        else if (group == 3)
            sum_groups(sums[side], sums[!side], pixels, 3);
        else
            sum_groups(sums[side], sums[!side], pixels, group);
    }
    put_floats(call->dx[0], sums[side], pixels, call->is_fresh[0]);
}

/* ---- Few channels ---- */

static void prepare_few(const DvNode *node, DvPrepared *prepared)
{
    DV_ISA(dv_scatter_prepare)(node, prepared, true);
    prepared->forward = pack(node, false, false);
}

static void forward_few(const DvCall *call)
{
    run(call, false);
}

const DvHostOp *DV_ISA(dv_choose_narrow)(const DvNode *node)
{
    static const DvHostOp depthwise = {
        prepare_depthwise,          run_depthwise,   run_depthwise,       learn_depthwise,
        .spread = spread_by_window, .divides = true, .can_rectify = true, .can_mask = true};
    static const DvHostOp grey = {prepare_grey, forward_grey, backward_grey, DV_ISA(dv_scatter_learn),
                                  .divides = true};
    static const DvHostOp few = {prepare_few,
                                 forward_few,
                                 DV_ISA(dv_scatter_backward),
                                 DV_ISA(dv_scatter_learn),
                                 .spread = spread_by_window,
                                 .divides = true,
                                 .can_rectify = true};
    const int channels = node->input_shape.channels;
    if (!DV_ISA(dv_stencil_suits)(node))
        return NULL;
    if (node->groups > 1)
        return node->groups == node->units && node->groups == channels ? &depthwise : NULL;
    /* So small a layer is never shared among threads. */
    if (channels == 1 && node->units <= 8 && node->window.y.stride == 1 &&
        MAX(count_repeated(node), dv_shape_size(node->shape)) <= SMALL_MAP)
        return &grey;
    return channels <= FEW_CHANNELS && 2 * node->units > LANES && node->units <= FEW_UNITS ? &few : NULL;
}
