/* The search of one seed at a time, as frames that can be kept, shown and stepped on from in any order.
 * An explorer belongs to one thread. Its frames never change, so any thread may hold them. */
#pragma once

#include "search/constraint/constraint.h"

/* What a person asks of the next step. */
typedef struct {
    DvSettings settings;
    int pins[DV_MAX_MODELS]; /* The neuron to push in each model, or DV_NO_NEURON */
} DvStepParams;

/* An ascent after a whole step, its walk back included. */
typedef struct {
    DvSuite *suite;
    DvAscent *ascent;
    DvStepParams params;  /* That the step was taken under */
    DvCoverage *coverage; /* As it stood before this seed */
    DvDistances distances;
    DvRank ranks[DV_MAX_MODELS][DV_N_RANKS]; /* Each model's likeliest classes */
    const char *seed_mark;                   /* As dv_suite_mark_seeds() */
    double further;   /* The margin that it seeks if it has been stepped on from a finding, and else 0 */
    gsize path_bytes; /* The memory of this frame and of those that lead to it */
} DvFrame;

typedef struct DvExplorer DvExplorer;

/* Opens a suite with `seeds`, or its own if they have no path. `cancellable` may be NULL. */
DvExplorer *dv_explorer_open(const char *where, const DvSource *seeds, DvDevice device,
                             GCancellable *cancellable, GError **error);
void dv_explorer_free(DvExplorer *explorer);

/* Goes on with another device, or stays where it is if that fails. Its frames stay good. */
bool dv_explorer_move(DvExplorer *explorer, DvDevice device, GError **error);
/* Frees its device. It then has no runner, and must be moved before it does anything else. */
void dv_explorer_unload(DvExplorer *explorer);
const DvRunner *dv_explorer_get_runner(const DvExplorer *explorer);
DvPlace dv_explorer_get_place(const DvExplorer *explorer);

DvSuite *dv_explorer_get_suite(const DvExplorer *explorer);
DvSeeds *dv_explorer_get_seeds(const DvExplorer *explorer);

/* For a source that has grown at its end, so that the frames so far keep their seeds. */
void dv_explorer_set_seeds(DvExplorer *explorer, DvSeeds *seeds);

/* Step 0 of a seed. The frame keeps a reference to `coverage`, which must not change after this. */
DvFrame *dv_explorer_begin(DvExplorer *explorer, int seed, int attempt, const DvStepParams *params,
                           DvCoverage *coverage, GError **error);

/* The same, for a replay: the seed has the class or true value that was recorded for it, or NAN for none. */
DvFrame *dv_explorer_begin_as(DvExplorer *explorer, int seed, int attempt, double label,
                              const DvStepParams *params, DvCoverage *coverage, GError **error);

/* The frame after `from`, for which dv_frame_can_step() or dv_frame_can_go_further() must hold. */
DvFrame *dv_explorer_step(DvExplorer *explorer, DvFrame *from, const DvStepParams *params, GError **error);

/* The same, for a replay: a model turns to its neuron in `neuron_targets` if there is one, and draws none. */
DvFrame *dv_explorer_follow(DvExplorer *explorer, DvFrame *from, const DvStepParams *params,
                            const DvNeuronTarget *neuron_targets, GError **error);

/* The first half of either. `step` gets a new ascent, which the caller frees, with its target, neurons and
 * objective chosen. Its whole gradient and its forward pass last until the next call. It pushes the neurons
 * of `taken`, which has taken this step, unless that is NULL. */
bool dv_explorer_compute_gradient(DvExplorer *explorer, DvFrame *from, const DvStepParams *params,
                                  const DvAscent *taken, DvStepArgs *step, GError **error);

/* Step 0 of an input that is none of the seeds, against the coverage of the frame `like`. */
DvFrame *dv_explorer_evaluate(DvExplorer *explorer, DvInput input, const DvFrame *like, GError **error);

/* The input of `from` with its constraint's parameters set by hand. It has ended, and no step follows it. */
DvFrame *dv_explorer_pose(DvExplorer *explorer, const DvFrame *from, const DvStepParams *params,
                          const DvHandles *handles, GError **error);

/* Only what each model says about an input. */
bool dv_explorer_ask(DvExplorer *explorer, DvInput input, DvAnswer *answers, GError **error);
/* One model's logits for that input. They last until the explorer is next used. */
const float *dv_explorer_get_logits(const DvExplorer *explorer, int model);

/* A frame like this one, whose hits are counted under `rule` and against `coverage`. */
DvFrame *dv_explorer_recount(DvExplorer *explorer, DvFrame *frame, DvCoverageRule rule, DvCoverage *coverage,
                             GError **error);

/* All values of one of a model's nodes at a frame. Free the result. */
float *dv_explorer_dup_node(DvExplorer *explorer, DvFrame *frame, int model, int node, GError **error);

/* One neuron's feature map at a frame, row by row. Free the result. */
float *dv_explorer_dup_map(DvExplorer *explorer, DvFrame *frame, int model, int neuron, GError **error);

DvFrame *dv_frame_ref(DvFrame *frame);
void dv_frame_unref(DvFrame *frame);

static inline const DvAscent *dv_frames_get_ascent(const GPtrArray *frames, guint place)
{
    return ((const DvFrame *)frames->pdata[place])->ascent;
}

static inline DvFrame *dv_frames_get_last(const GPtrArray *frames)
{
    return frames->pdata[frames->len - 1];
}

/* Whether there is a next step. An ascent that gave up goes on once the step parameters are different. */
bool dv_frame_can_step(const DvFrame *frame, const DvStepParams *params);

/* Whether it is a finding from which a step would set out for a surer one, by raising the margin. */
bool dv_frame_can_go_further(const DvFrame *frame, const DvStepParams *params);

/* What a frame adds to a person's outcomes, as a frame that has ended: itself, or the finding that it has
 * kept if `coverage` lacks what that shows. NULL if it adds nothing. */
DvFrame *dv_frame_dup_outcome(DvFrame *frame, const DvCoverage *coverage);

bool dv_step_params_equal(const DvStepParams *a, const DvStepParams *b);
void dv_step_params_unpin(DvStepParams *params);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvExplorer, dv_explorer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvFrame, dv_frame_unref)
