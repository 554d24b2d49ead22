/* A stream and the memory that goes with it. After an error every call here does nothing, so a caller checks
 * once. */
#pragma once

#include <cublas_v2.h>

#include "backend/cuda/kernels.h"

typedef struct {
    DvQueue queue;
    cudaEvent_t mark;
    cublasHandle_t blas; /* NULL until dv_owner_start_blas() */
    cublasStatus_t blas_status;
    GPtrArray *blocks, *pinned;
} DvOwner;

/* Freeing memory or a cuBLAS handle waits for the whole device, which would break another thread's capture.
 * So making, clearing and capturing take turns. */
void dv_cuda_lock(void);
void dv_cuda_unlock(void);

void dv_owner_init(DvOwner *owner);
void dv_owner_clear(DvOwner *owner);
void dv_owner_start_blas(DvOwner *owner, gsize workspace_bytes);

/* What a follower adds from now on waits for all that the leader had when it last set its mark. */
void dv_owner_mark(DvOwner *leader);
void dv_owner_follow(DvOwner *follower, const DvOwner *leader);

static inline bool dv_owner_is_well(const DvOwner *owner)
{
    return owner->queue.status == cudaSuccess && owner->blas_status == CUBLAS_STATUS_SUCCESS;
}

#define DV_TRY(owner, call)                                                                                  \
    ((void)(dv_owner_is_well(owner) && ((owner)->queue.status = (call)) == cudaSuccess))
#define DV_TRY_BLAS(owner, call)                                                                             \
    ((void)(dv_owner_is_well(owner) && ((owner)->blas_status = (call)) == CUBLAS_STATUS_SUCCESS))

/* Device memory with a copy of `from`, or zeros if that is NULL; and pinned memory on the host. */
char *dv_owner_allocate(DvOwner *owner, const char *from, gsize bytes);
char *dv_owner_pin(DvOwner *owner, gsize bytes);

#define DV_ZEROS(owner, type, count) ((type *)dv_owner_allocate(owner, NULL, sizeof(type) * (count)))
#define DV_UPLOAD(owner, type, from, count)                                                                  \
    ((type *)dv_owner_allocate(owner, (const char *)(from), sizeof(type) * (count)))
#define DV_PINNED(owner, type, count) ((type *)dv_owner_pin(owner, sizeof(type) * (count)))

/* Waits for the stream, and reports the first error so far. */
bool dv_owner_wait(DvOwner *owner, GError **error);

/* Sets an error that names CUDA and the cause, and returns false. */
bool dv_cuda_fail(cudaError_t status, GError **error);
