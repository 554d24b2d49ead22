/* A batch's buffers for one model, with a stream of their own, and the team of passes that run together. */
#pragma once

#include "backend/cuda/network.h"

typedef struct DvCudaTeam DvCudaTeam;

/* Where a node's parts lie in an item's summary, or -1. */
typedef struct {
    int values, means;
    bool on_demand;
    float *fetched; /* The whole batch's values on the host, once there is room for them */
} DvSummaryPlace;

typedef struct {
    DvPass pass;
    const DvCudaNetwork *network;
    DvOwner owner;
    DvCudaTeam *team;
    int member;                  /* Its index there */
    float **values, **gradients; /* For each node. The input's values are the team's */
    float *shares;
    DvSummaryPlace *places;
    DvObjective objective; /* All but its slots lie in the team's */
    struct {
        const DvFusedStep *steps;
        int count;
    } fused[2]; /* Forward and backward, if the network is small */
} DvCudaPass;

/* Its passes share one copy of the inputs, one summary, and one graph for each direction. So a step is two
 * launches, four copies and two waits, however many models there are. It goes with the last of them. */
struct DvCudaTeam {
    DvOwner owner;
    DvCudaPass *members[DV_MAX_MODELS];
    int n_members, n_left;
    int capacity, count; /* The second is that of the last forward pass */
    gsize input_size;
    float *inputs, *gradients;
    DvSummaryPlan summary;
    bool has_fetched; /* Since the last forward pass */

    /* Each member's `holds`, then each one's ranges, and then all terms. */
    char *objectives;
    gsize terms_offset;
    int room_for_terms;

    /* All that crosses the bus in a step goes through these. */
    struct {
        float *inputs, *gradients, *summary;
        char *objectives;
    } pinned;

    GHashTable *graphs; /* By direction, members and count: a cudaGraphExec_t, or NULL after its first run */
};

DvPass *dv_cuda_pass_new(const DvNetwork *network, int capacity, GError **error);
void dv_cuda_pass_free(DvPass *pass);

bool dv_cuda_join(DvPass *const *passes, const DvWatch *const *watches, int n_passes, GError **error);
bool dv_cuda_forward(DvPass *const *passes, int n_passes, const float *inputs, int count,
                     GCancellable *cancellable, GError **error);
bool dv_cuda_backward(DvPass *const *passes, const DvTerms *terms, int n_passes, DvGradients gradients,
                      GCancellable *cancellable, GError **error);
bool dv_cuda_fetch(DvPass *pass, GError **error);
bool dv_cuda_read(DvPass *pass, int item, int node, float *values, GError **error);
DvRange dv_cuda_reduce(const DvPass *pass, int item, int node, float *above_low);

/* These three are for a caller that holds the lock. `watches` may be NULL. */
void dv_cuda_team_free(DvCudaTeam *team);
void dv_cuda_plan_summary(DvCudaTeam *team, const DvWatch *const *watches);
void dv_cuda_upload_fused(DvCudaPass *self, bool backward);

/* Adds all of a pass's kernels for one direction to its queue. */
void dv_cuda_enqueue(DvCudaPass *self, int count, bool backward);
