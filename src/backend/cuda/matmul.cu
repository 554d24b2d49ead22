/* The product of two activations. A block takes a square of one matrix of the result, and a thread one value.
 */
#include "backend/cuda/launch.cuh"

namespace
{

constexpr int SIDE = 16;
static_assert(SIDE * SIDE == DV_CUDA_BLOCK, "A block has a thread for each value of a square");

/* One of many that lie one after the other. */
struct Matrix {
    const float *values;
    int rows, columns;
    int down, across; /* The steps from one row to the next, and one column */

    __device__ __forceinline__ float read(int index, int row, int column) const
    {
        return row < rows && column < columns ? values[index * rows * columns + row * down + column * across]
                                              : 0;
    }
};

/* The spare column keeps a warp's reads in different banks. */
struct Squares {
    float left[SIDE][SIDE + 1], right[SIDE][SIDE + 1];
};

} // namespace

static __global__ void multiply(const Matrix left, const Matrix right, float gain, float *out, bool adds)
{
    DV_SHARED(Squares, squares);
    const int y = (int)threadIdx.x / SIDE;
    const int x = (int)threadIdx.x % SIDE;
    int index = (int)blockIdx.x;
    const int column = take(index, divide_up(right.columns, SIDE)) * SIDE + x;
    const int row = take(index, divide_up(left.rows, SIDE)) * SIDE + y;
    float sum = 0;
    for (int first = 0; first < left.columns; first += SIDE) {
        squares.left[y][x] = left.read(index, row, first + x);
        squares.right[y][x] = right.read(index, first + y, column);
        __syncthreads();
        for (int k = 0; k < SIDE; k++)
            sum += squares.left[y][k] * squares.right[k][x];
        __syncthreads();
    }
    if (row < left.rows && column < right.columns) {
        const int at = (index * left.rows + row) * right.columns + column;
        out[at] = (adds ? out[at] : 0) + gain * sum;
    }
}

static Matrix view(const float *values, DvShape shape, bool transposed)
{
    return transposed ? Matrix{values, shape.channels, shape.width, 1, shape.channels}
                      : Matrix{values, shape.width, shape.channels, shape.channels, 1};
}

void dv_cuda_run_matmul(DvQueue *queue, const DvCudaCall *call)
{
    const DvNode &node = call->node;
    const auto run = [&](Matrix left, Matrix right, float *out) {
        const int squares = divide_up(left.rows, SIDE) * divide_up(right.columns, SIDE);
        launch(queue, multiply, call->count * node.shape.height * squares)(left, right, node.gain, out,
                                                                           call->dy != nullptr);
    };
    if (!call->dy)
        run(view(call->x, node.input_shape, false), view(call->other, node.other_shape, node.reversed),
            call->y);
    if (call->dx)
        run(view(call->dy, node.shape, false), view(call->other, node.other_shape, !node.reversed), call->dx);
    if (call->dother && node.reversed)
        run(view(call->dy, node.shape, true), view(call->x, node.input_shape, false), call->dother);
    else if (call->dother)
        run(view(call->x, node.input_shape, true), view(call->dy, node.shape, false), call->dother);
}
