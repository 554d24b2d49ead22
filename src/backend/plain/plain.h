/* The `plain` back end: short, obvious loops that sum in doubles. The other back ends are checked against it,
 * and it against finite differences. */
#pragma once

#include "backend/host.h"

extern const DvHostOp dv_plain_conv, dv_plain_dense, dv_plain_max_pool, dv_plain_average_pool,
    dv_plain_constant, dv_plain_affine, dv_plain_prelu, dv_plain_curve, dv_plain_combine, dv_plain_gather,
    dv_plain_concat, dv_plain_dropout, dv_plain_softmax, dv_plain_layer_norm, dv_plain_lrn, dv_plain_reduce,
    dv_plain_matmul;

#define DV_PLAIN_OP(name)                                                                                    \
    const DvHostOp dv_plain_##name = {.forward = name##_forward, .backward = name##_backward}

/* What each tap counts for in an average pooling's window at output position `out`. */
float dv_plain_find_share(const DvNode *node, int out);

/* Where the channels of an output position start, in an input that may be broadcast. */
static inline int dv_plain_find_broadcast(DvShape input, DvShape output, int position)
{
    return (position / output.width % input.height * input.width + position % input.width) * input.channels;
}

/* The input position that tap (ky, kx) of the window at output position `out` reads, or -1 in the padding. */
static inline int dv_plain_tap(const DvNode *node, int out, int ky, int kx)
{
    const DvWindow *window = &node->window;
    const int y = out / node->shape.width * window->y.stride - window->y.pad_before + ky * window->y.dilation;
    const int x = out % node->shape.width * window->x.stride - window->x.pad_before + kx * window->x.dilation;
    const bool inside = y >= 0 && y < node->input_shape.height && x >= 0 && x < node->input_shape.width;
    return inside ? y * node->input_shape.width + x : -1;
}
