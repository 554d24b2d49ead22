/* The part that `plain` and `cpu` share: buffers in main memory, and the walk along the graph and back. A
 * kernel only ever sees one item, which is why an item's results cannot depend on the batch. */
#pragma once

#include "backend/backend.h"

/* Every buffer is followed by this many floats, which a kernel may read. */
#define DV_HOST_SLACK 32

/* A matrix of weights in the order that a kernel reads it, and where in the input each row applies. */
typedef struct {
    float *values;
    int *offsets;
} DvPacked;

/* What an operator works out once for a node. The network frees it. */
typedef struct DvPrepared {
    DvPacked forward, backward;
    gsize n_scratch, n_indices;
    int n_blocks[2]; /* Forward and backward: into so many shares it cuts weights that outgrow a cache, or 0
                      */
    bool has_halves; /* `forward` holds float16 */
    struct DvPrepared *parts; /* For an operator that is made of others */
    int n_parts;
    bool x_is_full; /* Given: a layer or a shift has filled its zeros, and no ReLU has made new ones */
    bool is_pooled; /* Given: a max pooling follows it or its activation, so most of dy is 0 */
    bool is_constant[DV_MAX_NODE_INPUTS]; /* Given: nothing reads that input's gradient */
} DvPrepared;

/* The arguments of one operator for one item. */
typedef struct {
    const DvNode *node;
    const DvPrepared *prepared;
    float *scratch;
    int *indices;
    const float *x[DV_MAX_NODE_INPUTS];
    float *y;
    const float *dy; /* NULL going forward */
    float *dx[DV_MAX_NODE_INPUTS];
    float *dweights, *dbias;
    guint64 noise; /* The pass's */

    /* The rest is for an operator that `divides`. None of it may change the order of any sum. */
    DvRect area;                       /* The positions of y, or of dx, that are wanted */
    int part, n_parts;                 /* This thread's share of them */
    bool is_fresh[DV_MAX_NODE_INPUTS]; /* That dx holds nothing yet, and is to be set */
    bool rectifies;      /* Forward it applies a ReLU. Backward it zeroes dx wherever x is not above 0 */
    bool x_is_rectified; /* Then dx does not matter where x is 0 */
} DvCall;

static inline int dv_call_size(const DvCall *call)
{
    return dv_shape_size(call->node->shape);
}

typedef struct DvHostOp {
    void (*prepare)(const DvNode *node, DvPrepared *prepared); /* Optional */
    void (*forward)(const DvCall *call);                       /* Sets y */
    void (*backward)(const DvCall *call);                      /* Adds to dx */
    void (*learn)(const DvCall *call);                         /* Adds to dweights and dbias */

    /* For `cpu`. With `choose` it only stands for the operator that suits a node. */
    const struct DvHostOp *(*choose)(const DvNode *node);
    DvRect (*spread)(const DvNode *node,
                     DvRect area); /* The part of y that an area of x has to do with; or all */
    bool divides;
    bool can_rectify, can_mask; /* It obeys `rectifies` forward, and backward */
    bool keeps_values;          /* y is x itself */
    bool passes_gradient;       /* dx[0] may be dy itself */
} DvHostOp;

typedef struct {
    DvBackend backend;
    const DvHostOp *ops[DV_N_OPS]; /* An operator left out runs as in `plain` */
    DvRange (*reduce)(const float *values, DvShape shape, float *above_low);
    bool is_tuned; /* It flushes denormals, and reduces a large node in slices */
} DvHostBackend;

extern const DvHostBackend dv_plain_backend, dv_cpu_backend_baseline, dv_cpu_backend_avx2,
    dv_cpu_backend_avx512, dv_cpu_backend_neon;

/* Floats on a cache line's edge, with slack. The first zeroes them. The second does not, so they take no
 * memory until they are used. Free them with g_aligned_free(). */
float *dv_host_floats_new(gsize count);
float *dv_host_floats_reserve(gsize count);

DvNetwork *dv_host_network_new(const DvBackend *backend, const DvGraph *graph, GError **error);
void dv_host_network_reload(DvNetwork *network);
void dv_host_network_free(DvNetwork *network);
DvPass *dv_host_pass_new(const DvNetwork *network, int capacity, GError **error);
void dv_host_pass_free(DvPass *pass);
bool dv_host_forward(DvPass *const *passes, int n_passes, const float *inputs, int count,
                     GCancellable *cancellable, GError **error);
bool dv_host_backward(DvPass *const *passes, const DvTerms *terms, int n_passes, DvGradients gradients,
                      GCancellable *cancellable, GError **error);
bool dv_host_read(DvPass *pass, int item, int node, float *values, GError **error);
DvRange dv_host_reduce(const DvPass *pass, int item, int node, float *above_low);

#define DV_HOST_BACKEND(kernels)                                                                             \
    {                                                                                                        \
        "cpu", kernels, dv_host_network_new, dv_host_network_reload, dv_host_network_free, dv_host_pass_new, \
            dv_host_pass_free, dv_host_forward, dv_host_backward, dv_host_read, .reduce = dv_host_reduce     \
    }
