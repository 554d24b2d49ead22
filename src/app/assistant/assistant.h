/* The suite assistant: a window in which model files and seeds become a suite. */
#pragma once

#include "app/model/assistant-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvAssistant, dv_assistant, DV, ASSISTANT, AdwWindow)

/* Its buttons use the actions of `parent`. */
GtkWindow *dv_assistant_new(GtkWindow *parent, DvAssistantModel *model);
