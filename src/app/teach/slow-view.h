/* The lens that goes through one step phase by phase. */
#pragma once

#include "app/model/lenses/slowly-lens.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSlowView, dv_slow_view, DV, SLOW_VIEW, GtkBox)

void dv_slow_view_bind(DvSlowView *self, DvSlowlyLens *lens);
