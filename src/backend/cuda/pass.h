/* A batch's buffers on the card, with a stream of their own. */
#pragma once

#include "backend/cuda/network.h"

/* Where a node's parts lie in an item's summary, or -1. */
typedef struct {
    int values, means;
} DvSummaryPlace;

typedef struct {
    DvPass pass;
    const DvCudaNetwork *network;
    DvOwner owner;
    float **values, **gradients; /* For each node */
    float *shares;
    DvGradientSlot *slots;
    DvTermRange *ranges;
    DvTerm *terms;
    int room_for_terms;
    DvSummaryPlan summary;
    DvSummaryPlace *places;

    /* All that crosses the bus in a step goes through these. */
    struct {
        float *inputs, *gradients, *summary;
        DvTermRange *ranges;
        DvTerm *terms;
    } pinned;

    GHashTable
        *graphs[2]; /* Forward and backward: by count, a cudaGraphExec_t, or NULL after its first run */
    int count;      /* Of the last forward pass */
    float *awaited; /* The gradients that the end of a backward pass adds to */
} DvCudaPass;

DvPass *dv_cuda_pass_new(const DvNetwork *network, int capacity, GError **error);
void dv_cuda_pass_free(DvPass *pass);
bool dv_cuda_forward(DvPass *pass, const float *inputs, int count, GCancellable *cancellable, GError **error);
bool dv_cuda_backward(DvPass *pass, const DvTerm *terms, int n_terms, DvGradients gradients,
                      GCancellable *cancellable, GError **error);
bool dv_cuda_finish(DvPass *pass, GError **error);

bool dv_cuda_watch(DvPass *pass, const DvWatch *watches, GError **error);
bool dv_cuda_read(DvPass *pass, int item, int node, float *values, GError **error);
DvRange dv_cuda_reduce(const DvPass *pass, int item, int node, float *above_low);

/* Adds all kernels of one direction to the pass's queue. */
void dv_cuda_enqueue(DvCudaPass *self, int count, bool backward);
