#include "search/strategy/baseline.h"

#include "search/strategy/neuron-target.h"

void dv_baseline_wrap(DvStrategy *strategy)
{
    strategy->choose_neurons = dv_neuron_targets_keep_pinned;
    strategy->add_difference = NULL;
    strategy->add_coverage = NULL;
    strategy->redirect = NULL;
    strategy->retargets = false;
    strategy->objective_sentence =
        N_("This baseline has no objective. It takes random numbers in place of a gradient.");
}

void dv_baseline_roll_dice(const DvStepArgs *step)
{
    for (int i = 0; i < step->size; i++)
        step->gradient[i] = dv_random_between(&step->ascent->random, -1, 1);
}
