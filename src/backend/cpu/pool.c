/* Max pooling and the mean of each channel, with vectors across the channels. */
#include <math.h>

#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"

/* The input rows or columns that one window covers, without its padding. */
INLINE Span span_of(DvSlide slide, int out, int length, const bool halves)
{
    const int start = out * slide.stride - slide.pad_before;
    return halves ? (Span){2 * out, 2 * out + 2} : (Span){MAX(start, 0), MIN(start + slide.size, length)};
}

/* Of equal values the first wins, and NaN wins over all. `place` gets the winner's offset from `corner`. */
INLINE Vec find_largest(const float *corner, DvShape in, int height, int width, Ints *place)
{
    Vec best = splat(-INFINITY);
    *place = (Ints){0};
    for (int down = 0; down < height; down++) {
        for (int across = 0; across < width; across++) {
            const int offset = (down * in.width + across) * in.channels;
            const Vec value = load(corner + offset);
            const Ints wins = (value > best) | is_nan(value);
            best = pick(wins, value, best);
            *place = pick_ints(wins, offset + (Ints){0}, *place);
        }
    }
    return best;
}

/* The commonest window, which `halves`, gets its own copy of the loops, with constant bounds. */
INLINE void run_forward(const DvCall *call, const bool halves)
{
    const DvShape in = call->node->input_shape;
    const DvShape out = call->node->shape;
    const DvWindow window = call->node->window;
    const Span ys = take_share(call, rows_of(call->area), 1);
    const Span xs = columns_of(call->area);
    const float *restrict from = call->x[0];
    float *restrict to = call->y;
    Ints place;
    for (int y = ys.first; y < ys.end; y++) {
        const Span rows = span_of(window.y, y, in.height, halves);
        for (int x = xs.first; x < xs.end; x++) {
            const Span columns = span_of(window.x, x, in.width, halves);
            for (int c = 0; c < out.channels; c += LANES)
                store_part(to + (y * out.width + x) * out.channels + c,
                           find_largest(from + (rows.first * in.width + columns.first) * in.channels + c, in,
                                        rows.end - rows.first, columns.end - columns.first, &place),
                           out.channels - c);
        }
    }
}

/* With `sets`, windows do not overlap and dx is fresh, so nothing need be read from it. */
INLINE void run_backward(const DvCall *call, Span own, const bool halves, const bool sets)
{
    const DvShape in = call->node->input_shape;
    const DvShape out = call->node->shape;
    const DvWindow window = call->node->window;
    const Span ys = find_readers(window.y, own, out.height);
    const Span xs = find_readers(window.x, columns_of(call->area), out.width);
    const bool masks = call->rectifies;
    const float *restrict from = call->x[0];
    const float *restrict dy = call->dy;
    float *restrict dx = call->dx[0];
    for (int y = ys.first; y < ys.end; y++) {
        const Span rows = span_of(window.y, y, in.height, halves);
        for (int x = xs.first; x < xs.end; x++) {
            const Span columns = span_of(window.x, x, in.width, halves);
            for (int c = 0; c < out.channels; c += LANES) {
                const int corner = (rows.first * in.width + columns.first) * in.channels + c;
                Ints place;
                const Vec best = find_largest(from + corner, in, rows.end - rows.first,
                                              columns.end - columns.first, &place);
                const Vec gradient = load(dy + (y * out.width + x) * out.channels + c);
                const Vec passed = masks ? mask(gradient, best) : gradient;
                for (int down = 0; down < rows.end - rows.first; down++) {
                    for (int across = 0; rows.first + down >= own.first && rows.first + down < own.end &&
                                         across < columns.end - columns.first;
                         across++) {
                        const int offset = (down * in.width + across) * in.channels;
                        Vec share = (Vec)((place == offset) & (Ints)passed);
                        if (!sets)
                            share += load(dx + corner + offset);
                        store_part(dx + corner + offset, share, out.channels - c);
                    }
                }
            }
        }
    }
}

static bool is_halving(const DvNode *node)
{
    const DvWindow *w = &node->window;
    return !node->rounds_up && w->y.size == 2 && w->x.size == 2 && w->y.stride == 2 && w->x.stride == 2 &&
           w->y.pad_before + w->y.pad_after + w->x.pad_before + w->x.pad_after == 0;
}

