/* The Tune page. It starts a sweep when it comes on screen, unless the last one still stands. */
#pragma once

#include "app/model/sweep-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvTunePage, dv_tune_page, DV, TUNE_PAGE, GtkBox)

GtkWidget *dv_tune_page_new(DvSweepModel *model, DvSetupModel *setup);
