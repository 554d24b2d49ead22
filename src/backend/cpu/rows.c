/* The operators that work on the channels of each position: softmax, the layer norm, sums and means. */
#include <math.h>

#include "backend/cpu/curves.h"
#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"

/* Going forward, `dy` and `dx` are NULL. */
typedef struct {
    const DvNode *node;
    int count;
    const float *x, *dy;
    float *y, *dx;
    bool is_fresh;
} Row;

/* Runs a statement for the `left` values from `i` on. All but the last time that is a constant. */
#define EACH_VECTOR(...)                                                                                     \
    do {                                                                                                     \
        int i = 0;                                                                                           \
        for (const int left = LANES; i + LANES <= row.count; i += LANES) {                                   \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        for (const int left = row.count - i; i < row.count; i += LANES) {                                    \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)

INLINE void for_each_row(const DvCall *call, void (*visit)(Row row))
{
    const int count = call->node->input_shape.channels;
    const int results = call->node->shape.channels;
    const Span own = take_positions(call, call->node->shape);
    for (int p = own.first; p < own.end; p++)
        visit((Row){call->node, count, call->x[0] + p * count, call->dy ? call->dy + p * results : NULL,
                    call->y + p * results, call->dy ? call->dx[0] + p * count : NULL, call->is_fresh[0]});
}

/* The lanes past the row's end are `fill`. */
INLINE Vec trim(int left, Vec value, float fill)
{
    static const int lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return left >= LANES ? value : pick(*(const Ints *)lanes < left, value, splat(fill));
}

INLINE void pass_back(Row row, int i, int left, Vec gradient)
{
    if (!row.is_fresh)
        gradient += load_part(row.dx + i, left);
    store_part(row.dx + i, gradient, left);
}

INLINE float add_up(Row row, const float *values)
{
    Vec sum = {0};
    EACH_VECTOR(sum += load_part(values + i, left));
    return sum_lanes(sum);
}

INLINE float add_products(Row row)
{
    Vec sum = {0};
    EACH_VECTOR({
        __builtin_prefetch(row.y + i + AHEAD);
        sum += load_part(row.y + i, left) * load_part(row.dy + i, left);
    });
    return sum_lanes(sum);
}

INLINE void softmax(Row row)
{
    Vec tops = splat(-INFINITY);
    EACH_VECTOR(tops = larger(tops, trim(left, load_part(row.x + i, left), -INFINITY)));
    float top = tops[0];
    UNROLLED
    for (int lane = 1; lane < LANES; lane++)
        top = MAX(top, tops[lane]);
    Vec sum = {0};
    EACH_VECTOR({
        __builtin_prefetch(row.y + i + AHEAD, 1);
        const Vec power = trim(left, exponential(load_part(row.x + i, left) - top), 0);
        store_part(row.y + i, power, left);
        sum += power;
    });
    const float share = 1 / sum_lanes(sum);
    EACH_VECTOR(store_part(row.y + i, load_part(row.y + i, left) * share, left));
}

INLINE void softmax_back(Row row)
{
    const float sum = add_products(row);
    EACH_VECTOR(pass_back(row, i, left, load_part(row.y + i, left) * (load_part(row.dy + i, left) - sum)));
}

/* Returns one over the spread. */
INLINE float measure(Row row, float *mean)
{
    Vec squares = {0};
    *mean = add_up(row, row.x) / (float)row.count;
    EACH_VECTOR({
        __builtin_prefetch(row.x + i + AHEAD);
        const Vec offset = trim(left, load_part(row.x + i, left) - *mean, 0);
        squares += offset * offset;
    });
    return 1 / sqrtf(sum_lanes(squares) / (float)row.count + row.node->norm.epsilon);
}

INLINE void layer_norm(Row row)
{
    float mean = 0;
    const float scale = measure(row, &mean);
    EACH_VECTOR(store_part(row.y + i, (load_part(row.x + i, left) - mean) * scale, left));
}

INLINE void layer_norm_back(Row row)
{
    float mean = 0;
    const float scale = measure(row, &mean);
    const float sum = add_up(row, row.dy) / (float)row.count;
    const float product = add_products(row) / (float)row.count;
    EACH_VECTOR(pass_back(
        row, i, left, (load_part(row.dy + i, left) - sum - load_part(row.y + i, left) * product) * scale));
}

INLINE float get_parts(Row row)
{
    return row.node->combine == DV_COMBINE_MEAN ? (float)row.count : 1;
}

INLINE void reduce(Row row)
{
    *row.y = add_up(row, row.x) / get_parts(row);
}

INLINE void reduce_back(Row row)
{
    EACH_VECTOR(pass_back(row, i, left, splat(*row.dy / get_parts(row))));
}

#define BY_ROW(name)                                                                                         \
    static void run_##name(const DvCall *call)                                                               \
    {                                                                                                        \
        if (call->dy)                                                                                        \
            for_each_row(call, name##_back);                                                                 \
        else                                                                                                 \
            for_each_row(call, name);                                                                        \
    }                                                                                                        \
    static const DvHostOp name##_by_row = {NULL, run_##name, run_##name, .spread = spread_not,               \
                                           .divides = true}

BY_ROW(softmax);
BY_ROW(layer_norm);
BY_ROW(reduce);

/* A model's last softmax is one row, which costs nothing and is worth its doubles. */
static const DvHostOp *choose(const DvNode *node)
{
    if (node->op == DV_OP_SOFTMAX)
        return dv_shape_positions(node->shape) > 1 ? &softmax_by_row : &dv_plain_softmax;
    if (node->op == DV_OP_REDUCE)
        return node->combine == DV_COMBINE_ADD || node->combine == DV_COMBINE_MEAN ? &reduce_by_row
                                                                                   : &dv_plain_reduce;
    return &layer_norm_by_row;
}

const DvHostOp DV_ISA(dv_cpu_rows) = {.choose = choose};
