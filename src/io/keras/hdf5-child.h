/* What the child process that reads an HDF5 file sends back. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DV_HDF5_RANK 8

/* Followed by the layer's name and the tensor's, each with its NUL, and then the data as float32. A record
 * with no names holds the configuration as its data. */
typedef struct {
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
