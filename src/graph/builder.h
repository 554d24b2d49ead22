/* Builds a graph from operations on tensors of any rank, as model files describe them.
 *
 * A value is a constant, or a view of a node's HWC values. Operations on constants are folded. Those that
 * only move values about make new views, and a node is added only when a layer needs an order that the view
 * does not have. So the transposes of an NHWC file cost nothing, and a channel shuffle is one node.
 *
 * A function that fails sets the builder's error and returns NULL, and any function that is handed NULL
 * returns it, so calls can be nested. Values belong to the builder. An axis may be negative, to count from
 * the end. */
#pragma once

#include "graph/graph.h"

#define DV_MAX_RANK 8

typedef struct {
    int rank;
    int sizes[DV_MAX_RANK];
} DvDims;

#define DV_DIMS(...) ((DvDims){sizeof((int[]){__VA_ARGS__}) / sizeof(int), {__VA_ARGS__}})

typedef struct {
    DvDims dims;
    int size;
    int node; /* -1 for a constant */

    /* A constant has its values in row-major order, in one of these. */
    float *floats;
    double *doubles; /* For integers that a float cannot hold */
    bool integer;
    float low, high;  /* The range of its type, if it has 16 bits or fewer */
    const char *name; /* Of the file's tensor that it comes from, for messages; or NULL */

    /* A view has an index into the node for each value in row-major order, where -1 stands for `fill`.
     * Without one, the node holds exactly its values, with the axes in `order` from the outermost. */
    const int *index;
    float fill;
    DvDims order;
    bool channels_first; /* Only a hint, on how best to lay out four axes */
} DvValue;

typedef struct {
    DvGraph *graph;
    const char *name; /* For the nodes to come */
    GError *error;    /* The first */
    GPtrArray *memory;
    GHashTable *joins;
    double held, touched; /* Bytes and values so far, which are bounded */
} DvBuilder;

/* ---- builder.c ---- */

DvBuilder *dv_builder_new(void);
void dv_builder_free(DvBuilder *b);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvBuilder, dv_builder_free)