static void forward(const DvCall *call)
{
    if (is_halving(call->node))
        run_forward(call, true);
    else
        run_forward(call, false);
}

static void backward(const DvCall *call)
{
    const DvShape in = call->node->input_shape;
    const int row = in.width * in.channels;
    const Span own = take_share(call, rows_of(call->area), 2);
    const bool sets = call->is_fresh[0] && is_halving(call->node);
    float *dx = call->dx[0];
    if (own.first >= own.end)
        return;
    if (call->is_fresh[0] && (!sets || in.height % 2 || in.width % 2))
        memset(dx + own.first * row, 0, sizeof(float) * (own.end - own.first) * row);
    for (int i = own.first * row; !call->is_fresh[0] && call->rectifies && i < own.end * row; i++)
        dx[i] = call->x[0][i] > 0 ? dx[i] : 0;
    if (sets)
        run_backward(call, own, true, true);
    else
        run_backward(call, own, false, false);
}

static const DvHostOp *choose_max(const DvNode *node)
{
    static const DvHostOp op = {
        NULL, forward, backward, .spread = spread_by_window, .divides = true, .can_mask = true};
    return node->window.y.dilation > 1 || node->window.x.dilation > 1 ? &dv_plain_max_pool : &op;
}

const DvHostOp DV_ISA(dv_cpu_max_pool) = {.choose = choose_max};

/* ---- Means ---- */

/* Short runs of positions are summed first, which keeps the rounding small. */
static void mean_forward(const DvCall *call)
{
    const DvShape in = call->node->input_shape;
    const Span own = take_share(call, (Span){0, in.channels}, LANES);
    for (int c = own.first; c < own.end; c += LANES) {
        Vec sum = {0};
        for (int y = 0; y < in.height; y++) {
            Vec of_row = {0};
            for (int x = 0; x < in.width; x++)
                of_row += load(call->x[0] + (y * in.width + x) * in.channels + c);
            sum += of_row;
        }
        store_part(call->y + c, sum / (float)dv_shape_positions(in), in.channels - c);
    }
}

static void mean_backward(const DvCall *call)
{
    const DvShape in = call->node->input_shape;
    const float share = 1 / (float)dv_shape_positions(in);
    const Span own = take_positions(call, in);
    for (int p = own.first; p < own.end; p++) {
        float *dx = call->dx[0] + p * in.channels;
        for (int c = 0; c < in.channels; c += LANES)
            store_part(dx + c, share * load(call->dy + c) + (call->is_fresh[0] ? (Vec){0} : load(dx + c)),
                       in.channels - c);
    }
}

static const DvHostOp *choose_global(const DvNode *node)
{
    static const DvHostOp op = {NULL, mean_forward, mean_backward, .divides = true};
    return node->combine == DV_COMBINE_MEAN ? &op : &dv_plain_reduce;
}

const DvHostOp DV_ISA(dv_cpu_global_pool) = {.choose = choose_global};

/* ---- Average pooling ---- */

static void average(const DvCall *call)
{
    const DvNode *node = call->node;
    const DvWindow *window = &node->window;
    const int channels = node->shape.channels;
    for (int out = 0; out < dv_shape_positions(node->shape); out++) {
        const float share = dv_plain_find_share(node, out);
        if (!call->dy)
            memset(call->y + out * channels, 0, sizeof(float) * channels);
        for (int tap = 0; tap < window->y.size * window->x.size; tap++) {
            const int in = dv_plain_tap(node, out, tap / window->x.size, tap % window->x.size);
            if (in < 0)
                continue;
            const float *from = call->dy ? call->dy + out * channels : call->x[0] + in * channels;
            float *to = call->dy ? call->dx[0] + in * channels : call->y + out * channels;
            for (int c = 0; c < channels; c += LANES) {
                store_part(to + c, load(to + c) + share * load(from + c), channels - c);
            }
        }
    }
}

const DvHostOp DV_ISA(dv_cpu_average_pool) = {NULL, average, .backward = average};
