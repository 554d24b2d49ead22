/* A team of threads that all run one function and then sleep until the next. */
#pragma once

#include "base/error.h"

typedef struct DvPool DvPool;
typedef void (*DvPoolFunc)(int thread, void *data);

/* `threads` counts the caller, so a pool of one starts none. */
DvPool *dv_pool_new(int threads, GError **error);
void dv_pool_free(DvPool *pool);

/* Calls `func` once on each thread, as number 0 on the caller's, and returns when all have. */
void dv_pool_run(DvPool *pool, DvPoolFunc func, void *data);

int dv_pool_count(const DvPool *pool);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvPool, dv_pool_free)
