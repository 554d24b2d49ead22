/* The Improve page: retraining with findings, and the search for polluted training data. */
#pragma once

#include "app/model/improve-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvImprovePage, dv_improve_page, DV, IMPROVE_PAGE, GtkBox)

GtkWidget *dv_improve_page_new(DvImproveModel *model);
