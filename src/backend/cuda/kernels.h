/* What the plug-in's C asks of its kernels. Every pointer here is to device memory, and a node's values lie
 * item after item. Each function only adds work to a queue.
 *
 * No kernel uses atomics, and each sums in an order that the layer alone decides. So an item's results
 * repeat, whatever its batch. */
#pragma once

#include <cuda_runtime_api.h>

#include "backend/backend.h"
#include "base/limits.h"

/* In one buffer of a batch, so that an int can index it. */
#define DV_CUDA_MOST_VALUES (1 << 28)

#define DV_CUDA_BLOCK 256

/* A stream, and its first error. After that, nothing more is added. */
typedef struct {
    cudaStream_t stream;
    cudaError_t status;
} DvQueue;

/* A node's gradient. Its first writer sets it, unless the objective has terms there. */
typedef struct {
    float *values;
    const int *holds; /* Whether there is something to add to */
} DvGradientPlace;

/* What becomes of a layer's sums. Any pointer may be NULL. */
typedef struct {
    /* Forward they get the bias, and may go on through an addition and an activation. */
    float *out;
    const float *bias, *residual;
    float *added, *activated;
    DvOp activation;
    DvCurve curve;

    /* Backward they join the gradient of the layer's input. If they complete that of a ReLU, it is not
     * stored, but goes on through the ReLU, and perhaps through an addition, to the nodes before. */
    DvGradientPlace input;
    const float *rectified;
    DvGradientPlace addition, before[2];
} DvEpilogue;

/* One node on a batch. A gather's `indices` go on with their inverse: a start for each source and an end, and
 * then the places that read them. */
typedef struct {
    DvNode node;
    int count;
    const float *x, *other;
    float *y;
    const float *dy; /* NULL going forward */
    float *dx, *dother;
    DvEpilogue epilogue; /* For a layer, and for the gradient of a pooling */
} DvCudaCall;

/* ---- Layers ---- */

typedef struct {
    int y, x;
} DvOffset;

/* The positions that read through the same taps. Going forward that is all of them. The gradient of a strided
 * layer has a phase for each remainder, so that no work goes into the gaps. */
typedef struct {
    int first_tap, n_taps;
    DvOffset origin;
    int height, width;
} DvPhase;

typedef enum {
    DV_CONV_TILED,
    DV_CONV_DIRECT,
    DV_CONV_DEPTHWISE,
} DvConvKind;

/* A convolution in either direction. Place p of a phase is written at origin + p · to_step, and reads at
 * tap + p · from_step. */
typedef struct {
    DvConvKind kind;
    DvShape from, to;
    DvOffset from_step, to_step;
    int groups, depth, width; /* A group reads `depth` channels and writes `width` */
    int n_phases, n_taps, most_places;
    int splits; /* Shares of each sum that are taken side by side */
    int multiprocessors;
    const DvPhase *phases;
    const DvOffset *taps;
    const float
        *weights; /* [group][tap][depth][width], the last two padded to fours. Depthwise: [tap][group] */
} DvConvPlan;

/* How many inputs one share of a sparse layer's sums looks at. */
#define DV_SPARSE_SHARE 1024

/* ---- Neuron values ---- */

typedef struct {
    double sum;
    float low, high;
} DvPartial;

/* How many positions one DvPartial covers. */
#define DV_SLICE 1024

/* A node's part in an item's summary: its values, or its range and then each channel's mean above the low
 * end. */
typedef struct {
    const float *values;
    int positions, channels;
    bool copies;
    int member; /* Of the team */
    int lanes;  /* Channels that a block takes at once: a power of two */
    int first_partial, first_result;
} DvEntryPlan;

typedef struct {
    int entry, first_channel, slice;
} DvSliceJob;

typedef struct {
    const DvEntryPlan *entries;
    const DvSliceJob *jobs;
    int n_entries, n_jobs, n_partials, size; /* The last two are for one item */
    DvPartial *partials;
    float *results;
} DvSummaryPlan;

/* ---- Objectives ---- */

typedef struct {
    float *values;
    int positions, channels;
} DvGradientSlot;

typedef struct {
    int first, end;
} DvTermRange;

/* One model's terms. They are data, so one captured graph serves every objective. */
typedef struct {
    const DvGradientSlot *slots;
    int n_slots;
    const int *holds;          /* For each node, whether its gradient starts from zeros and terms. Then a 1 */
    const DvTermRange *ranges; /* For each item */
    const DvTerm *terms;
} DvObjective;

/* ---- Small networks ---- */

/* Which kernels an operator has. */
typedef enum {
    DV_FAMILY_VALUES,
    DV_FAMILY_MOVES,
    DV_FAMILY_POOL,
    DV_FAMILY_ROWS,
    DV_FAMILY_MATMUL,
    DV_FAMILY_CONV,
    DV_FAMILY_DENSE,
} DvFamily;

/* The most values that a layer of a fused network may read, since they are kept in shared memory. */
#define DV_MOST_STAGED 8192

/* One node of a network that runs as one kernel. A dense layer's weights have a row for each value it reads.
 */
typedef struct {
    DvFamily family;
    DvCudaCall call;
    DvConvPlan plan;
} DvFusedStep;

/* The gradients to the input of the models that have terms. */
typedef struct {
    int count;
    const float *gradients[DV_MAX_MODELS];
    const DvTermRange *ranges[DV_MAX_MODELS];
} DvAddends;

G_BEGIN_DECLS

/* Forward if `dy` is NULL. Backward they add to `dx` and `dother`. */
void dv_cuda_run_values(DvQueue *queue, const DvCudaCall *call);
void dv_cuda_run_matmul(DvQueue *queue, const DvCudaCall *call);
void dv_cuda_run_moves(DvQueue *queue, const DvCudaCall *call);
void dv_cuda_run_pool(DvQueue *queue, const DvCudaCall *call);
void dv_cuda_run_rows(DvQueue *queue, const DvCudaCall *call);

/* `shares` has room for plan->splits copies of the result. */
void dv_cuda_convolve_tiled(DvQueue *queue, const DvConvPlan *plan, const float *from, int count,
                            float *shares, DvEpilogue epilogue);
void dv_cuda_convolve_directly(DvQueue *queue, const DvConvPlan *plan, const float *from, int count,
                               DvEpilogue epilogue);

/* Adds up `n_shares` runs of `total` values, which may be `out` itself. */
void dv_cuda_sum_shares(DvQueue *queue, const float *shares, int n_shares, int total, int channels,
                        DvEpilogue epilogue);

/* A dense layer that passes over zeros. Its weights are [input][unit]. */
void dv_cuda_multiply_sparsely(DvQueue *queue, const DvCudaCall *call, float *shares);

/* `members` has a bit for each model whose entries are wanted. */
void dv_cuda_summarise(DvQueue *queue, const DvSummaryPlan *plan, guint32 members, int count);

/* Sets the gradients that hold something to the terms on them. `largest` is the size of the largest. */
void dv_cuda_seed_gradients(DvQueue *queue, const DvObjective *objective, int largest, int count);
void dv_cuda_sum_gradients(DvQueue *queue, const DvAddends *addends, float *sums, int size, int count);

/* Takes all steps, with a block for each item. Given an objective, it first seeds the gradients. */
void dv_cuda_run_fused(DvQueue *queue, const DvFusedStep *steps, int n_steps, const DvObjective *objective,
                       int count);

G_END_DECLS
