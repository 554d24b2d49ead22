/* What all kernels share. They keep to the part of CUDA that tests/gpu/emulation also has. */
#pragma once

#include <cuda_runtime.h>

#define DV_DEVICE static __device__ __forceinline__
#define DV_BOTH static __host__ __device__ __forceinline__
#define DV_FORMULA DV_DEVICE
#define DV_REAL float

#include "backend/cuda/kernels.h"
#include "graph/formulas.h"

#ifndef DV_SHARED
#define DV_SHARED(type, name) __shared__ type name
#endif

/* In place of <<<>>>. Grids and blocks have one dimension, since a grid's others end at 65,535. */
template <typename... Parameters> struct Launch {
    DvQueue *queue;
    void (*kernel)(Parameters...);
    int blocks;

    void operator()(Parameters... arguments) const
    {
        void *addresses[] = {&arguments...};
        if (queue->status == cudaSuccess && blocks > 0)
            queue->status =
                cudaLaunchKernel(kernel, dim3(blocks), dim3(DV_CUDA_BLOCK), addresses, 0, queue->stream);
    }
};

template <typename... Parameters>
static Launch<Parameters...> launch(DvQueue *queue, void (*kernel)(Parameters...), int blocks)
{
    return {queue, kernel, blocks};
}

DV_BOTH int divide_up(int count, int by)
{
    return (count + by - 1) / by;
}

DV_BOTH int size_of(const DvShape &shape)
{
    return shape.height * shape.width * shape.channels;
}

DV_DEVICE int thread_index()
{
    return (int)(blockIdx.x * DV_CUDA_BLOCK + threadIdx.x);
}

/* Takes the next digit off a flat index. */
DV_DEVICE int take(int &index, int base)
{
    const int digit = index % base;
    index /= base;
    return digit;
}

using Visitor = void (*)(const DvCudaCall &call, int i);

/* A kernel that calls a function for each `i` below a total. */
template <Visitor visit> static __global__ void run_each(const DvCudaCall call, int total)
{
    if (thread_index() < total)
        visit(call, thread_index());
}

/* Runs it for each value that the batch has of a shape. */
template <Visitor visit> static void for_each(DvQueue *queue, const DvCudaCall &call, DvShape shape)
{
    const int total = call.count * size_of(shape);
    launch(queue, run_each<visit>, divide_up(total, DV_CUDA_BLOCK))(call, total);
}

/* NaN stays NaN. */
DV_DEVICE float relu(float x)
{
    return x < 0 ? 0 : x;
}

DV_DEVICE float activate(DvOp op, const DvCurve &curve, float x)
{
    switch (op) {
    case DV_OP_RELU:
        return relu(x);
    case DV_OP_TANH:
        return tanhf(x);
    case DV_OP_SIGMOID:
        return dv_sigmoid(x);
    default:
        return dv_formula_value(&curve, x);
    }
}

DV_DEVICE float read_gradient(const DvGradientPlace &place, int index)
{
    return place.values && *place.holds ? place.values[index] : 0;
}

DV_DEVICE void pass_back(const DvEpilogue &epilogue, int index, float sum)
{
    sum += read_gradient(epilogue.input, index);
    if (!epilogue.rectified) {
        epilogue.input.values[index] = sum;
        return;
    }
    sum = (epilogue.rectified[index] > 0 ? sum : 0) + read_gradient(epilogue.addition, index);
    epilogue.before[0].values[index] = sum + read_gradient(epilogue.before[0], index);
    if (epilogue.before[1].values)
        epilogue.before[1].values[index] = sum + read_gradient(epilogue.before[1], index);
}

/* An epilogue up to its activation. Returns what that is to take. */
DV_DEVICE float store_sum(const DvEpilogue &epilogue, int index, int channel, float sum)
{
    if (!epilogue.out) {
        pass_back(epilogue, index, sum);
        return 0;
    }
    sum += epilogue.bias ? epilogue.bias[channel] : 0;
    epilogue.out[index] = sum;
    if (epilogue.added)
        epilogue.added[index] = sum += epilogue.residual[index];
    return sum;
}

DV_DEVICE void emit(const DvEpilogue &epilogue, int index, int channel, float sum)
{
    sum = store_sum(epilogue, index, channel, sum);
    if (epilogue.activated)
        epilogue.activated[index] = activate(epilogue.activation, epilogue.curve, sum);
}
