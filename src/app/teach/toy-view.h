/* The lens that sets a branching program beside a small network, under the same two sliders. */
#pragma once

#include "app/model/lenses/toy-lens.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvToyView, dv_toy_view, DV, TOY_VIEW, GtkBox)

void dv_toy_view_bind(DvToyView *self, DvToyLens *lens);
