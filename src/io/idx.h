/* IDX, the format of MNIST: a list of equally sized items of unsigned bytes. */
#pragma once

#include "base/error.h"
#include "graph/shape.h"

typedef struct {
    int count;
    int rank;           /* 1 for labels, 3 for grey images, 4 for colour */
    DvShape shape;      /* Of one item */
    const guint8 *data; /* Points into the bytes that were parsed */
} DvIdx;

/* Whether the data starts as an IDX file does. */
bool dv_idx_is_known(GBytes *bytes);

/* `path` is for messages. */
bool dv_idx_parse(GBytes *bytes, const char *path, DvIdx *idx, GError **error);
