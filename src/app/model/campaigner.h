/* The session's campaign, on threads of its own. It writes a run's folder, as `run` does, and the review
 * follows that. Views read the fields, and hear DV_CHANGED_CAMPAIGN. */
#pragma once

#include "app/model/session.h"
#include "findings/recorder.h"

typedef enum {
    DV_CAMPAIGN_NONE,
    DV_CAMPAIGN_RUNNING,
    DV_CAMPAIGN_PAUSED,
    DV_CAMPAIGN_CANCELLING,
} DvCampaignPhase;

struct DvCampaigner {
    DvCampaignPhase phase;
    char *folder;
    DvHeadway headway;

    DvSession *session;
    DvWorker *worker;
    GCancellable *cancellable;
    DvRecorder *recorder; /* While it is paused */
    bool busy, announced;
};

DvCampaigner *dv_campaigner_new(DvSession *session);
/* Stops the campaign so that it can be resumed. */
void dv_campaigner_free(DvCampaigner *self);

/* Where campaigns go unless a folder is named. Free the result. */
char *dv_campaigner_dup_home(void);
/* With Explore's settings. `folder` may be NULL. */
void dv_campaigner_start(DvCampaigner *self, const char *folder);
void dv_campaigner_pause(DvCampaigner *self);
/* Goes on with the paused campaign, or else with the unfinished one that is under review. */
void dv_campaigner_resume(DvCampaigner *self);
/* What it has found stays in its folder. */
void dv_campaigner_cancel(DvCampaigner *self);
