/* Max pooling and the mean of each channel, with vectors across the channels. */
#include <math.h>

#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"

/* The input rows or columns that one window covers, without its padding. */
INLINE Span span_of(DvSlide slide, int out, int length)
{
    const int start = out * slide.stride - slide.pad_before;
    return (Span){MAX(start, 0), MIN(start + slide.size, length)};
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

static void forward(const DvCall *call)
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
        const Span rows = span_of(window.y, y, in.height);
        for (int x = xs.first; x < xs.end; x++) {
            const Span columns = span_of(window.x, x, in.width);
            for (int c = 0; c < out.channels; c += LANES)
                store_part(to + (y * out.width + x) * out.channels + c,
                           find_largest(from + (rows.first * in.width + columns.first) * in.channels + c, in,
                                        rows.end - rows.first, columns.end - columns.first, &place),
                           out.channels - c);
        }
    }
}

static void add_back(const DvCall *call, Span own)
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
        const Span rows = span_of(window.y, y, in.height);
        for (int x = xs.first; x < xs.end; x++) {
            const Span columns = span_of(window.x, x, in.width);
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
                        const Vec share = (Vec)((place == offset) & (Ints)passed);
                        store_part(dx + corner + offset, share + load(dx + corner + offset),
                                   out.channels - c);
                    }
                }
            }
        }
    }
}

static void backward(const DvCall *call)
{
    const int row = call->node->input_shape.width * call->node->input_shape.channels;
    const Span own = take_share(call, rows_of(call->area), 2);
    float *dx = call->dx[0];
    if (own.first >= own.end)
        return;
    if (call->is_fresh[0])
        memset(dx + own.first * row, 0, sizeof(float) * (own.end - own.first) * row);
    for (int i = own.first * row; !call->is_fresh[0] && call->rectifies && i < own.end * row; i++)
        dx[i] = call->x[0][i] > 0 ? dx[i] : 0;
    add_back(call, own);
}

/* ---- The commonest window, which halves both sides ---- */

static bool is_halving(const DvNode *node)
{
    const DvWindow *w = &node->window;
    return !node->rounds_up && w->y.size == 2 && w->x.size == 2 && w->y.stride == 2 && w->x.stride == 2 &&
           w->y.pad_before + w->y.pad_after + w->x.pad_before + w->x.pad_after == 0;
}

INLINE Vec larger_or_nan(Vec a, Vec b)
{
    return pick(is_nan(a), a, larger(a, b));
}

/* Stores whole vectors from left to right, so that each mends what the last spilled, up to `end`. */
INLINE void store_along(float *row, int at, Vec value, int end)
{
    store_part(row + at, value, end - at);
}

static void forward_halving(const DvCall *call)
{
    const int channels = call->node->shape.channels;
    const int row = call->node->input_shape.width * channels;
    const Span ys = take_share(call, rows_of(call->area), 1);
    const Span own = {call->area.x * channels, (call->area.x + call->area.width) * channels};
    for (int y = ys.first; y < ys.end; y++) {
        float *to = call->y + y * call->node->shape.width * channels;
        const float *from = call->x[0] + 2 * y * row;
        for (int at = own.first; at < own.end; at += channels) {
            for (int c = 0; c < channels; c += LANES) {
                const float *corner = from + 2 * at + c;
                store_along(to, at + c,
                            larger_or_nan(larger_or_nan(load(corner), load(corner + channels)),
                                          larger_or_nan(load(corner + row), load(corner + row + channels))),
                            own.end);
            }
        }
    }
}

/* One row of windows. Each of its gradients goes to the first value that equals the window's result. */
INLINE void set_back(const DvCall *call, int y, Span own, const bool is_narrow)
{
    const int channels = call->node->shape.channels;
    const int row = call->node->input_shape.width * channels;
    const bool masks = call->rectifies;
    const float *restrict results = call->y + y * call->node->shape.width * channels;
    const float *restrict dy = call->dy + y * call->node->shape.width * channels;
    const float *restrict from = call->x[0] + 2 * y * row;
    float *restrict top = call->dx[0] + 2 * y * row;
    for (int at = own.first; at < own.end; at += channels) {
        for (int c = 0; c < (is_narrow ? 1 : channels); c += LANES) {
            const Vec best = load(results + at + c);
            Vec left = masks ? mask(load(dy + at + c), best) : load(dy + at + c);
            UNROLLED
            for (int k = 0; k < 4; k++) {
                const int place = 2 * at + c + k % 2 * channels;
                const Ints wins = (load(from + k / 2 * row + place) == best) | -(k == 3);
                store_along(top + k / 2 * row, place, (Vec)(wins & (Ints)left),
                            is_narrow ? 2 * own.end : place - c + channels);
                left = (Vec)(~wins & (Ints)left);
            }
        }
    }
}

static void backward_halving(const DvCall *call)
{
    const DvNode *node = call->node;
    if (!call->is_fresh[0]) {
        backward(call);
        return;
    }
    const int row = node->input_shape.width * node->input_shape.channels;
    const Span ys =
        take_share(call, (Span){call->area.y / 2, count_blocks(call->area.y + call->area.height, 2)}, 1);
    const Span xs = find_readers(node->window.x, columns_of(call->area), node->shape.width);
    const Span own = {xs.first * node->shape.channels, xs.end * node->shape.channels};
    for (int y = ys.first; y < ys.end; y++) {
        /* An odd row or column is in no window. */
        if (y == node->shape.height || node->input_shape.width % 2)
            memset(call->dx[0] + 2 * y * row, 0, sizeof(float) * row * (y == node->shape.height ? 1 : 2));
        if (y < node->shape.height && node->shape.channels <= LANES)
            set_back(call, y, own, true);
        else if (y < node->shape.height)
            set_back(call, y, own, false);
    }
}

static const DvHostOp *choose_max(const DvNode *node)
{
    static const DvHostOp any = {
        NULL, forward, backward, .spread = spread_by_window, .divides = true, .can_mask = true};
    static const DvHostOp halving = {NULL,
                                     forward_halving,
                                     backward_halving,
                                     .spread = spread_by_window,
                                     .divides = true,
                                     .can_mask = true};
#ifdef __AVX512F__
    if (2 * node->shape.channels <= LANES) /* The wider vectors would only straddle more lines of the cache */
        return dv_cpu_backend_avx2.ops[DV_OP_MAX_POOL]->choose(node);
#endif
    return node->window.y.dilation > 1 || node->window.x.dilation > 1 ? &dv_plain_max_pool
           : is_halving(node)                                         ? &halving
                                                                      : &any;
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
