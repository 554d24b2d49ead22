/* The chosen neuron on the Coverage page: its training range, and the seeds that excite it most. */
#pragma once

#include "app/model/survey-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvNeuronCard, dv_neuron_card, DV, NEURON_CARD, GtkBox)

void dv_neuron_card_bind(DvNeuronCard *self, DvSurveyModel *model);
