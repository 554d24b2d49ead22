/* A CSV file with an image in each row, as MNIST is often handed out. */
#pragma once

#include "graph/shape.h"
#include "io/array.h"
#include "io/feature-table.h"

typedef struct {
    DvBlob *blob;
    DvArray array;   /* The pixels in that blob, as the file has them, with the axes N, H, W, C */
    GPtrArray *rows; /* A DvFeatureRow without a vector for each. They borrow the path */
} DvPixelTable;

/* `label_column` is the heading or number of the labels, or NULL for a usual heading. Where the file does not
 * say which column that is, or in what order the colours come, a warning tells how it was read. The caller
 * owns what `table` gets. */
bool dv_pixel_table_load(const char *path, DvShape shape, const char *label_column, DvPixelTable *table,
                         GError **error);
