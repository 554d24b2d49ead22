/* The back ends that this CPU can run, and what --device can ask for. */
#pragma once

#include "backend/backend.h"

#define DV_MAX_BACKENDS 4

/* Fills `backends` from the slowest, `plain`, to the fastest, and returns how many there are. */
int dv_backends_list(const DvBackend *backends[DV_MAX_BACKENDS]);

/* The fastest of them, unless DIVERGE_KERNELS forces another. */
const DvBackend *dv_backend_get_cpu(GError **error);

typedef enum {
    DV_DEVICE_AUTO,
    DV_DEVICE_CPU,
    DV_DEVICE_CUDA,
    DV_DEVICE_CUDA_IF_ANY, /* What `auto` becomes for work that began on a card */
} DvDevice;

/* Those of the first three, and NULL. */
extern const char *const dv_device_names[];
