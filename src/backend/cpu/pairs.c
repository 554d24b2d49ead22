/* Arithmetic on two inputs, either of which may be broadcast. */
#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"

/* ---- A map times one value for each channel, as in squeeze-and-excitation ---- */

static int find_gate(const DvNode *node)
{
    return dv_shape_equal(node->input_shape, node->shape) ? 1 : 0;
}

static void gate_forward(const DvCall *call)
{
    const DvShape shape = call->node->shape;
    const Span own = take_positions(call, shape);
    const float *gate = call->x[find_gate(call->node)];
    const float *map = call->x[!find_gate(call->node)];
    for (int at = own.first * shape.channels; at < own.end * shape.channels; at += shape.channels)
        for (int c = 0; c < shape.channels; c += LANES)
            store_part(call->y + at + c, load(map + at + c) * load(gate + c), shape.channels - c);
}

static void gate_backward(const DvCall *call)
{
    const DvShape shape = call->node->shape;
    const int side = find_gate(call->node);
    const Span own = take_share(call, (Span){0, shape.channels}, LANES);
    const bool sets = call->is_fresh[!side];
    const float *gate = call->x[side];
    const float *map = call->x[!side];
    const float *dy = call->dy;
    float *dgate = call->dx[side];
    float *dmap = call->dx[!side];
    if (call->is_fresh[side])
        memset(dgate + own.first, 0, sizeof(float) * (own.end - own.first));
    for (int at = 0; at < dv_shape_size(shape); at += shape.channels) {
        for (int c = own.first; c < own.end; c += LANES) {
            const Vec gradient = load(dy + at + c);
            store(dgate + c, accumulate(load(dgate + c), gradient, load(map + at + c)));
            store_part(dmap + at + c,
                       accumulate(sets ? (Vec){0} : load(dmap + at + c), gradient, load(gate + c)),
                       shape.channels - c);
        }
    }
}

/* ---- Any other sum, difference, product or quotient ---- */

/* One input at one position. */
typedef struct {
    const float *x;
    float *dx;   /* NULL if no gradient is wanted */
    bool is_one; /* It has one value for all the channels */
} Side;

INLINE Side find_side(const DvCall *call, int k, int position)
{
    const DvShape own = k == 0 ? call->node->input_shape : call->node->other_shape;
    const int at = dv_plain_find_broadcast(own, call->node->shape, position);
    return (Side){call->x[k] + at, call->dy && !call->prepared->is_constant[k] ? call->dx[k] + at : NULL,
                  own.channels == 1};
}

INLINE Vec take(Side side, int c)
{
    return side.is_one ? splat(*side.x) : load(side.x + c);
}

/* The slope can be infinite, and must then not spoil a gradient that is 0, as it is past the last channel. */
INLINE void pass_back(Side side, int c, int left, Vec dy, Vec slope)
{
    const Vec gradient = pick(dy != 0, dy * slope, (Vec){0});
    if (side.dx && side.is_one)
        *side.dx += sum_lanes(gradient);
    else if (side.dx)
        store_part(side.dx + c, load(side.dx + c) + gradient, left);
}

typedef struct {
    Vec value, by_first, by_second;
} Outcome;

INLINE Outcome work_out(DvCombine how, Vec a, Vec b)
{
    switch (how) {
    case DV_COMBINE_ADD:
        return (Outcome){a + b, splat(1), splat(1)};
    case DV_COMBINE_SUBTRACT:
        return (Outcome){a - b, splat(1), splat(-1)};
    case DV_COMBINE_MULTIPLY:
        return (Outcome){a * b, b, a};
    default:
        return (Outcome){a / b, 1 / b, -a / b / b};
    }
}

INLINE void run_pair(const DvCall *call, DvCombine how)
{
    const int channels = call->node->shape.channels;
    for (int p = 0; p < dv_shape_positions(call->node->shape); p++) {
        const Side first = find_side(call, 0, p);
        const Side second = find_side(call, 1, p);
        for (int c = 0; c < channels; c += LANES) {
            const Vec a = take(first, c);
            const Vec b = take(second, c);
            const Outcome outcome = work_out(how, a, b);
            if (!call->dy) {
                store_part(call->y + p * channels + c, outcome.value, channels - c);
                continue;
            }
            const Vec dy = load_part(call->dy + p * channels + c, channels - c);
            pass_back(first, c, channels - c, dy, outcome.by_first);
            pass_back(second, c, channels - c, dy, outcome.by_second);
        }
    }
}

static void run_arithmetic(const DvCall *call)
{
    if (call->node->combine == DV_COMBINE_ADD)
        run_pair(call, DV_COMBINE_ADD);
    else if (call->node->combine == DV_COMBINE_MULTIPLY)
        run_pair(call, DV_COMBINE_MULTIPLY);
    else
        run_pair(call, call->node->combine);
}

static const DvHostOp *choose_combine(const DvNode *node)
{
    static const DvHostOp gating = {NULL, gate_forward, gate_backward, .divides = true};
    static const DvHostOp arithmetic = {NULL, run_arithmetic, .backward = run_arithmetic};
    const DvShape map = find_gate(node) ? node->input_shape : node->other_shape;
    const DvShape gate = find_gate(node) ? node->other_shape : node->input_shape;
    return node->combine == DV_COMBINE_MULTIPLY && dv_shape_positions(map) > 1 &&
                   dv_shape_equal(map, node->shape) && dv_shape_equal(gate, dv_shape_flat(map.channels))
               ? &gating
           : node->combine <= DV_COMBINE_DIVIDE ? &arithmetic
                                                : &dv_plain_combine;
}

const DvHostOp DV_ISA(dv_cpu_combine) = {.choose = choose_combine};
