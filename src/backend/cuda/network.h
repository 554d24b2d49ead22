/* A graph with its weights on the card. */
#pragma once

#include "backend/cuda/owner.h"

typedef struct {
    DvNode node;    /* Its pointers are to the device */
    bool varies;    /* With the input. Nothing else needs a gradient */
    int activation; /* The node that this layer works out as well, or 0 */
    bool is_fused;  /* It is such a node */
    int granule;    /* Its buffers hold a multiple of this many items */

    DvConvPlan forward, backward;
    bool is_sparse;
    int columns; /* The items in each of a dense layer's calls to cuBLAS */
} DvCudaStep;

typedef struct {
    DvNetwork network;
    DvOwner owner;
    DvCudaStep *steps;
    bool has_dense;
    int largest;  /* The size of the largest node */
    int n_shares; /* The floats that an item's sums in shares need */
} DvCudaNetwork;

DvNetwork *dv_cuda_network_new(const DvBackend *backend, const DvGraph *graph, GError **error);
void dv_cuda_network_free(DvNetwork *network);
DvRoomLeft dv_cuda_measure_room(const DvNetwork *network);

/* False if the host has not the memory to arrange the weights. */
bool dv_cuda_plan_conv(DvOwner *owner, const DvNode *node, bool backward, DvConvPlan *plan, GError **error);
