/* The operators that work on each value, or on each pair, by itself; and those that only move values. */
#include "backend/plain/plain.h"
#include "base/random.h"
#include "graph/formulas.h"

static void constant_forward(const DvCall *call)
{
    memcpy(call->y, call->node->weights, sizeof(float) * dv_call_size(call));
}

static void constant_backward(const DvCall *call)
{
}

static void affine_forward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int start = 0; start < dv_call_size(call); start += node->n_weights)
        for (int c = 0; c < node->n_weights; c++)
            call->y[start + c] = call->x[0][start + c] * node->weights[c] + node->bias[c];
}

static void affine_backward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int start = 0; start < dv_call_size(call); start += node->n_weights)
        for (int c = 0; c < node->n_weights; c++)
            call->dx[0][start + c] += call->dy[start + c] * node->weights[c];
}

static float get_prelu_slope(const DvCall *call, int i)
{
    return call->x[0][i] > 0 ? 1 : call->node->weights[i % call->node->n_weights];
}

static void prelu_forward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->y[i] = call->x[0][i] * get_prelu_slope(call, i);
}

static void prelu_backward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->dx[0][i] += call->dy[i] * get_prelu_slope(call, i);
}

static void curve_forward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        call->y[i] = dv_formula_value(&call->node->curve, call->x[0][i]);
}

/* A slope can be infinite, as a root's is at 0, and must then not spoil a gradient that is 0. */
static void curve_backward(const DvCall *call)
{
    for (int i = 0; i < dv_call_size(call); i++)
        if (call->dy[i] != 0)
            call->dx[0][i] += call->dy[i] * dv_formula_slope(&call->node->curve, call->x[0][i]);
}

static void combine(const DvCall *call, bool backward)
{
    const DvNode *node = call->node;
    for (int p = 0, i = 0; p < dv_shape_positions(node->shape); p++) {
        int a = dv_plain_find_broadcast(node->input_shape, node->shape, p);
        int b = dv_plain_find_broadcast(node->other_shape, node->shape, p);
        for (int c = 0; c<node->shape.channels; c++, i++, a += node->input_shape.channels> 1,
                 b += node->other_shape.channels > 1) {
            if (!backward) {
                call->y[i] = (float)dv_formula_combine(node->combine, call->x[0][a], call->x[1][b]);
            } else if (call->dy[i] != 0) {
                call->dx[0][a] += (float)(call->dy[i] * dv_formula_combine_slope(node->combine, call->x[0][a],
                                                                                 call->x[1][b], 0));
                call->dx[1][b] += (float)(call->dy[i] * dv_formula_combine_slope(node->combine, call->x[0][a],
                                                                                 call->x[1][b], 1));
            }
        }
    }
}

static void combine_forward(const DvCall *call)
{
    combine(call, false);
}

static void combine_backward(const DvCall *call)
{
    combine(call, true);
}

static void gather_forward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int start = 0, from = 0; start < dv_call_size(call);
         start += node->n_indices, from += node->input_shape.channels)
        for (int i = 0; i < node->n_indices; i++)
            call->y[start + i] = node->indices[i] < 0 ? node->fill : call->x[0][from + node->indices[i]];
}

static void gather_backward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int start = 0, from = 0; start < dv_call_size(call);
         start += node->n_indices, from += node->input_shape.channels)
        for (int i = 0; i < node->n_indices; i++)
            if (node->indices[i] >= 0)
                call->dx[0][from + node->indices[i]] += call->dy[start + i];
}

/* to += from, at the values that are kept. Those are scaled up, so that the sum stays as it was on average.
 */
static void add_kept(const DvCall *call, const float *from, float *to)
{
    const float dropped = call->noise ? call->node->dropped : 0;
    DvRandom random = dv_random_stream(call->noise, call->node->inputs[0]);
    for (int i = 0; i < dv_call_size(call); i++)
        to[i] += dv_random_between(&random, 0, 1) < dropped ? 0 : from[i] / (1 - dropped);
}

static void dropout_forward(const DvCall *call)
{
    memset(call->y, 0, sizeof(float) * dv_call_size(call));
    add_kept(call, call->x[0], call->y);
}

static void dropout_backward(const DvCall *call)
{
    add_kept(call, call->dy, call->dx[0]);
}

static void concat_forward(const DvCall *call)
{
    const int first = call->node->input_shape.channels;
    const int second = call->node->other_shape.channels;
    for (int p = 0; p < dv_shape_positions(call->node->shape); p++) {
        memcpy(call->y + p * (first + second), call->x[0] + p * first, sizeof(float) * first);
        memcpy(call->y + p * (first + second) + first, call->x[1] + p * second, sizeof(float) * second);
    }
}

static void concat_backward(const DvCall *call)
{
    const int widths[] = {call->node->input_shape.channels, call->node->other_shape.channels};
    const float *dy = call->dy;
    for (int p = 0; p < dv_shape_positions(call->node->shape); p++)
        for (int side = 0; side < 2; dy += widths[side++])
            for (int c = 0; c < widths[side]; c++)
                call->dx[side][p * widths[side] + c] += dy[c];
}

DV_PLAIN_OP(constant);
DV_PLAIN_OP(affine);
DV_PLAIN_OP(prelu);
DV_PLAIN_OP(curve);
DV_PLAIN_OP(combine);
DV_PLAIN_OP(gather);
DV_PLAIN_OP(concat);
DV_PLAIN_OP(dropout);