DvValue *dv_build_fail(DvBuilder *b, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Fails for an operator whose attribute or input `what` has a form that cannot be run. */
const DvValue *dv_build_refuse(DvBuilder *b, const char *what);
/* The graph's input. With `channels_first` it has the axes N, C, H, W. */
const DvValue *dv_build_input(DvBuilder *b, DvDims dims, bool channels_first);
/* The fused graph, whose output holds the value in row-major order. NULL, with `error` set, after any
 * failure. */
DvGraph *dv_builder_finish(DvBuilder *b, const DvValue *output, GError **error);

/* A constant of zeros to fill in, or one that borrows `floats`. */
DvValue *dv_build_constant(DvBuilder *b, DvDims dims, bool wide, float *floats);
const DvValue *dv_build_scalar(DvBuilder *b, double value);
double dv_value_get(const DvValue *constant, int i);
void dv_value_set(DvValue *constant, int i, double value);
/* An axis from 0, or -1 after failing. */
int dv_build_axis(DvBuilder *b, double axis, int rank);

/* Refuses weights that are NaN or infinite. The builder does so itself for those that it is given. */
bool dv_check_finite(const float *weights, int count, const char *tensor, GError **error);

static inline bool dv_value_is_constant(const DvValue *value)
{
    return value->node < 0;
}

/* ---- builder-views.c ---- */

/* One size may be -1, for what is left. */
const DvValue *dv_build_reshape(DvBuilder *b, const DvValue *x, DvDims dims);
/* To two axes, split before `axis`. */
const DvValue *dv_build_flatten(DvBuilder *b, const DvValue *x, int axis);
const DvValue *dv_build_transpose(DvBuilder *b, const DvValue *x, DvDims order);
/* Along one axis, the entries at `count` places. A place of -1 gives `fill`. */
const DvValue *dv_build_take(DvBuilder *b, const DvValue *x, int axis, const int *places, int count,
                             float fill);
/* `count` entries, from `start` by `step`. They must exist. */
const DvValue *dv_build_slice(DvBuilder *b, const DvValue *x, int axis, int start, int step, int count);
/* Broadcasts both ways. */
const DvValue *dv_build_expand(DvBuilder *b, const DvValue *x, DvDims dims);

typedef enum {
    DV_PAD_CONSTANT,
    DV_PAD_REFLECT,
    DV_PAD_EDGE,
    DV_PAD_WRAP,
} DvPadMode;

/* Negative padding crops. */
const DvValue *dv_build_pad(DvBuilder *b, const DvValue *x, int axis, int before, int after, DvPadMode mode,
                            float fill);
const DvValue *dv_build_concat(DvBuilder *b, const DvValue *x, const DvValue *y, int axis);

/* ---- builder-pairs.c: values are broadcast against each other. ---- */

const DvValue *dv_build_combine(DvBuilder *b, const DvValue *x, DvCombine how, const DvValue *y);
const DvValue *dv_build_prelu(DvBuilder *b, const DvValue *x, const DvValue *slopes);
/* x where the condition is not 0, and y elsewhere. The value that is not taken may be infinite. */
const DvValue *dv_build_where(DvBuilder *b, const DvValue *condition, const DvValue *x, const DvValue *y);

/* ---- builder-layers.c ---- */

/* ReLU, tanh or the sigmoid. */
const DvValue *dv_build_activation(DvBuilder *b, const DvValue *x, DvOp op);
const DvValue *dv_build_curve(DvBuilder *b, const DvValue *x, DvCurve curve);
/* `axes` has a bit for each. */
const DvValue *dv_build_reduce(DvBuilder *b, const DvValue *x, DvCombine how, unsigned axes, bool keep_axes);
/* A softmax or a norm, over the values along `axes` together. */
const DvValue *dv_build_along(DvBuilder *b, const DvValue *x, unsigned axes, DvNode spec);
/* A vector of one value for each entry of `axis`, shaped to broadcast against x. */
const DvValue *dv_build_align(DvBuilder *b, const DvValue *vector, const DvValue *x, int axis);
/* `parts` are the scale, bias, mean and variance. */
const DvValue *dv_build_batch_norm(DvBuilder *b, const DvValue *x, int axis, const DvValue *const parts[4],
                                   double epsilon);
/* x is 1 × C × H × W. A convolution's weights are constant, with the axes units, channels, H, W. */
const DvValue *dv_build_window(DvBuilder *b, const DvValue *x, DvNode spec, const DvValue *weights);
/* x's last axis times a constant matrix. */
const DvValue *dv_build_product(DvBuilder *b, const DvValue *x, const DvValue *matrix, bool by_unit);
/* x over the root of its mean square along `axes`. */
const DvValue *dv_build_rms_norm(DvBuilder *b, const DvValue *x, unsigned axes, double epsilon);
/* A layer norm of each of `groups` runs of the channels, which are along `axis`, with all their positions. */
const DvValue *dv_build_group_norm(DvBuilder *b, const DvValue *x, int axis, int groups, float epsilon);

/* ---- builder-products.c and builder-einsum.c ---- */

/* As NumPy's. A product with one constant matrix is a layer. */
const DvValue *dv_build_matmul(DvBuilder *b, const DvValue *x, const DvValue *y);
/* As NumPy's, but no operand may have a letter twice. */
const DvValue *dv_build_einsum(DvBuilder *b, const char *equation, const DvValue *const *values, int count);

typedef struct {
    const DvValue *queries, *keys, *values; /* Batch × heads × tokens × channels */
    const DvValue *bias;                    /* Added to the scores, or NULL */
    double scale;                           /* Of the scores. 0 is for one over the root of the channels */
    double cap;                             /* Unless it is 0, tanh squashes the scores to within this */
    bool is_causal;
} DvAttention;

const DvValue *dv_build_attention(DvBuilder *b, DvAttention attention);
/* The bias that lets attention see only where `allowed` is not 0. */
const DvValue *dv_build_mask(DvBuilder *b, const DvValue *allowed);
/* From batch × tokens × channels, and back. */
const DvValue *dv_build_split_heads(DvBuilder *b, const DvValue *x, int heads);
const DvValue *dv_build_join_heads(DvBuilder *b, const DvValue *x);

/* ---- builder-resize.c ---- */

typedef enum {
    DV_KERNEL_NEAREST,
    DV_KERNEL_LINEAR,
    DV_KERNEL_CUBIC,
} DvKernel;

/* What of the source and the result is made to coincide. */
typedef enum {
    DV_ALIGN_CENTRES,           /* The outer edges, with each value at its cell's centre */
    DV_ALIGN_CENTRES_OR_START,  /* The same, but a result of one cell is the first */
    DV_ALIGN_MIDDLES,           /* The same about the middle, which differs if the length has been rounded */
    DV_ALIGN_CORNERS,           /* The first values, and the last */
    DV_ALIGN_STARTS,            /* The first values */
    DV_ALIGN_CENTRES_TO_STARTS, /* The outer edges, with the source's values at their cells' starts */
} DvAlignment;

typedef enum {
    DV_ROUND_HALF_DOWN,
    DV_ROUND_HALF_UP,
    DV_ROUND_DOWN,
    DV_ROUND_UP,
} DvRounding;

typedef struct {
    int length;   /* Of the result */
    double scale; /* About that over the source's */
    DvKernel kernel;
    DvAlignment alignment;
    DvRounding rounding;   /* For the nearest */
    double sharpness;      /* The cubic's a, such as −0.5 */
    bool antialiases;      /* The kernel widens as the axis shrinks */
    bool excludes_outside; /* Else the ends repeat */
} DvResize;

const DvValue *dv_build_resize(DvBuilder *b, const DvValue *x, int axis, DvResize resize);
/* The weights have the axes channels, a group's units, H, W. The window's padding is cut off the result, and
 * may be negative. */
const DvValue *dv_build_transposed_conv(DvBuilder *b, const DvValue *x, DvWindow window, int groups,
                                        const DvValue *weights);
