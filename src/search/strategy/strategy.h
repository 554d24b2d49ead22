/* Strategies: what the search climbs, and when it stops. Each is a file here and a row in settings/pieces.h.
 */
#pragma once

#include "search/task/aim.h"

typedef struct DvStrategy DvStrategy;

struct DvStrategy {
    DvPiece piece;

    /* Sets the rest of what the ascent holds about its `answers`. At the seed, also what they are held
     * against. */
    bool (*read_answers)(const DvStepArgs *step, GError **error);
    /* The state that they take it to: whether to stop, to go on, or to look back along the last step. */
    DvAscentState (*judge)(const DvStepArgs *step);
    /* The point of the last step to look at next, from 0 to 1. */
    float (*choose_point)(DvAscent *ascent);

    /* These set the ascent's `target` and `neuron_targets`. */
    bool (*choose_model)(const DvStepArgs *step, GError **error);
    bool (*choose_neurons)(const DvStepArgs *step, GError **error);
    /* One model's share of the paper's obj1, and of λ2 · obj2. Either may be NULL. */
    void (*add_difference)(const DvStepArgs *step, DvTermList *list);
    bool (*add_coverage)(const DvStepArgs *step, DvTermList *list, GError **error);

    /* Optional: puts another direction in the gradient's place. */
    void (*redirect)(const DvStepArgs *step);
    bool parts_gradients; /* That gets the gradient of obj2 by itself, for a second backward pass */
    bool by_sign;         /* See DvStepArgs */

    /* Optional: moves in place of the constraint's usual step. It may set the ascent's `asked` and
     * `is_mid_step`. */
    DvMove (*move)(const DvStepArgs *step);
    /* If that was not all the models: whether the others must see the input too, given those answers. */
    bool (*asks_the_rest)(const DvStepArgs *step);
    /* Hears how a move went, and returns false to give the seed up. */
    bool (*go_on)(const DvStrategy *strategy, const DvStepArgs *step, DvMove move);
    bool retargets; /* After a stall it may turn to another model */

    /* The rest is optional. */

    /* It counts passes and not steps, and ends the search itself while the budget lasts. Any change of the
     * settings makes it begin anew from the seed. */
    bool has_plan;
    /* For one that goes on after a finding. The first sees every input with its neurons, and sets the
     * ascent's `is_kept`. The second says whether a kept finding still adds anything to what a campaign has.
     */
    bool (*consider)(const DvStepArgs *step, GError **error);
    bool (*is_news)(const DvAscent *finding, const DvCoverage *coverage);

    /* Adds its part of a finding's record. */
    void (*describe)(const DvAscent *ascent, cJSON *record);
    /* In place of the task's, for a finding of the piece's own `finding_kind`. */
    bool (*check)(const DvClaim *claim, GError **error);
    /* In place of the usual sentences on a step and on its objective. Free the first; the second is
     * untranslated. */
    char *(*narrate)(const DvAscent *ascent);
    const char *objective_sentence;
    /* For one with a plan: what it is doing, as a headline to free, and untranslated what Play will do. */
    char *(*announce)(const DvAscent *ascent);
    const char *invitation;
};

/* A neuron term, a baseline and `--strategy` each wrap the objective's strategy in turn: they replace some of
 * its members, or all. */
typedef struct {
    DvPiece piece;
    void (*wrap)(DvStrategy *strategy, const DvSettings *settings);
} DvStrategyWrapper;

#define DV_DECLARE_STRATEGY(id, name, label, piece) extern const DvStrategy piece;
#define DV_DECLARE_WRAPPER(id, name, label, piece) extern const DvStrategyWrapper piece;
DV_OBJECTIVES(DV_DECLARE_STRATEGY)
DV_NEURON_TERMS(DV_DECLARE_WRAPPER)
DV_BASELINES(DV_DECLARE_WRAPPER)
DV_STRATEGIES(DV_DECLARE_WRAPPER)

DvStrategy dv_strategy_get(const DvSettings *settings);
