/* One step, taken apart into its phases. It does not change once made, so threads may share it. */
#pragma once

#include "campaign/explorer.h"

typedef enum {
    DV_PHASE_FORWARD,
    DV_PHASE_OBJECTIVE,
    DV_PHASE_GRADIENT,
    DV_PHASE_CONSTRAINT,
    DV_PHASE_UPDATE,
    DV_PHASE_VERDICT,
    DV_N_PHASES,
} DvPhase;

extern const char *const dv_phase_names[DV_N_PHASES + 1];

/* One model's share of the objective: score · (λ1 if pushed) + neuron · λ2, with the score's sign in it. */
typedef struct {
    double score, neuron;
    bool pushed;
} DvShare;

typedef struct {
    DvFrame *from, *to;
    DvStepParams params;

    /* With the step's target, neurons and objective, and with its input after the whole stride: `to` may
     * have walked back from there, or started afresh for another target. */
    DvAscent *moved;
    DvShare shares[DV_MAX_MODELS];
    double scores, neurons; /* Their weighed sums: the paper's obj1, and its obj2 before λ2 */
    bool is_weighed; /* λ1 and λ2 have a part in the objective, as they do not for a baseline, One or Top-k */
    bool
        is_scaled_by_step; /* s multiplies the change of each value, and not that of a parameter or nothing */

    /* One for each value of the input, per grey level or per deviation. */
    float *gradient;
    float *stride; /* s times the constrained gradient */
} DvAnatomy;

/* Of the step that follows `from`. `to` is that step if it has been taken, and `params` are then its own. */
DvAnatomy *dv_anatomy_new(DvExplorer *explorer, DvFrame *from, DvFrame *to, const DvStepParams *params,
                          GError **error);
void dv_anatomy_free(DvAnatomy *anatomy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvAnatomy, dv_anatomy_free)
