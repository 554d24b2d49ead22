/* Files that hold an array of numbers: IDX (MNIST's format), NumPy's .npy, and CIFAR's binary batches. */
#pragma once

#include "base/blob.h"
#include "base/numbers.h"

#define DV_ARRAY_RANK 4
/* No header is longer. */
#define DV_ARRAY_HEAD 4096

/* Axes beyond the rank have a size of 1. */
typedef struct {
    DvNumberType type;
    int rank, sizes[DV_ARRAY_RANK];
    gsize start, strides[DV_ARRAY_RANK]; /* In bytes */
    bool is_cifar;                       /* Then the byte before each image is its label */
    bool is_boolean;
} DvArray;

/* `head` is the start of a file of `whole` bytes. `path` is for messages, and tells CIFAR's files by their
 * ending. A file of another kind is no error, and gives a rank of 0. */
bool dv_array_parse(GBytes *head, gsize whole, const char *path, DvArray *array, GError **error);

/* Reads entry `index` of the first axis, with the other axes in order. */
bool dv_array_read(const DvArray *array, const DvBlob *blob, int index, float *values, GError **error);

/* Its sizes, as in "10×28×28". Free the result. */
char *dv_array_describe(const DvArray *array);

static inline gsize dv_array_count_values(const DvArray *array)
{
    return (gsize)array->sizes[1] * array->sizes[2] * array->sizes[3];
}
