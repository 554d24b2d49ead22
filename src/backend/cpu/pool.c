/* Max pooling, with vectors across the channels. Lanes past the last channel spill into the next position,
 * which is written afterwards. */
#include <math.h>

#include "backend/cpu/vec.h"

/* The input rows or columns that one window covers, without its padding. */
typedef struct {
    int first, end;
} Span;

INLINE Span span_of(DvSlide slide, int out, int length)
{
    const int start = out * slide.stride - slide.pad_before;
    return (Span){MAX(start, 0), MIN(start + slide.size, length)};
}

/* Sets `largest` or, if that is NULL, `places`: the index in x of each largest value. */
INLINE void scan(const DvNode *node, const float *restrict x, float *restrict largest, int *restrict places,
                 const bool two_by_two)
{
    const DvShape in = node->input_shape;
    const DvShape out = node->shape;
    const DvWindow window = node->window;
    Ints lanes;
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = lane;

    for (int y = 0, to = 0; y < out.height; y++) {
        const Span rows = two_by_two ? (Span){2 * y, 2 * y + 2} : span_of(window.y, y, in.height);
        for (int i = 0; i < out.width; i++, to += out.channels) {
            const Span columns = two_by_two ? (Span){2 * i, 2 * i + 2} : span_of(window.x, i, in.width);
            for (int c = 0; c < out.channels; c += LANES) {
                const int corner = (rows.first * in.width + columns.first) * in.channels + c;
                Vec best = splat(-INFINITY);
                Ints place = corner + (Ints){0};
                for (int down = 0; down < rows.end - rows.first; down++) {
                    for (int across = 0; across < columns.end - columns.first; across++) {
                        const int from = corner + (down * in.width + across) * in.channels;
                        const Vec value = load(x + from);
                        const Ints wins = (value > best) | is_nan(value);
                        best = pick(wins, value, best);
                        place = pick_ints(wins, from + (Ints){0}, place);
                    }
                }
                if (largest)
                    store(largest + to + c, best);
                else
                    *(Ints *)(places + to + c) = place + lanes;
            }
        }
    }
}

static bool halves(DvSlide slide)
{
    return slide.size == 2 && slide.stride == 2 && slide.pad_before == 0 && slide.pad_after == 0;
}

/* The commonest window gets its own copy of the loops, with constant bounds. */
INLINE void scan_any(const DvNode *node, const float *x, float *largest, int *places)
{
    if (!node->rounds_up && halves(node->window.y) && halves(node->window.x))
        scan(node, x, largest, places, true);
    else
        scan(node, x, largest, places, false);
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    prepared->n_indices = dv_shape_size(node->shape);
}

static bool is_dilated(const DvNode *node)
{
    return node->window.y.dilation > 1 || node->window.x.dilation > 1;
}

static void forward(const DvCall *call)
{
    if (is_dilated(call->node)) {
        dv_plain_backend.ops[DV_OP_MAX_POOL]->forward(call);
        return;
    }

    g_assert(call->y);
    scan_any(call->node, call->x[0], call->y, NULL);
}

static void backward(const DvCall *call)
{
    if (is_dilated(call->node)) {
        dv_plain_backend.ops[DV_OP_MAX_POOL]->backward(call);
        return;
    }

    const int size = dv_shape_size(call->node->shape);
    const int *restrict places = call->indices;
    const float *restrict dy = call->dy;
    float *restrict dx = call->dx[0];

    scan_any(call->node, call->x[0], NULL, call->indices);
    for (int i = 0; i < size; i++)
        dx[places[i]] += dy[i];
}

const DvHostOp DV_ISA(dv_cpu_max_pool) = {.prepare = prepare, .forward = forward, .backward = backward};
