/* The operators that work on a whole row of values: softmax, the norms, and reductions. */
#include <math.h>

#include "backend/plain/plain.h"
#include "graph/formulas.h"

/* The channels of one position. Going forward, `dy` and `dx` are NULL. */
typedef struct {
    const DvNode *node;
    int count;
    const float *x, *dy;
    float *y, *dx;
} Row;

static void for_each_row(const DvCall *call, void (*visit)(Row row))
{
    const int count = call->node->shape.channels;
    for (int i = 0; i < dv_shape_size(call->node->shape); i += count)
        visit((Row){call->node, count, call->x[0] + i, call->dy ? call->dy + i : NULL, call->y + i,
                    call->dy ? call->dx[0] + i : NULL});
}

static void softmax_row(Row row)
{
    double top = row.x[0];
    double sum = 0;
    for (int i = 1; i < row.count; i++)
        top = fmax(top, row.x[i]);
    for (int i = 0; i < row.count; i++)
        sum += exp(row.x[i] - top);
    for (int i = 0; i < row.count; i++)
        row.y[i] =
            (float)(row.node->op == DV_OP_SOFTMAX ? exp(row.x[i] - top) / sum : row.x[i] - top - log(sum));
}

/* dx[i] += y[i] · (dy[i] − Σ y[j] · dy[j]), or for its log, dy[i] − exp(y[i]) · Σ dy[j] */
static void softmax_row_back(Row row)
{
    const bool is_log = row.node->op == DV_OP_LOG_SOFTMAX;
    double sum = 0;
    for (int i = 0; i < row.count; i++)
        sum += (is_log ? 1 : (double)row.y[i]) * row.dy[i];
    for (int i = 0; i < row.count; i++)
        row.dx[i] += (float)(is_log ? row.dy[i] - expf(row.y[i]) * sum : row.y[i] * (row.dy[i] - sum));
}

static double measure_spread(Row row, double *mean)
{
    double squares = 0;
    *mean = 0;
    for (int i = 0; i < row.count; i++)
        *mean += row.x[i];
    *mean /= row.count;
    for (int i = 0; i < row.count; i++)
        squares += (row.x[i] - *mean) * (row.x[i] - *mean);
    return sqrt(squares / row.count + row.node->norm.epsilon);
}

static void layer_norm_row(Row row)
{
    double mean = 0;
    const double spread = measure_spread(row, &mean);
    for (int i = 0; i < row.count; i++)
        row.y[i] = (float)((row.x[i] - mean) / spread);
}

/* dx[i] += (dy[i] − mean(dy) − y[i] · mean(dy · y)) / spread */
static void layer_norm_row_back(Row row)
{
    double mean = 0;
    double sum = 0;
    double product = 0;
    const double spread = measure_spread(row, &mean);
    for (int i = 0; i < row.count; i++) {
        sum += row.dy[i];
        product += (double)row.dy[i] * row.y[i];
    }
    for (int i = 0; i < row.count; i++)
        row.dx[i] += (float)((row.dy[i] - (sum + row.y[i] * product) / row.count) / spread);
}

/* y[i] = x[i] / base^beta, with base = epsilon + alpha · the mean of x[j]² over the window */
static void lrn_row(Row row)
{
    const DvNorm norm = row.node->norm;
    for (int i = 0; i < row.count; i++) {
        const int first = MAX(i - (norm.size - 1) / 2, 0);
        const int last = MIN(i + norm.size / 2, row.count - 1);
        double base = norm.epsilon;
        for (int j = first; j <= last; j++)
            base += (double)norm.alpha / norm.size * row.x[j] * row.x[j];
        if (!row.dy) {
            row.y[i] = (float)(row.x[i] * pow(base, -norm.beta));
            continue;
        }
        row.dx[i] += (float)(row.dy[i] * pow(base, -norm.beta));
        for (int j = first; j <= last; j++)
            row.dx[j] -=
                (float)(2.0 * norm.alpha / norm.size * norm.beta * row.dy[i] * row.y[i] / base * row.x[j]);
    }
}

#define BY_ROW(name, ahead, back)                                                                            \
    static void name##_forward(const DvCall *call)                                                           \
    {                                                                                                        \
        for_each_row(call, ahead);                                                                           \
    }                                                                                                        \
    static void name##_backward(const DvCall *call)                                                          \
    {                                                                                                        \
        for_each_row(call, back);                                                                            \
    }                                                                                                        \
    DV_PLAIN_OP(name)

BY_ROW(softmax, softmax_row, softmax_row_back);
BY_ROW(layer_norm, layer_norm_row, layer_norm_row_back);
BY_ROW(lrn, lrn_row, lrn_row);

/* Each output comes from a channel's positions in a global pooling, and else from a position's channels. */
static void reduce(const DvCall *call, bool backward)
{
    const DvNode *node = call->node;
    const int outputs = dv_shape_size(node->shape);
    const int count = dv_shape_size(node->input_shape) / outputs;
    const int stride = node->op == DV_OP_GLOBAL_POOL ? outputs : 1;
    const bool picks = node->combine == DV_COMBINE_MAX || node->combine == DV_COMBINE_MIN;
    const double share = node->combine == DV_COMBINE_MEAN ? 1.0 / count : 1;
    for (int i = 0; i < outputs; i++) {
        const int start = node->op == DV_OP_GLOBAL_POOL ? i : i * count;
        const float *x = call->x[0] + start;
        double result = x[0];
        for (int k = 1; !backward && k < count; k++)
            result =
                picks ? dv_formula_combine(node->combine, result, x[k * stride]) : result + x[k * stride];
        if (!backward)
            call->y[i] = (float)(result * share);
        for (int k = 0; backward && k < count; k++) {
            if (picks && x[k * stride] != call->y[i])
                continue;
            call->dx[0][start + k * stride] += (float)(call->dy[i] * share);
            if (picks)
                break;
        }
    }
}

static void reduce_forward(const DvCall *call)
{
    reduce(call, false);
}

static void reduce_backward(const DvCall *call)
{
    reduce(call, true);
}

DV_PLAIN_OP(reduce);
