/* The operators that work value by value. Most are plain loops, which the compiler vectorises. */
#include "backend/cpu/curves.h"
#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"
#include "graph/formulas.h"

/* dx may be dy itself, which is no dependence between turns of a loop. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

#define VALUE_BY_VALUE .spread = spread_not, .divides = true, .passes_gradient = true

static Span take_values(const DvCall *call)
{
    const Span positions = take_positions(call, call->node->shape);
    return (Span){positions.first * call->node->shape.channels, positions.end * call->node->shape.channels};
}

/* Sets each y[i] of a span to an expression of x[i], or passes back one of dy[i]. */
#define SET_Y(span, expression)                                                                              \
    do {                                                                                                     \
        const float *x = call->x[0];                                                                         \
        float *y = call->y;                                                                                  \
        INDEPENDENT for (int i = (span).first; i < (span).end; i++) y[i] = (expression);                     \
    } while (0)

#define PASS_BACK(side, span, expression)                                                                    \
    do {                                                                                                     \
        const float *dy = call->dy;                                                                          \
        float *dx = call->dx[side];                                                                          \
        if (call->is_fresh[side]) {                                                                          \
            INDEPENDENT for (int i = (span).first; i < (span).end; i++) dx[i] = (expression);                \
        } else {                                                                                             \
            INDEPENDENT for (int i = (span).first; i < (span).end; i++) dx[i] += (expression);               \
        }                                                                                                    \
    } while (0)

/* ---- Moves and sums ---- */

static void pass_on(const DvCall *call)
{
    const Span own = take_values(call);
    for (int k = 0; k < dv_op_count_inputs(call->node->op); k++)
        if (call->dx[k] != call->dy)
            put_floats(call->dx[k] + own.first, call->dy + own.first, own.end - own.first, call->is_fresh[k]);
}

static void reshape_backward(const DvCall *call)
{
    const Span own = take_share(call, (Span){0, dv_call_size(call)}, LANES);
    if (call->dx[0] != call->dy)
        PASS_BACK(0, own, dy[i]);
}

const DvHostOp DV_ISA(dv_cpu_reshape) = {
    .backward = reshape_backward, .divides = true, .keeps_values = true, .passes_gradient = true};

static void add_forward(const DvCall *call)
{
    const Span own = take_values(call);
    const float *other = call->x[1];
    if (call->rectifies)
        SET_Y(own, x[i] + other[i] < 0 ? 0 : x[i] + other[i]);
    else
        SET_Y(own, x[i] + other[i]);
}

const DvHostOp DV_ISA(dv_cpu_add) = {NULL, add_forward, pass_on, VALUE_BY_VALUE, .can_rectify = true};

/* ---- Activations ---- */

static void relu_forward(const DvCall *call)
{
    const Span own = take_values(call);
    SET_Y(own, x[i] < 0 ? 0 : x[i]);
}

static void relu_backward(const DvCall *call)
{
    const Span own = take_values(call);
    for (int i = own.first; i < own.end; i += LANES) {
        Vec passed = mask(load(call->dy + i), load(call->y + i));
        if (!call->is_fresh[0])
            passed += load(call->dx[0] + i);
        store_part(call->dx[0] + i, passed, own.end - i);
    }
}

const DvHostOp DV_ISA(dv_cpu_relu) = {NULL, relu_forward, relu_backward, VALUE_BY_VALUE};

/* A slope can be infinite, as a root's is at 0, and must then not spoil a gradient that is 0. */
INLINE float scale_by_slope(float gradient, float slope)
{
    return gradient == 0 ? 0 : gradient * slope;
}

INLINE void run_function(const DvCall *call, DvFunction function)
{
    const Span own = take_values(call);
    const float *inputs = call->x[0];
    DvCurve curve = call->node->curve;
    curve.function = function;
    if (call->dy)
        PASS_BACK(0, own, scale_by_slope(dy[i], dv_formula_slope(&curve, inputs[i])));
    else
        SET_Y(own, dv_formula_value(&curve, x[i]));
}

typedef struct {
    Vec value, slope;
} Bend;

/* x times a share that rises with it. */
INLINE Bend scale_by_share(Vec x, Vec share, Vec rise)
{
    return (Bend){x * share, share + x * rise};
}

INLINE Bend bend_sigmoid(Vec x)
{
    const Vec y = sigmoid(x);
    return (Bend){y, y * (1 - y)};
}

INLINE Bend bend_swish(Vec x)
{
    const Bend share = bend_sigmoid(x);
    return scale_by_share(x, share.value, share.slope);
}

INLINE Bend bend_gelu(Vec x)
{
    return (Bend){x * rise(&normal_below, x), rise(&gelu_slope, x)};
}

/* (1 + tanh u) / 2 is the sigmoid of 2u. */
INLINE Bend bend_gelu_tanh(Vec x)
{
    const Bend share = bend_sigmoid(2 * DV_GELU_SCALE * (x + DV_GELU_CUBIC * x * x * x));
    return scale_by_share(x, share.value,
                          share.slope * (2 * DV_GELU_SCALE) * (1 + 3 * DV_GELU_CUBIC * x * x));
}

