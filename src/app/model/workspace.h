/* One open suite with its seeds, settings, device and findings, and a model for each page. The workspace is
 * the only one that knows them all, so it carries what one page has to tell another. It begins empty, and is
 * given its suite once. */
#pragma once

#include "app/model/campaign-model.h"
#include "app/model/explore-model.h"
#include "app/model/export-model.h"
#include "app/model/history-model.h"
#include "app/model/improve-model.h"
#include "app/model/opening.h"
#include "app/model/survey-model.h"
#include "app/model/survival-model.h"
#include "app/model/sweep-model.h"
#include "app/model/why-model.h"

typedef struct {
    DvSetupModel *setup; /* The pages share these three */
    DvExplorerQueue *queue;
    DvOutcomesModel *outcomes;

    DvExploreModel *explore;
    DvTimelineModel *timeline; /* These three are Explore's */
    DvViewerModel *viewer;
    DvAttemptsModel *attempts;
    DvSweepModel *sweep;
    DvCampaignModel *campaign;
    DvReviewModel *review;
    DvSurvivalModel *survival; /* These two are of the finding under review */
    DvWhyModel *why;
    DvSurveyModel *survey;
    DvImproveModel *improve;
    DvExportModel *exports;
    DvHistoryModel *history; /* Of the setup */
} DvWorkspaceParts;

G_DECLARE_FINAL_TYPE(DvWorkspace, dv_workspace, DV, WORKSPACE, DvViewModel)

DvWorkspace *dv_workspace_new(DvPlaybackModel *playback, DvDevice device);
const DvWorkspaceParts *dv_workspace_get_parts(DvWorkspace *self);
const DvSetup *dv_workspace_get_setup(DvWorkspace *self);

/* Takes what has been opened on its queue: a suite if it is empty, and else a replay. */
void dv_workspace_adopt(DvWorkspace *self, DvOpening *opening);

/* Whether it holds the suite that `where` stands for, with these seeds, or its own if they have no path. */
bool dv_workspace_holds(DvWorkspace *self, const char *where, const DvSource *seeds);
/* Whether the files of its suite, models and seeds are still as they were when it opened them. */
bool dv_workspace_is_fresh(DvWorkspace *self);
/* Whether a campaign, a retraining, a search for pollution or an export is under way. */
bool dv_workspace_is_working(DvWorkspace *self);
/* The suite's name, with that of the exploration or of seeds other than its own. Free the result. */
char *dv_workspace_dup_title(DvWorkspace *self);
