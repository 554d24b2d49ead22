/* The Improve page: retraining with findings, and the search for polluted training data. */
#pragma once

#include "app/widgets.h"
#include "draw/chart.h"

#define DV_TYPE_IMPROVE_PAGE (dv_improve_page_get_type())
G_DECLARE_FINAL_TYPE(DvImprovePage, dv_improve_page, DV, IMPROVE_PAGE, GtkBox)

GtkWidget *dv_improve_page_new(DvSession *session);

/* Its two charts, or NULL. */
DvChart *dv_improver_plot_test(const DvState *state);
DvChart *dv_improver_plot_held_out(const DvState *state);
