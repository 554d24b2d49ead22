/* The Findings page: the filters, the gallery over the campaign's bar, and one finding in detail. */
#pragma once

#include "app/model/campaign-model.h"
#include "app/model/survival-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvFindingsPage, dv_findings_page, DV, FINDINGS_PAGE, GtkBox)

/* Its single keys work anywhere in the window while the page is on screen. */
GtkWidget *dv_findings_page_new(DvReviewModel *model, DvSurvivalModel *survival, DvCampaignModel *campaign,
                                DvSetupModel *setup);
