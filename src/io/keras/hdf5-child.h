/* What the child process that reads an HDF5 file sends back. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DV_HDF5_RANK 8

typedef enum {
    DV_HDF5_TENSOR,
    DV_HDF5_ATTRIBUTE, /* The name is "model_config", "keras_version" or "backend" */
    DV_HDF5_BY_CLASS,  /* The file is a .weights.h5 */
    DV_HDF5_TITLE,     /* The name of a group's layer in such a file */
} DvHdf5Kind;

/* Followed by the group's name and its own, each with its NUL, and then the data: float32, or text. */
typedef struct {
    uint32_t kind;
    uint32_t layer_size, name_size, data_size;
    int32_t rank, sizes[DV_HDF5_RANK];
} DvHdf5Record;

typedef enum {
    DV_HDF5_DONE,
    DV_HDF5_DAMAGED = 10,
    DV_HDF5_NOT_KERAS,
} DvHdf5Status;

/* Writes records to `fd`. It calls only the C library and HDF5, and frees nothing, so exit after it. */
DvHdf5Status dv_hdf5_send(const void *image, size_t size, int fd);
