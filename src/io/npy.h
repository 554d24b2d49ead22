/* Writes an array in NumPy's format, value by value. */
#pragma once

#include "base/error.h"

typedef enum {
    DV_NPY_UINT8,
    DV_NPY_INT64,
    DV_NPY_FLOAT32,
    DV_NPY_FLOAT64,
} DvNpyType;

typedef struct DvNpy DvNpy;

DvNpy *dv_npy_create(const char *path, DvNpyType type, const int *shape, int rank, GError **error);
void dv_npy_free(DvNpy *npy);

/* In C order. Trouble shows when it is finished. */
void dv_npy_put(DvNpy *npy, double value);
bool dv_npy_finish(DvNpy *npy, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvNpy, dv_npy_free)
