/* The bar under the gallery: it starts a campaign, shows its headway, and pauses or cancels it. */
#pragma once

#include "app/model/campaign-model.h"
#include "app/model/review-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvCampaignBar, dv_campaign_bar, DV, CAMPAIGN_BAR, GtkBox)

void dv_campaign_bar_bind(DvCampaignBar *self, DvReviewModel *review, DvCampaignModel *campaign,
                          DvSetupModel *setup);
