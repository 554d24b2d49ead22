/* What the builder's files share. An order lists axes from the outermost. */
#pragma once

#include "graph/builder.h"

/* Zeroed memory that lasts as long as the builder. */
gpointer dv_build_hold(DvBuilder *b, double count, gsize size);
/* Counts work that takes no memory against the limit on folding. */
bool dv_build_spend(DvBuilder *b, double count);
/* A copy of `like` with other axes, in row-major order. */
DvValue *dv_build_derive(DvBuilder *b, const DvValue *like, DvDims dims);
/* A view of a node that holds `dims` in `order`. `like` gives the hint. */
const DvValue *dv_build_view(DvBuilder *b, int node, const DvValue *like, DvDims dims, DvDims order);
/* Adds a node that reads `input`. -1 after any failure, and if an input is -1. */
int dv_build_node(DvBuilder *b, DvNode spec, int input);

/* The same values, in a node of their own. */
const DvValue *dv_build_settle(DvBuilder *b, const DvValue *x);
/* The same, in one whose channels are that axis. */
const DvValue *dv_build_with_last(DvBuilder *b, const DvValue *x, int axis);
/* Adds a node that works on each of x's values by itself. */
const DvValue *dv_build_apply(DvBuilder *b, const DvValue *x, DvNode spec);

/* Of the last two axes, with the others broadcast. It is never a layer. */
const DvValue *dv_build_multiply_matrices(DvBuilder *b, const DvValue *x, const DvValue *y);

/* Stands for −∞ in a mask. Beside any score that a model gives, a softmax makes nothing of it. */
#define DV_MASKED (-1e30)

typedef enum {
    DV_ONLY_FINITE,
    DV_MAY_BE_INFINITE, /* As a bound may, or a value that is only compared or chosen */
} DvFiniteness;

/* Fails for a constant that has a NaN, or an infinity that it may not have. */
bool dv_build_check_numbers(DvBuilder *b, const DvValue *x, DvFiniteness allowed);

/* Where each value lies in x's node or constant, once x is broadcast to `dims` and walked in `order`. Free
 * it. */
int *dv_build_locate(DvBuilder *b, const DvValue *x, DvDims dims, DvDims order);
/* A node of `shape` with x's values from `places`. */
int dv_build_gather(DvBuilder *b, const DvValue *x, const int *places, DvShape shape);
/* A node that holds x in `order`: its last axis is the channels, and the one before that the width. */
int dv_build_lay(DvBuilder *b, const DvValue *x, DvDims order, DvShape shape);
DvShape dv_dims_get_shape(DvDims dims, DvDims order);

DvDims dv_order_row_major(int rank);
/* The order that x has, or would best be given, with `axes` moved to the end. */
DvDims dv_order_with_last(const DvValue *x, unsigned axes);
/* The axis along which x's first values lie side by side in its node, or −1. */
int dv_value_find_inner_axis(const DvValue *x);
/* Whether two orders walk the values alike. */
bool dv_orders_walk_alike(DvDims dims, DvDims one, DvDims other);
bool dv_build_broadcast(DvBuilder *b, DvDims one, DvDims other, DvDims *both);
