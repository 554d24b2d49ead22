/* Max and average pooling. Element `i` of the output is channel i % channels at position i / channels. */
#include <math.h>

#include "backend/plain/plain.h"

/* The index in x that a tap of output element `i` reads, or -1 in the padding. */
static int tap_index(const DvNode *node, int i, int tap)
{
    const int channels = node->shape.channels;
    const int in = dv_plain_tap(node, i / channels, tap / node->window.x.size, tap % node->window.x.size);
    return in < 0 ? -1 : in * channels + i % channels;
}

static int find_largest(const DvNode *node, const float *x, int i)
{
    int best = -1;
    for (int tap = 0; tap < node->window.y.size * node->window.x.size; tap++) {
        const int in = tap_index(node, i, tap);
        if (in >= 0 && (best < 0 || x[in] > x[best] || isnan(x[in])))
            best = in;
    }
    return best;
}

static void max_forward(const DvCall *call)
{
    for (int i = 0; i < dv_shape_size(call->node->shape); i++)
        call->y[i] = call->x[0][find_largest(call->node, call->x[0], i)];
}

static void max_backward(const DvCall *call)
{
    for (int i = 0; i < dv_shape_size(call->node->shape); i++)
        call->dx[0][find_largest(call->node, call->x[0], i)] += call->dy[i];
}

const DvHostOp dv_plain_max_pool = {.forward = max_forward, .backward = max_backward};

static int count_averaged(const DvNode *node, int i)
{
    int count = 0;
    for (int tap = 0; tap < node->window.y.size * node->window.x.size; tap++)
        count += node->window.count_padding || tap_index(node, i, tap) >= 0;
    return count;
}

static void average_forward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int i = 0; i < dv_shape_size(node->shape); i++) {
        double sum = 0;
        for (int tap = 0; tap < node->window.y.size * node->window.x.size; tap++) {
            const int in = tap_index(node, i, tap);
            if (in >= 0)
                sum += call->x[0][in];
        }
        call->y[i] = (float)(sum / count_averaged(node, i));
    }
}

static void average_backward(const DvCall *call)
{
    const DvNode *node = call->node;
    for (int i = 0; i < dv_shape_size(node->shape); i++) {
        const float share = call->dy[i] / (float)count_averaged(node, i);
        for (int tap = 0; tap < node->window.y.size * node->window.x.size; tap++) {
            const int in = tap_index(node, i, tap);
            if (in >= 0)
                call->dx[0][in] += share;
        }
    }
}

const DvHostOp dv_plain_average_pool = {.forward = average_forward, .backward = average_backward};
