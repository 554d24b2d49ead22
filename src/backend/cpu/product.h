/* The matrix product behind every convolution. A tile of rows × vectors stays in registers while it walks the
 * packed weights. Each sum is taken in the order of its terms, however the work is cut up. */
#pragma once

#include "backend/cpu/ops.h"

enum {
    BLOCK_VECTORS = REGISTERS / 8,
    BLOCK = BLOCK_VECTORS * LANES, /* Columns */
};

/* out[places[row] + column] = Σ source[starts[row] + offsets[k]] · weight(k, column) */
typedef struct {
    const float *source;
    const int *starts, *offsets;
    const float *weights; /* [block][k][the block's columns, in whole vectors] */
    float *out;
    const int *places;
    int rows, depth, columns;
    Span blocks;       /* Those to work out */
    const float *bias; /* May be NULL. It is read in whole vectors */
    bool adds;         /* To what is there */
    int run;           /* So many terms at a time lie side by side in the source */
    bool rectifies;
    const float *masks; /* Laid out like `out`, or NULL */
    const float *next;  /* What to fetch meanwhile, if not the weights that follow */
    int n_next;
} Product;

void DV_ISA(dv_product_run)(const Product *product);

/* The same sums. It leaves out their terms of 0 where a sample shows enough of them. */
void DV_ISA(dv_product_run_sparse)(const Product *product);

INLINE gsize count_packed(int depth, int columns)
{
    return (gsize)depth * round_up(columns, LANES);
}

/* Where the weights of term `k` lie for the block that starts at `column`. */
INLINE gsize find_packed(int depth, int columns, int k, int column)
{
    return (gsize)column * depth + (gsize)k * MIN(BLOCK, round_up(columns - column, LANES));
}

/* Threads share the columns where the weights outweigh the values, so that each fetches only its own. */
INLINE bool shares_columns(const DvCall *call, int columns)
{
    const DvNode *node = call->node;
    return columns >= 2 * BLOCK * call->n_parts &&
           2.0 * node->n_weights > dv_shape_size(node->input_shape) + dv_shape_size(node->shape);
}
