/* A small network as one kernel for each direction. A block takes one item through all nodes, with a barrier
 * after each. A layer reads each of its values many times, so it first brings them into shared memory. */
#include "backend/cuda/conv-direct.cuh"
#include "backend/cuda/moves.cuh"
#include "backend/cuda/pool.cuh"
#include "backend/cuda/rows.cuh"
#include "backend/cuda/terms.cuh"
#include "backend/cuda/values.cuh"

namespace
{
struct alignas(16) Stage {
    float values[DV_MOST_STAGED];
    float shares[DV_CUDA_BLOCK];
};
} // namespace

template <bool backward, Visitor ahead, Visitor back>
DV_DEVICE void visit_item(const DvCudaCall &call, const DvShape &shape, int item)
{
    for (int i = item * size_of(shape) + (int)threadIdx.x; i < (item + 1) * size_of(shape);
         i += DV_CUDA_BLOCK)
        if (backward)
            back(call, i);
        else
            ahead(call, i);
}

DV_DEVICE void fill_stage(Stage &stage, const float *values, int size, int item)
{
    for (int i = (int)threadIdx.x; i < size; i += DV_CUDA_BLOCK)
        stage.values[i] = values[item * size + i];
    __syncthreads();
}

/* Where there are more threads than columns, several share each sum. */
DV_DEVICE void multiply(Stage &stage, const DvCudaCall &call, int rows, int columns, int item)
{
    const int across = MIN(columns, DV_CUDA_BLOCK);
    const int n_shares = DV_CUDA_BLOCK / across;
    const int share = (int)threadIdx.x / across;
    for (int first = 0; first < columns; first += across) {
        const int column = first + (int)threadIdx.x % across;
        float sum = 0;
#pragma unroll 8
        for (int row = share < n_shares && column < columns ? share : rows; row < rows; row += n_shares)
            sum += stage.values[row] * call.node.weights[row * columns + column];
        stage.shares[threadIdx.x] = sum;
        __syncthreads();
        for (int other = 1; share == 0 && other < n_shares; other++)
            sum += stage.shares[other * across + threadIdx.x];
        if (share == 0 && column < columns)
            emit(call.epilogue, item * columns + column, column, sum);
    }
}

template <bool backward> DV_DEVICE void run_step(Stage &stage, const DvFusedStep &step, int item)
{
    const DvCudaCall &call = step.call;
    const DvShape &from = backward ? call.node.shape : call.node.input_shape;
    const DvShape &to = backward ? call.node.input_shape : call.node.shape;
    if (step.family == DV_FAMILY_CONV || step.family == DV_FAMILY_DENSE)
        fill_stage(stage, backward ? call.dy : call.x, size_of(from), item);
    switch (step.family) {
    case DV_FAMILY_CONV:
        for (int i = (int)threadIdx.x; i < count_threads(step.plan, 1); i += DV_CUDA_BLOCK)
            convolve_directly(step.plan, i, stage.values, item, 1, call.epilogue);
        break;
    case DV_FAMILY_DENSE:
        multiply(stage, call, size_of(from), size_of(to), item);
        break;
    case DV_FAMILY_ROWS:
        for (int row = (int)threadIdx.x / WARP; row < count_rows(call.node); row += DV_CUDA_BLOCK / WARP)
            run_row(call, item * count_rows(call.node) + row);
        break;
    case DV_FAMILY_POOL:
        visit_item<backward, pool_forward, pool_backward>(call, to, item);
        break;
    case DV_FAMILY_MOVES:
        visit_item<backward, move_forward, move_backward>(call, to, item);
        break;
    default:
        visit_item<backward, values_forward, values_backward>(call, to, item);
    }
}

DV_DEVICE void seed_gradients(const DvObjective &objective, int item)
{
    for (int node = 0; node < objective.n_slots; node++) {
        const DvGradientSlot slot = objective.slots[node];
        const int size = slot.positions * slot.channels;
        for (int i = (int)threadIdx.x; i < size; i += DV_CUDA_BLOCK)
            slot.values[item * size + i] = 0;
    }
    __syncthreads();
    add_terms(objective, item);
}

template <bool backward>
static __global__ void __launch_bounds__(DV_CUDA_BLOCK, 2)
    run_fused(const DvFusedStep *steps, int n_steps, const DvObjective objective)
{
    DV_SHARED(Stage, stage);
    const int item = (int)blockIdx.x;
    if (backward && objective.ranges[item].end == 0)
        return;
    if (backward)
        seed_gradients(objective, item);
    for (int i = 0; i < n_steps; i++) {
        __syncthreads();
        run_step<backward>(stage, steps[i], item);
    }
}

void dv_cuda_run_fused(DvQueue *queue, const DvFusedStep *steps, int n_steps, const DvObjective *objective,
                       int count)
{
    if (objective)
        launch(queue, run_fused<true>, count)(steps, n_steps, *objective);
    else
        launch(queue, run_fused<false>, count)(steps, n_steps, DvObjective{});
}
