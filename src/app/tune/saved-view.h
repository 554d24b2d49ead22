/* Explore's settings as flags, a way to save them under a name, and the list of those saved. */
#pragma once

#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSavedView, dv_saved_view, DV, SAVED_VIEW, GtkBox)

void dv_saved_view_bind(DvSavedView *self, DvSetupModel *setup);
