/* A profile: each neuron's range over a suite's training data. It is made once, kept with the suite, and
 * cached on disk under the checksums of the models and the data. */
#pragma once

#include "coverage/activation-reader.h"
#include "runtime/run-context.h"

/* Refuses a suite that names no training data, and says what to add. */
bool dv_profile_check_possible(const DvSuite *suite, GError **error);

/* One range for each of the suite's neurons, which lasts as long as the suite. Any thread may ask. */
const DvRange *dv_profile_get(const DvRunner *runner, DvUnit unit, const DvRunContext *context,
                              GError **error);

/* The same if it has been made, and else NULL. It never waits. */
const DvRange *dv_profile_peek(const DvSuite *suite, DvUnit unit);

/* One layer's share of a profile. */
static inline const DvRange *dv_profile_at(const DvRange *profile, const DvModel *model, const DvLayer *layer,
                                           DvUnit unit)
{
    return profile + dv_layer_get_first(layer, unit) +
           (unit == DV_UNIT_CHANNEL ? model->first_neuron : model->first_element);
}

/* The same for a reader's suite. If there is no profile yet it is made, with all cores. */
const DvRange *dv_activations_get_ranges(const DvActivationReader *reader, int model, const DvLayer *layer,
                                         DvUnit unit, GError **error);
