/* One node of a graph: its operator, what that takes, and the shape that it gives. */
#pragma once

#include "base/error.h"
#include "graph/functions.h"
#include "graph/shape.h"

typedef enum {
    DV_OP_INPUT,
    DV_OP_NORMALIZE, /* y[c] = (x[c'] - bias[c]) / weights[c], where c' is c or, if `reversed`, its mirror */
    DV_OP_RESHAPE,   /* The same values under the shape that the node was given */
    DV_OP_TO_PLANES, /* HWC → one flat vector in CHW order */
    DV_OP_CONV,  /* weights [units][window.y.size][window.x.size][a group's input channels], bias [units] */
    DV_OP_DENSE, /* weights [units][input size], bias [units] */
    DV_OP_MAX_POOL, /* Of equal values, the first takes the gradient */
    DV_OP_AVERAGE_POOL,
    DV_OP_RELU,
    DV_OP_TANH,
    DV_OP_SIGMOID,
    DV_OP_ADD,
    DV_OP_SOFTMAX, /* This and the next three work on the channels of each position */
    DV_OP_LOG_SOFTMAX,
    DV_OP_LAYER_NORM, /* To a mean of 0 and a variance of 1 */
    DV_OP_LRN,
    DV_OP_CONSTANT, /* Its weights, under the shape that the node was given */
    DV_OP_AFFINE,   /* y = x · weights[c] + bias[c] */
    DV_OP_PRELU,    /* x · weights[c] below 0 */
    DV_OP_CURVE,
    DV_OP_COMBINE, /* Two inputs, either of which may have a height, width or channel count of 1 */
    DV_OP_GATHER, /* y[i] = x[indices[i]], or `fill` for -1. With one index for each channel, at each position
                   */
    DV_OP_CONCAT, /* Along the channels */
    DV_OP_GLOBAL_POOL, /* Combines all positions of each channel */
    DV_OP_REDUCE,      /* Combines all channels of each position */
    DV_OP_DROPOUT,     /* Changes nothing, except in training */
    DV_OP_MATMUL, /* Each row of the two maps is a matrix, of width × channels. y = gain · x · other, or if
                     `reversed`, gain · x · otherᵀ */
    DV_N_OPS,
} DvOp;

/* What an operator is to the rules that count neurons. */
typedef enum {
    DV_ROLE_PLUMBING,
    DV_ROLE_LAYER,
    DV_ROLE_POOL,
    DV_ROLE_ACTIVATION,
    DV_ROLE_SOFTMAX,
} DvRole;

typedef struct {
    float epsilon;
    float alpha, beta; /* These and the size are for LRN */
    int size;
} DvNorm;

#define DV_MAX_NODE_INPUTS 2

typedef struct {
    DvOp op;
    char *name;
    int inputs[DV_MAX_NODE_INPUTS];
    int units, groups; /* 0 groups stand for 1 */
    DvWindow window;
    bool rounds_up; /* A pooling keeps a last window that hangs over its padding */
    bool reversed;
    DvCurve curve;
    DvCombine combine;
    DvNorm norm;
    float fill, gain;
    float dropped, start_deviation; /* For training: a dropout's share, and the first weights' σ or 0 */
    int n_indices;
    int *indices; /* dv_graph_add() copies them */

    /* Set by dv_graph_add(), except for the `shape` of a reshape, a constant or a gather. */
    DvShape input_shape, other_shape, shape;
    int n_weights, n_bias;
    float *weights, *bias;
} DvNode;

/* Checks a node against the shapes of its inputs, and fills in its own and the sizes of its weights. */
bool dv_node_infer(DvNode *node, GError **error);
/* By weights, or of two inputs. */
double dv_node_count_multiplications(const DvNode *node);
/* About how many multiplications a forward pass would take the time of. */
double dv_node_count_work(const DvNode *node);

/* Copies all the weights and biases that `from` has. */
void dv_node_copy_weights(DvNode *to, const DvNode *from);
void dv_node_clear(DvNode *node);
/* Its operator's name, or its function's. */
const char *dv_node_get_kind(const DvNode *node);
DvRole dv_node_get_role(const DvNode *node);
const char *dv_op_get_name(DvOp op);
int dv_op_count_inputs(DvOp op);
bool dv_op_is_trainable(DvOp op);
bool dv_op_has_window(DvOp op);

/* A square window without dilation. */
DvWindow dv_window_square(int size, int stride, int pad);

/* Pads so that `length` comes out as length / stride, rounded up. An odd cell goes last, or first. */
void dv_slide_pad_same(DvSlide *slide, int length, bool extra_first);
