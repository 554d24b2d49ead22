/* The operators that work on a whole row of values: softmax, the norms, and reductions. A warp takes each
 * row. */
#pragma once

#include "backend/cuda/launch.cuh"

namespace
{

constexpr int WARP = 32;

struct Row {
    int index, first, count, stride;

    /* Calls `visit` with the index of each of this lane's values. */
    template <typename Visit> __device__ __forceinline__ void each(Visit visit) const
    {
        for (int k = (int)threadIdx.x % WARP; k < count; k += WARP)
            visit(first + k * stride);
    }

    /* Joins what `read` gives for each value. All lanes get the same result. */
    template <typename Value, typename Join, typename Read>
    __device__ __forceinline__ Value fold(Value result, Join join, Read read) const
    {
        each([&](int i) { result = join(result, read(i)); });
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            result = join(result, __shfl_xor_sync(0xffffffff, result, distance));
        return result;
    }

    template <typename Read> __device__ __forceinline__ float sum(Read read) const
    {
        return fold(
            0.0F, [](float a, float b) { return a + b; }, read);
    }

    __device__ __forceinline__ float pick(DvCombine how, const float *values) const
    {
        return fold(
            values[first], [=](float a, float b) { return dv_formula_combine(how, a, b); },
            [=](int i) { return values[i]; });
    }
};

} // namespace

DV_DEVICE void softmax(const DvCudaCall &call, const Row &row)
{
    const bool is_log = call.node.op == DV_OP_LOG_SOFTMAX;
    if (call.dy) {
        const float sum = row.sum([&](int i) { return (is_log ? 1 : call.y[i]) * call.dy[i]; });
        row.each([&](int i) {
            call.dx[i] += is_log ? call.dy[i] - expf(call.y[i]) * sum : call.y[i] * (call.dy[i] - sum);
        });
        return;
    }
    const float top = row.pick(DV_COMBINE_MAX, call.x);
    const float sum = row.sum([&](int i) { return expf(call.x[i] - top); });
    row.each([&](int i) { call.y[i] = is_log ? call.x[i] - top - logf(sum) : expf(call.x[i] - top) / sum; });
}

DV_DEVICE void layer_norm(const DvCudaCall &call, const Row &row)
{
    const float count = (float)row.count;
    const float mean = row.sum([&](int i) { return call.x[i]; }) / count;
    const float squares = row.sum([&](int i) { return dv_square(call.x[i] - mean); });
    const float spread = sqrtf(squares / count + call.node.norm.epsilon);
    if (!call.dy) {
        row.each([&](int i) { call.y[i] = (call.x[i] - mean) / spread; });
        return;
    }
    const float sum = row.sum([&](int i) { return call.dy[i]; });
    const float product = row.sum([&](int i) { return call.dy[i] * call.y[i]; });
    row.each([&](int i) { call.dx[i] += (call.dy[i] - (sum + call.y[i] * product) / count) / spread; });
}

DV_DEVICE float find_lrn_base(const DvCudaCall &call, const Row &row, int i)
{
    const DvNorm &norm = call.node.norm;
    float base = norm.epsilon;
    for (int j = MAX(i - (norm.size - 1) / 2, row.first);
         j <= MIN(i + norm.size / 2, row.first + row.count - 1); j++)
        base += norm.alpha / (float)norm.size * call.x[j] * call.x[j];
    return base;
}

DV_DEVICE void lrn(const DvCudaCall &call, const Row &row)
{
    const DvNorm &norm = call.node.norm;
    row.each([&](int j) {
        const float scale = powf(find_lrn_base(call, row, j), -norm.beta);
        if (!call.dy) {
            call.y[j] = call.x[j] * scale;
            return;
        }
        float sum = 0;
        for (int i = MAX(j - norm.size / 2, row.first);
             i <= MIN(j + (norm.size - 1) / 2, row.first + row.count - 1); i++)
            sum += call.dy[i] * call.y[i] / find_lrn_base(call, row, i);
        call.dx[j] += call.dy[j] * scale - 2 * norm.alpha / (float)norm.size * norm.beta * sum * call.x[j];
    });
}

DV_DEVICE void reduce(const DvCudaCall &call, const Row &row)
{
    const DvCombine how = call.node.combine;
    const bool picks = how == DV_COMBINE_MAX || how == DV_COMBINE_MIN;
    const float parts = how == DV_COMBINE_MEAN ? (float)row.count : 1;
    if (!call.dy) {
        const float result =
            picks ? row.pick(how, call.x) : row.sum([&](int i) { return call.x[i]; }) / parts;
        if (threadIdx.x % WARP == 0)
            call.y[row.index] = result;
        return;
    }
    const auto find = [&](int i) { return call.x[i] == call.y[row.index] ? i : G_MAXINT; };
    const int picked = picks ? row.fold(
                                   G_MAXINT, [](int a, int b) { return MIN(a, b); }, find)
                             : -1;
    row.each([&](int i) {
        if (!picks || i == picked)
            call.dx[i] += call.dy[row.index] / parts;
    });
}

DV_BOTH int count_rows(const DvNode &node)
{
    const DvShape &in = node.input_shape;
    return node.op == DV_OP_GLOBAL_POOL ? in.channels : in.height * in.width;
}

/* All of a warp calls it, with the row's index in the batch. */
DV_DEVICE void run_row(const DvCudaCall &call, int index)
{
    const DvShape &in = call.node.input_shape;
    const Row row = call.node.op == DV_OP_GLOBAL_POOL
                        ? Row{index, index / in.channels * size_of(in) + index % in.channels,
                              in.height * in.width, in.channels}
                        : Row{index, index * in.channels, in.channels, 1};
    if (call.node.op == DV_OP_SOFTMAX || call.node.op == DV_OP_LOG_SOFTMAX)
        softmax(call, row);
    else if (call.node.op == DV_OP_LAYER_NORM)
        layer_norm(call, row);
    else if (call.node.op == DV_OP_LRN)
        lrn(call, row);
    else
        reduce(call, row);
}
