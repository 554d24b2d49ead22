/* A graph with its weights on the card. */
#pragma once

#include "backend/cuda/owner.h"

typedef struct {
    DvNode node; /* Its pointers are to the device */
    bool varies; /* With the input. Nothing else needs a gradient */
    int granule; /* Its buffers hold a multiple of this many items */

    DvConvPlan forward, backward;
    bool is_sparse;
    int columns;   /* The items in each of a dense layer's calls to cuBLAS */
    float *turned; /* A dense layer's weights as [input][unit], if it is sparse or its network is small */

    /* What its epilogues take care of as well. Each is a node, or 0. */
    int addition, activation; /* After it */
    int relu_before, addition_before;
    bool is_fused, is_fused_back; /* It is such a node */

    bool is_cleared;                 /* Its gradient's first writer can only add */
    bool sets_input, sets_before[2]; /* Its epilogue is the first to write these gradients */
} DvCudaStep;

typedef struct {
    DvNetwork network;
    DvOwner owner;
    DvCudaStep *steps;
    bool is_small; /* It runs as one kernel */
    bool needs_blas;
    int largest;  /* The size of the largest node */
    int n_shares; /* The floats that an item's sums in shares need */
} DvCudaNetwork;

DvNetwork *dv_cuda_network_new(const DvBackend *backend, const DvGraph *graph, GError **error);
void dv_cuda_network_free(DvNetwork *network);
DvRoomLeft dv_cuda_measure_room(const DvNetwork *network);

/* False if the host has not the memory to arrange the weights. */
bool dv_cuda_plan_conv(DvOwner *owner, const DvNode *node, bool backward, DvConvPlan *plan, GError **error);

DvFamily dv_cuda_get_family(DvOp op);
bool dv_cuda_is_small(const DvGraph *graph);

/* Decides which nodes go into the epilogues of others, and which gradients need no clearing. */
void dv_cuda_plan_fusing(DvCudaNetwork *self);
