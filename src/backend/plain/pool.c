/* Max and average pooling. Element `i` of the output is channel i % channels at position i / channels. */
#include <math.h>

#include "backend/plain/plain.h"
#include "graph/formulas.h"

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

float dv_plain_find_share(const DvNode *node, int out)
{
    const DvWindow *window = &node->window;
    return 1 / (float)(dv_slide_count_averaged(window->y, out / node->shape.width, node->input_shape.height,
                                               window->count_padding) *
                       dv_slide_count_averaged(window->x, out % node->shape.width, node->input_shape.width,
                                               window->count_padding));
}

static void average(const DvCall *call)
{
    const DvNode *node = call->node;
    const DvWindow *window = &node->window;
    const int channels = node->shape.channels;
    if (!call->dy)
        memset(call->y, 0, sizeof(float) * dv_shape_size(node->shape));
    for (int out = 0; out < dv_shape_positions(node->shape); out++) {
        const float share = dv_plain_find_share(node, out);
        for (int tap = 0; tap < window->y.size * window->x.size; tap++) {
            const int in = dv_plain_tap(node, out, tap / window->x.size, tap % window->x.size);
            for (int c = 0; in >= 0 && call->dy && c < channels; c++)
                call->dx[0][in * channels + c] += share * call->dy[out * channels + c];
            for (int c = 0; in >= 0 && !call->dy && c < channels; c++)
                call->y[out * channels + c] += share * call->x[0][in * channels + c];
        }
    }
}

const DvHostOp dv_plain_average_pool = {.forward = average, .backward = average};
