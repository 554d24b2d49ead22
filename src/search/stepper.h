/* The one search. A stepper advances a batch of ascents: the window's has one, a campaign's many.
 *
 * Calls alternate. dv_stepper_evaluate() runs the models on each ascent's input and judges it.
 * dv_stepper_move() takes the gradient at that same forward pass, so it needs the same ascents in the same
 * places. */
#pragma once

#include "search/ascent.h"

typedef struct DvStepper DvStepper;

/* Forks `runner`, which must outlive the stepper, as must `cancellable` if there is one. */
DvStepper *dv_stepper_new(const DvRunner *runner, int capacity, int threads, GCancellable *cancellable,
                          GError **error);
void dv_stepper_free(DvStepper *stepper);

bool dv_stepper_evaluate(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                         GError **error);

/* Gives each ascent that has not ended its next input. One that cannot move ends here. Without `coverage`
 * the neurons to push stay as they are set, which is how a replay follows its record. */
bool dv_stepper_move(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                     const DvCoverage *coverage, GError **error);

/* Looks and moves until one ascent has ended. */
bool dv_stepper_finish(DvStepper *stepper, DvAscent *ascent, const DvSettings *settings,
                       const DvCoverage *coverage, GError **error);

/* Sets the `hits` of the last look's `item`. A look does that by itself only where an ascent ends. */
bool dv_stepper_count_hits(DvStepper *stepper, DvAscent *ascent, int item, const DvSettings *settings,
                           GError **error);

/* Repeats the forward pass of a look without judging, so that ascents from an earlier time can be moved on.
 */
bool dv_stepper_revisit(DvStepper *stepper, DvAscent *const *ascents, int count, GError **error);

/* The first half of a move: chooses targets and neurons, and takes the gradient of the objective. */
bool dv_stepper_compute_gradient(DvStepper *stepper, DvAscent *const *ascents, int count,
                                 const DvSettings *settings, const DvCoverage *coverage, GError **error);

/* A stepper works out only the part of a gradient that the constraint will use, unless it is told this. */
void dv_stepper_want_whole_gradients(DvStepper *stepper, bool wanted);

/* The raw gradient that dv_stepper_compute_gradient() left, per grey level. */
const float *dv_stepper_get_gradient(const DvStepper *stepper, int item);

/* Holds the last forward pass. */
DvRunner *dv_stepper_get_runner(const DvStepper *stepper);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvStepper, dv_stepper_free)
