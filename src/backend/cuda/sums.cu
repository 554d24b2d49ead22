/* Sums that are taken in shares: those of a sparse layer, the adding up of any, and that of the models'
 * gradients. */
#include "backend/cuda/launch.cuh"

static __global__ void sum_shares(const float *shares, int n_shares, int total, int channels,
                                  const DvEpilogue epilogue)
{
    const int i = thread_index();
    if (i >= total)
        return;
    float sum = 0;
    for (int share = 0; share < n_shares; share++)
        sum += shares[share * total + i];
    emit(epilogue, i, i % channels, sum);
}

void dv_cuda_sum_shares(DvQueue *queue, const float *shares, int n_shares, int total, int channels,
                        DvEpilogue epilogue)
{
    launch(queue, sum_shares, divide_up(total, DV_CUDA_BLOCK))(shares, n_shares, total, channels, epilogue);
}

namespace
{
struct Inputs {
    float values[DV_SPARSE_SHARE];
};
} // namespace

/* A block for each share of an item's inputs. Only the rows of those that are not zero are read. */
static __global__ void multiply_sparsely(const DvCudaCall call, float *shares)
{
    DV_SHARED(Inputs, inputs);
    const int size = size_of(call.node.input_shape);
    const int units = call.node.units;
    int share = (int)blockIdx.x;
    const int item = take(share, call.count);
    const int first = share * DV_SPARSE_SHARE;
    const int length = MIN(DV_SPARSE_SHARE, size - first);
    for (int i = (int)threadIdx.x; i < length; i += DV_CUDA_BLOCK)
        inputs.values[i] = call.x[item * size + first + i];
    __syncthreads();

    for (int unit = (int)threadIdx.x; unit < units; unit += DV_CUDA_BLOCK) {
        float sum = 0;
        for (int i = 0; i < length; i++)
            if (inputs.values[i] != 0)
                sum += inputs.values[i] * call.node.weights[(first + i) * units + unit];
        shares[(share * call.count + item) * units + unit] = sum;
    }
}

void dv_cuda_multiply_sparsely(DvQueue *queue, const DvCudaCall *call, float *shares)
{
    const int n_shares = divide_up(size_of(call->node.input_shape), DV_SPARSE_SHARE);
    launch(queue, multiply_sparsely, n_shares * call->count)(*call, shares);
    dv_cuda_sum_shares(queue, shares, n_shares, call->count * call->node.units, call->node.units,
                       call->epilogue);
}

/* An item without terms in a model may have left anything there. */
static __global__ void sum_gradients(const DvAddends addends, float *sums, int size, int total)
{
    const int i = thread_index();
    if (i >= total)
        return;
    float sum = 0;
    for (int k = 0; k < addends.count; k++)
        if (addends.ranges[k][i / size].end > 0)
            sum += addends.gradients[k][i];
    sums[i] = sum;
}

void dv_cuda_sum_gradients(DvQueue *queue, const DvAddends *addends, float *sums, int size, int count)
{
    launch(queue, sum_gradients, divide_up(size * count, DV_CUDA_BLOCK))(*addends, sums, size, size * count);
}
