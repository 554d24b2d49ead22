/* The column and the order of the draft's labels. Each is shown only while there is something to choose. */
#pragma once

#include "app/model/assistant-model.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(DvLabelChooser, dv_label_chooser, DV, LABEL_CHOOSER, GtkBox)

GtkWidget *dv_label_chooser_new(DvAssistantModel *model);
