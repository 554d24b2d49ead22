/* An explanation, with its progress and a button that stops it. */
#pragma once

#include "app/model/why-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvWhyView, dv_why_view, DV, WHY_VIEW, AdwBin)

/* If it `opens`, a click or Enter opens a neuron or a layer of the window's suite. */
void dv_why_view_bind(DvWhyView *self, DvWhyModel *model, bool opens);
