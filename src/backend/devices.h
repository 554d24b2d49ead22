/* The back ends that this machine can run, and the choice among them. */
#pragma once

#include "backend/backend.h"

#define DV_MAX_BACKENDS 4

/* Fills `backends` from the slowest, `plain`, to the fastest, and returns how many there are. */
int dv_backends_list(const DvBackend *backends[DV_MAX_BACKENDS]);

/* The back end for `--device`: "auto" (or NULL), "cpu" or "cuda". DIVERGE_KERNELS forces a set of kernels. */
const DvBackend *dv_backend_choose(const char *device, GError **error);
