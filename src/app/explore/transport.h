/* The bar under the Explore page: its buttons, the timeline with its marks, and the speed. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvTransport, dv_transport, DV, TRANSPORT, GtkBox)

void dv_transport_bind(DvTransport *self, const DvExplore *explore);
