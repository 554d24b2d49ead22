/* The one search: DeepXplore's Algorithm 1, for a batch of ascents.
 *
 * Calls alternate. dv_step_evaluate() runs the models on each ascent's input and judges it. dv_step_move()
 * takes the gradient at that same forward pass, so it needs the same ascents in the same places. */
#pragma once

#include "search/stepper.h"

/* Evaluates and moves one ascent until it has ended. */
bool dv_step_until_end(DvStepper *stepper, DvAscent *ascent, const DvSettings *settings,
                       const DvCoverage *coverage, GError **error);

bool dv_step_evaluate(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                      GError **error);

/* Gives each ascent that has not ended its next input. One that cannot move ends here. Without `coverage`
 * the neurons to push stay as they are set, which is how a replay follows its record. */
bool dv_step_move(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                  const DvCoverage *coverage, GError **error);

/* Lets an ascent that has ended go on under other settings: one that gave up, or a finding that they ask more
 * of. Returns whether it can now take a step. */
bool dv_step_resume(DvAscent *ascent, const DvSettings *settings);

/* The second half of a move. */
void dv_step_apply(DvStepArgs step);

/* The first half of a move: chooses targets and neurons, and takes the gradient of the objective. */
bool dv_step_compute_gradient(DvStepper *stepper, DvAscent *const *ascents, int count,
                              const DvSettings *settings, const DvCoverage *coverage, GError **error);
