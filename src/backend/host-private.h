/* What the files of the host's back ends share. */
#pragma once

#include "backend/host.h"

/* A node with fewer values stays in the nearest caches, and is not worth fusing, slicing or sharing out. */
#define DV_LARGE_NODE 32768

/* What is planned for one node. */
typedef struct {
    const DvHostOp *op;
    DvPrepared prepared;
    DvCall call; /* What is the same in each. To copy it is quicker than to clear one */
    int n_inputs;
    gsize offset;           /* Of its values among one item's */
    gsize gradient_offset;  /* Nodes whose gradients are never needed together share their room */
    gsize parameter_offset; /* Of its weights in DvGradients.parameters */
    bool is_rectified;      /* A ReLU made its zeros */
    bool rectifies;         /* Only a ReLU reads it, and has its room. Its own values are not kept */
    bool is_heavy;          /* Threads share it */
    int slice_rows, n_slices, first_slice;
    gsize means_offset;
} DvNodePlan;

typedef struct {
    DvNetwork network;
    const DvHostBackend *host;
    DvNodePlan *slots;
    gsize item_size, gradients_size, n_scratch, n_indices;
    gsize n_slices, n_means; /* For one item */
    gsize largest_unkept;
    bool
        tracks_areas; /* It is large enough to gain from leaving out what has not changed, or is not wanted */
    bool goes_in_groups; /* Several items take each node in turn, and so share its weights */
    guint edition;       /* Rises when the weights change */
} DvHostNetwork;

typedef struct {
    float *scratch;
    int *indices;
} DvHostBench;

/* The reduction of some rows of a node. */
typedef struct {
    bool is_known;
    DvRange range;
} DvSlice;

/* A node's state in the walk in hand. */
typedef struct {
    DvRect area;
    bool has_terms, reached, masked;
} DvVisit;

/* One item on its way through the graph. */
typedef struct {
    int item;
    DvVisit *visits;
    float *gradients;
    DvTerms terms;
} DvWalker;

typedef struct {
    DvPass pass;
    const DvHostNetwork *network;
    float *values;   /* [item][item_size] */
    guint *editions; /* For each item, that of the weights which made its values, or 0 */
    float *unkept;
    DvSlice *slices; /* [item][n_slices] */
    float *means;    /* [item][n_means] */
    DvWalker walkers[DV_GROUP_OF_ITEMS];
    int n_walkers;
    DvHostBench *benches; /* One for each thread */
    int n_benches;
} DvHostPass;

static inline const DvNode *dv_host_get_node(const DvHostPass *self, int node)
{
    return &self->pass.network->graph->nodes[node];
}

static inline float *dv_host_get_values(const DvHostPass *self, int item, int node)
{
    return self->values + self->network->item_size * item + self->network->slots[node].offset;
}

/* The same, but it works out again the values that were not kept. */
const float *dv_host_recall_values(const DvHostPass *self, int item, int node);
