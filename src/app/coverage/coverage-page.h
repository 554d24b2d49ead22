/* The Coverage page: by layer, by threshold and by number of inputs, and neuron by neuron. */
#pragma once

#include "app/widgets.h"
#include "draw/chart.h"

#define DV_TYPE_COVERAGE_PAGE (dv_coverage_page_get_type())
G_DECLARE_FINAL_TYPE(DvCoveragePage, dv_coverage_page, DV, COVERAGE_PAGE, GtkBox)

GtkWidget *dv_coverage_page_new(DvSession *session);

/* Its two charts, or NULL. */
DvChart *dv_survey_plot_by_threshold(const DvState *state);
DvChart *dv_survey_plot_by_inputs(const DvState *state);
