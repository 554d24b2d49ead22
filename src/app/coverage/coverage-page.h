/* The Coverage page: by layer, by threshold and by number of inputs, and neuron by neuron. */
#pragma once

#include "app/model/survey-model.h"
#include "app/widgets.h"

#define DV_TYPE_COVERAGE_PAGE (dv_coverage_page_get_type())
G_DECLARE_FINAL_TYPE(DvCoveragePage, dv_coverage_page, DV, COVERAGE_PAGE, GtkBox)

GtkWidget *dv_coverage_page_new(DvSurveyModel *model, DvSetupModel *setup);
