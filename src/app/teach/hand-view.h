/* The sliders of the lens By Hand, under a choice of the constraints that have any. */
#pragma once

#include "app/model/lenses/hand-lens.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvHandView, dv_hand_view, DV, HAND_VIEW, GtkBox)

/* It also draws the input in `picture`, which is a drawing area. */
void dv_hand_view_bind(DvHandView *self, DvHandLens *lens, GtkWidget *picture);