INLINE Bend bend_square(Vec x)
{
    return (Bend){x * x, 2 * x};
}

INLINE void run_bend(const DvCall *call, Bend (*bend)(Vec x), float gain)
{
    const Span own = take_values(call);
    const float *x = call->x[0];
    const float *dy = call->dy;
    const bool is_fresh = call->is_fresh[0];
    float *out = dy ? call->dx[0] : call->y;
    for (int i = own.first; !dy && i < own.end; i += LANES) {
        __builtin_prefetch(out + i + AHEAD, 1);
        store_part(out + i, gain * bend(load_part(x + i, own.end - i)).value, own.end - i);
    }
    for (int i = own.first; dy && i < own.end; i += LANES) {
        __builtin_prefetch(x + i + AHEAD);
        const Vec from = load_part(dy + i, own.end - i);
        Vec passed = pick(from != 0, from * gain * bend(load_part(x + i, own.end - i)).slope, (Vec){0});
        if (!is_fresh)
            passed += load_part(out + i, own.end - i);
        store_part(out + i, passed, own.end - i);
    }
}

static void run_sigmoid(const DvCall *call)
{
    run_bend(call, bend_sigmoid, 1);
}

const DvHostOp DV_ISA(dv_cpu_sigmoid) = {NULL, run_sigmoid, run_sigmoid, VALUE_BY_VALUE};

/* Those that are made of straight pieces or of an exponential get loops of their own. */
__attribute__((flatten)) static void run_curve(const DvCall *call)
{
    const DvFunction function = call->node->curve.function;
    const float gain = call->node->curve.gain;
    if (function == DV_FUNCTION_GELU)
        run_bend(call, bend_gelu, gain);
    else if (function == DV_FUNCTION_GELU_TANH)
        run_bend(call, bend_gelu_tanh, gain);
    else if (function == DV_FUNCTION_SWISH)
        run_bend(call, bend_swish, gain);
    else if (function == DV_FUNCTION_POWER && call->node->curve.a == 2)
        run_bend(call, bend_square, gain);
    else if (function == DV_FUNCTION_LEAKY_RELU)
        run_function(call, DV_FUNCTION_LEAKY_RELU);
    else if (function == DV_FUNCTION_CLIP)
        run_function(call, DV_FUNCTION_CLIP);
    else if (function == DV_FUNCTION_HARD_SIGMOID)
        run_function(call, DV_FUNCTION_HARD_SIGMOID);
    else if (function == DV_FUNCTION_HARD_SWISH)
        run_function(call, DV_FUNCTION_HARD_SWISH);
    else
        run_function(call, function);
}

const DvHostOp DV_ISA(dv_cpu_curve) = {NULL, run_curve, run_curve, VALUE_BY_VALUE};

/* ---- Scaling each channel ---- */

/* How many positions go together. Few channels are repeated, so that they fill vectors. */
static int count_together(const DvNode *node)
{
    return node->shape.channels < 4 * LANES ? 4 * LANES : 1;
}

static void prepare_scaling(const DvNode *node, DvPrepared *prepared)
{
    const int period = node->shape.channels * count_together(node);
    float *values = prepared->forward.values = dv_host_floats_new(2 * (gsize)period);
    for (int i = 0; i < period; i++) {
        values[i] = node->weights[i % node->shape.channels];
        values[period + i] = node->bias[i % node->shape.channels];
    }
}

static void run_scaling(const DvCall *call)
{
    const int period = call->node->shape.channels * count_together(call->node);
    const bool normalizes = call->node->op == DV_OP_NORMALIZE;
    const float *weights = call->prepared->forward.values;
    const float *bias = weights + period;
    const Span own = take_values(call);
    for (int first = own.first; first < own.end; first += period) {
        const Span run = {first, MIN(first + period, own.end)};
        if (call->dy && normalizes)
            PASS_BACK(0, run, dy[i] / weights[i - first]);
        else if (call->dy)
            PASS_BACK(0, run, dy[i] * weights[i - first]);
        else if (normalizes)
            SET_Y(run, (x[i] - bias[i - first]) / weights[i - first]);
        else
            SET_Y(run, x[i] * weights[i - first] + bias[i - first]);
    }
}

const DvHostOp DV_ISA(dv_cpu_affine) = {prepare_scaling, run_scaling, run_scaling, VALUE_BY_VALUE};

static const DvHostOp *choose_normalize(const DvNode *node)
{
    static const DvHostOp nothing = {.backward = pass_on, VALUE_BY_VALUE, .keeps_values = true};
    bool changes = false;
    for (int c = 0; c < node->shape.channels; c++)
        changes |= node->weights[c] != 1 || node->bias[c] != 0;
    return node->reversed ? dv_plain_backend.ops[DV_OP_NORMALIZE]
           : changes      ? &DV_ISA(dv_cpu_affine)
                          : &nothing;
}

const DvHostOp DV_ISA(dv_cpu_normalize) = {.choose = choose_normalize};
