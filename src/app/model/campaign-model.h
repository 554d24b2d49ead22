/* A workspace's campaign. It writes a run's folder, as `run` does, and goes on while the workspace is hidden.
 * If the model is closed, the folder can be resumed. */
#pragma once

#include "app/model/setup-model.h"
#include "findings/recorder.h"

typedef enum {
    DV_CAMPAIGN_NONE,
    DV_CAMPAIGN_RUNNING,
    DV_CAMPAIGN_PAUSED,
    DV_CAMPAIGN_CANCELLING,
} DvCampaignPhase;

typedef struct {
    DvCampaignPhase phase;
    char *folder;
    DvHeadway headway;
    guint begun;   /* Rises when a folder that has been started or taken up again can first be read */
    guint written; /* Rises when there is more to read in it */
} DvCampaignStatus;

G_DECLARE_FINAL_TYPE(DvCampaignModel, dv_campaign_model, DV, CAMPAIGN_MODEL, DvViewModel)

DvCampaignModel *dv_campaign_model_new(DvSetupModel *setup);
const DvCampaignStatus *dv_campaign_model_get(DvCampaignModel *self);

/* Where campaigns go unless a folder is named. Free the result. */
char *dv_campaigns_dup_home(void);
/* A name there that is not taken. Such names sort by their time. */
char *dv_campaigns_dup_new_folder(void);
/* With the setup's settings. `folder` may be NULL. False after a notice. */
bool dv_campaign_model_start(DvCampaignModel *self, const char *folder);
void dv_campaign_model_pause(DvCampaignModel *self);
/* Goes on with the paused campaign, or else with `unfinished`, which may be NULL. */
void dv_campaign_model_resume(DvCampaignModel *self, const DvDescription *unfinished);
/* What it has found stays in its folder. */
void dv_campaign_model_cancel(DvCampaignModel *self);
