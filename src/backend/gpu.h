/* The NVIDIA card, which the program reaches through a plug-in so that it need not be linked to CUDA. */
#pragma once

#include "backend/backend.h"

typedef struct {
    DvBackend backend;
    char name[256];
    int multiprocessors;
    gsize workspace_bytes; /* For cuBLAS */
    bool fuses;            /* A small network runs as one kernel */
} DvGpu;

/* A machine without a driver has no card to miss, so its error has a code of its own. */
#define dv_gpu_fail_without_driver(error, message)                                                           \
    (g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, message), false)
#define dv_gpu_lacks_driver(error) g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)

/* The plug-in's entry. `version` is the program's, which must be its own. */
typedef bool (*DvGpuOpenFunc)(const char *version, DvGpu *gpu, GError **error);
bool dv_gpu_open(const char *version, DvGpu *gpu, GError **error);

/* Loads the plug-in on first use. DIVERGE_CUDA_PLUGIN names another. Every error names CUDA. */
const DvGpu *dv_gpu_load(GError **error);

/* The same, once the card has given the results of `cpu` on a small network. */
const DvGpu *dv_gpu_get(const DvBackend *cpu, GError **error);
