/* The operators that only move values. Going backward, each value of the input gathers from its readers. */
#pragma once

#include "backend/cuda/launch.cuh"

/* How many values of the input one run of a gather's indices chooses from. */
DV_DEVICE int count_sources(const DvNode &node)
{
    return size_of(node.input_shape) / (size_of(node.shape) / node.n_indices);
}

DV_DEVICE float read_moved(const DvCudaCall &call, int i)
{
    const DvNode &node = call.node;
    const DvShape &in = node.input_shape;
    switch (node.op) {
    case DV_OP_CONSTANT:
        return node.weights[i % node.n_weights];
    case DV_OP_TO_PLANES: {
        const int position = take(i, in.height * in.width);
        const int c = take(i, in.channels);
        return call.x[i * size_of(in) + position * in.channels + c];
    }
    case DV_OP_GATHER: {
        const int source = node.indices[take(i, node.n_indices)];
        return source < 0 ? node.fill : call.x[i * count_sources(node) + source];
    }
    case DV_OP_CONCAT: {
        const int c = take(i, node.shape.channels);
        return c < in.channels ? call.x[i * in.channels + c]
                               : call.other[i * node.other_shape.channels + c - in.channels];
    }
    default:
        return call.x[i];
    }
}

DV_DEVICE float gather_moved(const DvCudaCall &call, int i)
{
    const DvNode &node = call.node;
    const DvShape &in = node.input_shape;
    switch (node.op) {
    case DV_OP_TO_PLANES: {
        const int c = take(i, in.channels);
        const int position = take(i, in.height * in.width);
        return call.dy[i * size_of(in) + c * in.height * in.width + position];
    }
    case DV_OP_GATHER: {
        const int *starts = node.indices + node.n_indices;
        const int *readers = starts + count_sources(node) + 1;
        const int source = take(i, count_sources(node));
        float sum = 0;
        for (int k = starts[source]; k < starts[source + 1]; k++)
            sum += call.dy[i * node.n_indices + readers[k]];
        return sum;
    }
    case DV_OP_CONCAT: {
        const int c = take(i, in.channels);
        return call.dy[i * node.shape.channels + c];
    }
    default:
        return call.dy[i];
    }
}

DV_DEVICE void move_forward(const DvCudaCall &call, int i)
{
    call.y[i] = read_moved(call, i);
}

DV_DEVICE void move_backward(const DvCudaCall &call, int i)
{
    call.dx[i] += gather_moved(call, i);
}
