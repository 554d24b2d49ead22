/* The passes and buffers with which step.h advances a batch of ascents: the window's has one, a campaign's
 * many. A stepper belongs to one thread. */
#pragma once

#include "search/terms.h"

typedef struct DvStepper DvStepper;

/* Forks `runner`, which must outlive the stepper, as must `cancellable` if there is one. */
DvStepper *dv_stepper_new(const DvRunner *runner, int capacity, int threads, GCancellable *cancellable,
                          GError **error);
void dv_stepper_free(DvStepper *stepper);

/* Makes the profiles that the settings need, if the suite lacks them. */
bool dv_stepper_prepare(DvStepper *stepper, const DvSettings *settings, GError **error);

/* Runs the models that any of the ascents asks for on each one's input. The runner holds the result. */
bool dv_stepper_forward(DvStepper *stepper, DvAscent *const *ascents, int count, GError **error);
/* From now on it runs them all, for somebody who looks on. That changes no search. */
void dv_stepper_ask_all(DvStepper *stepper);
DvRunner *dv_stepper_get_runner(const DvStepper *stepper);

/* For the ascent that is `item` of the last forward pass. It lasts until the next call. */
DvStepArgs dv_stepper_get_args(DvStepper *stepper, int item, DvAscent *ascent, const DvSettings *settings,
                               const DvCoverage *coverage);

/* Where to write one model's share of an item's objective. Terms that are written `apart` get a backward pass
 * of their own, which gives the `coverage_gradient`. */
DvTermList dv_stepper_open_terms(DvStepper *stepper, int item, int model, bool apart);

/* Says that only this part of an item's gradient will be used; all of it if the window is empty. A stepper
 * that wants whole gradients takes no notice. */
void dv_stepper_set_window(DvStepper *stepper, int item, DvRect window);
void dv_stepper_want_whole_gradients(DvStepper *stepper, bool wanted);

/* Takes the gradient of the terms that have been written, and forgets them. */
bool dv_stepper_backward(DvStepper *stepper, GError **error);

/* What that left for an item, per grey level. */
const float *dv_stepper_get_gradient(const DvStepper *stepper, int item);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvStepper, dv_stepper_free)
