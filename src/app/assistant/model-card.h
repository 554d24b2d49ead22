/* One model in the assistant: what its file says, and how it does under each preprocessing. */
#pragma once

#include "app/model/assistant-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvModelCard, dv_model_card, DV, MODEL_CARD, GtkBox)

/* For the draft's model at `index`. It hides while there is none. */
GtkWidget *dv_model_card_new(DvAssistantModel *model, int index);
