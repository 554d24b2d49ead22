#include "backend/cuda/owner.h"

/* Like the context that it guards, there is one for the process. */
static GMutex turns;

void dv_cuda_lock(void)
{
    g_mutex_lock(&turns);
}

void dv_cuda_unlock(void)
{
    g_mutex_unlock(&turns);
}

void dv_owner_init(DvOwner *owner)
{
    *owner = (DvOwner){.blocks = g_ptr_array_new(), .pinned = g_ptr_array_new()};
    DV_TRY(owner, cudaStreamCreateWithFlags(&owner->queue.stream, cudaStreamNonBlocking));
    DV_TRY(owner, cudaEventCreateWithFlags(&owner->mark, cudaEventDisableTiming));
}

/* After a fault these calls fail too, and the memory goes with the process. */
void dv_owner_clear(DvOwner *owner)
{
    if (owner->queue.stream)
        cudaStreamSynchronize(owner->queue.stream);
    if (owner->blas)
        cublasDestroy(owner->blas);
    for (guint i = 0; i < owner->blocks->len; i++)
        cudaFree(owner->blocks->pdata[i]);
    for (guint i = 0; i < owner->pinned->len; i++)
        cudaFreeHost(owner->pinned->pdata[i]);
    if (owner->mark)
        cudaEventDestroy(owner->mark);
    if (owner->queue.stream)
        cudaStreamDestroy(owner->queue.stream);
    g_ptr_array_unref(owner->blocks);
    g_ptr_array_unref(owner->pinned);
}

void dv_owner_mark(DvOwner *leader)
{
    DV_TRY(leader, cudaEventRecord(leader->mark, leader->queue.stream));
}

void dv_owner_follow(DvOwner *follower, const DvOwner *leader)
{
    DV_TRY(follower, leader->queue.status);
    DV_TRY(follower, cudaStreamWaitEvent(follower->queue.stream, leader->mark, 0));
}

/* With a workspace of its own, cuBLAS allocates nothing during a capture, and streams cannot change each
 * other's results. */
void dv_owner_start_blas(DvOwner *owner, gsize workspace_bytes)
{
    char *workspace = DV_ZEROS(owner, char, workspace_bytes);
    cublasHandle_t blas = NULL;
    DV_TRY_BLAS(owner, cublasCreate(&blas));
    owner->blas = dv_owner_is_well(owner) ? blas : NULL;

    /* Setting the stream resets the workspace. The pedantic mode rules out TF32, whatever the environment
     * asks for. */
    DV_TRY_BLAS(owner, cublasSetStream(blas, owner->queue.stream));
    DV_TRY_BLAS(owner, cublasSetWorkspace(blas, workspace, workspace_bytes));
    DV_TRY_BLAS(owner, cublasSetMathMode(blas, CUBLAS_PEDANTIC_MATH));
    DV_TRY_BLAS(owner, cublasSetAtomicsMode(blas, CUBLAS_ATOMICS_NOT_ALLOWED));
}

char *dv_owner_allocate(DvOwner *owner, const char *from, gsize bytes)
{
    gpointer block = NULL;
    if (bytes > 0)
        DV_TRY(owner, cudaMalloc(&block, bytes));
    if (bytes == 0 || !dv_owner_is_well(owner))
        return NULL;
    g_ptr_array_add(owner->blocks, block);
    if (from) {
        DV_TRY(owner, cudaMemcpyAsync(block, from, bytes, cudaMemcpyHostToDevice, owner->queue.stream));
        DV_TRY(owner, cudaStreamSynchronize(owner->queue.stream));
    } else {
        DV_TRY(owner, cudaMemsetAsync(block, 0, bytes, owner->queue.stream));
    }
    return block;
}

char *dv_owner_pin(DvOwner *owner, gsize bytes)
{
    gpointer block = NULL;
    if (bytes > 0)
        DV_TRY(owner, cudaHostAlloc(&block, bytes, cudaHostAllocDefault));
    if (bytes == 0 || !dv_owner_is_well(owner))
        return NULL;
    g_ptr_array_add(owner->pinned, block);
    return block;
}

bool dv_cuda_fail(cudaError_t status, GError **error)
{
    cudaGetLastError(); /* So that cuBLAS does not take it for its own */
    if (status == cudaErrorMemoryAllocation)
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED, _("CUDA: The card has no memory left."));
    else if (status == cudaErrorUnsupportedPtxVersion)
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                    _("CUDA: The NVIDIA driver is too old to compile this Diverge's code for this card. "
                      "Install one with CUDA %d.%d or later."),
                    CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    else
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED, _("CUDA failed: %s (%s)."), cudaGetErrorString(status),
                    cudaGetErrorName(status));
    return false;
}

bool dv_owner_wait(DvOwner *owner, GError **error)
{
    /* Even after an error of cuBLAS, whose cause may be a kernel's fault. */
    if (owner->queue.status == cudaSuccess)
        owner->queue.status = cudaStreamSynchronize(owner->queue.stream);
    if (owner->queue.status == cudaSuccess && owner->blas_status == CUBLAS_STATUS_ALLOC_FAILED)
        return dv_cuda_fail(cudaErrorMemoryAllocation, error);
    if (owner->queue.status != cudaSuccess || owner->blas_status == CUBLAS_STATUS_SUCCESS)
        return owner->queue.status == cudaSuccess || dv_cuda_fail(owner->queue.status, error);
    g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                owner->blas ? _("CUDA failed: %s (%s).")
                            : _("CUDA: cuBLAS cannot start, most likely for lack of memory: %s (%s)."),
                cublasGetStatusString(owner->blas_status), cublasGetStatusName(owner->blas_status));
    return false;
}
