/* The Compare page: two files and their seeds on the left, and on the right what came of them. */
#pragma once

#include "app/model/compare-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvComparePage, dv_compare_page, DV, COMPARE_PAGE, GtkBox)

/* The setup's seeds serve until others are given. */
GtkWidget *dv_compare_page_new(DvCompareModel *model, DvSetupModel *setup);
