/* IDX, the format of MNIST: a list of equally sized items of unsigned bytes. */
#pragma once

#include "base/error.h"
#include "graph/shape.h"

/* No header is longer. */
#define DV_IDX_HEAD 20

typedef struct {
    int count;
    int rank;      /* 1 for labels, 3 for grey images, 4 for colour */
    DvShape shape; /* Of one item */
    gsize start;   /* Of the first item */
} DvIdx;

/* Whether the data starts as an IDX file does. */
bool dv_idx_is_known(GBytes *bytes);

/* `head` is the start of a file of `whole` bytes. `path` is for messages. */
bool dv_idx_parse(GBytes *head, gsize whole, const char *path, DvIdx *idx, GError **error);
