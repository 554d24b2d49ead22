/* The bar that offers the tour and speaks its lessons. It also rings the control that a scene points at. */
#pragma once

#include "app/teach/tour.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvTourBar, dv_tour_bar, DV, TOUR_BAR, AdwBin)

/* Scenes point at controls within `page`. */
void dv_tour_bar_bind(DvTourBar *self, GtkWindow *window, GtkWidget *page);
const DvTour *dv_tour_bar_get_tour(DvTourBar *self);
