/* The operators that work on each value, or on each pair, by itself. */
#pragma once

#include "backend/cuda/launch.cuh"

DV_DEVICE int normalize_source(const DvNode &node, int i)
{
    const int c = i % node.shape.channels;
    return node.reversed ? i - c + (node.shape.channels - 1 - c) : i;
}

DV_DEVICE float prelu_slope(const DvCudaCall &call, int i)
{
    return call.x[i] > 0 ? 1 : call.node.weights[i % call.node.shape.channels];
}

DV_DEVICE void values_forward(const DvCudaCall &call, int i)
{
    const DvNode &node = call.node;
    const int c = i % node.shape.channels;
    switch (node.op) {
    case DV_OP_NORMALIZE:
        call.y[i] = (call.x[normalize_source(node, i)] - node.bias[c]) / node.weights[c];
        break;
    case DV_OP_AFFINE:
        call.y[i] = call.x[i] * node.weights[c] + node.bias[c];
        break;
    case DV_OP_PRELU:
        call.y[i] = call.x[i] * prelu_slope(call, i);
        break;
    case DV_OP_ADD:
        call.y[i] = call.x[i] + call.other[i];
        break;
    default:
        call.y[i] = activate(node.op, node.curve, call.x[i]);
    }
}

/* A slope can be infinite, as a root's is at 0, and must then not spoil a gradient that is 0. */
DV_DEVICE void values_backward(const DvCudaCall &call, int i)
{
    const DvNode &node = call.node;
    const float dy = call.dy[i];
    if (dy == 0)
        return;
    switch (node.op) {
    case DV_OP_NORMALIZE:
        call.dx[normalize_source(node, i)] += dy / node.weights[i % node.shape.channels];
        break;
    case DV_OP_AFFINE:
        call.dx[i] += dy * node.weights[i % node.shape.channels];
        break;
    case DV_OP_PRELU:
        call.dx[i] += dy * prelu_slope(call, i);
        break;
    case DV_OP_ADD:
        call.dx[i] += dy;
        call.dother[i] += dy;
        break;
    case DV_OP_RELU:
        if (call.y[i] > 0)
            call.dx[i] += dy;
        break;
    case DV_OP_TANH:
        call.dx[i] += dy * (1 - call.y[i] * call.y[i]);
        break;
    case DV_OP_SIGMOID:
        call.dx[i] += dy * call.y[i] * (1 - call.y[i]);
        break;
    default:
        call.dx[i] += dy * dv_formula_slope(&node.curve, call.x[i]);
    }
}
