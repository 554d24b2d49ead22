/* The Coverage page: by layer, by threshold and by number of inputs, and neuron by neuron. */
#pragma once

#include "app/model/survey-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvCoveragePage, dv_coverage_page, DV, COVERAGE_PAGE, GtkBox)

GtkWidget *dv_coverage_page_new(DvSurveyModel *model, DvSetupModel *setup);
