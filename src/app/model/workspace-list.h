/* A window's workspaces. One is shown, and at first that one is empty. The list is busy while it opens
 * something; what is shown stays until the new is ready, and if that fails.
 *
 * Beyond the latest few, a hidden workspace is closed unless it has unsaved findings, a retrained model that
 * has not been saved, or work under way. Its settings and the run that it showed come back when it is opened
 * again. */
#pragma once

#include <gdk/gdk.h>

#include "app/model/compare-model.h"
#include "app/model/workspace.h"

#define DV_MOST_HIDDEN_WORKSPACES 3

typedef struct {
    DvPlaybackModel *playback;
    GPtrArray *all;      /* DvWorkspace, from the one that is shown to the one that has been hidden longest */
    char *failure;       /* Why no suite is open, or NULL */
    cJSON *recent;       /* Suites, as dv_recent_update() lists them; NULL at first */
    guint replays;       /* Rises when a replay, or a seed of a run, has come to be shown in Explore */
    GdkTexture *preview; /* The first seed of the first suite, while its models load; or NULL */
    DvCompareModel *compare;
    DvRuntimeChoice runtime;
} DvWorkspaces;

G_DECLARE_FINAL_TYPE(DvWorkspaceList, dv_workspace_list, DV, WORKSPACE_LIST, DvViewModel)

DvWorkspaceList *dv_workspace_list_new(void);
const DvWorkspaces *dv_workspace_list_get(DvWorkspaceList *self);
DvWorkspace *dv_workspace_list_get_shown(DvWorkspaceList *self);
void dv_workspace_list_show(DvWorkspaceList *self, DvWorkspace *workspace);

/* Shows the hidden workspace that holds this suite and these seeds, or else opens one. If it is the shown one
 * that holds them, that is REPLACED, findings and all. Other seeds for the shown suite start with its
 * settings. */
void dv_workspace_list_open_suite(DvWorkspaceList *self, const char *where, const DvSource *seeds);
/* Always in a workspace of its own. */
void dv_workspace_list_open_exploration(DvWorkspaceList *self, const char *path);
/* Reviews a run in the workspace of its suite, or in the shown one if that suite cannot be opened. */
void dv_workspace_list_open_run(DvWorkspaceList *self, const char *folder);
/* Replays a finding, in a workspace whose suite and seeds fit its run. */
void dv_workspace_list_replay(DvWorkspaceList *self, DvCatalog *catalog, const DvFinding *finding);
/* The same, or for a seed if `finding` is NULL. Explore then turns to `lens`, unless that is NULL. */
void dv_workspace_list_open_case(DvWorkspaceList *self, DvCatalog *catalog, const DvFinding *finding,
                                 int seed, const DvLensKind *lens);
/* For comparisons, and for the suites that need a runtime from now on. */
void dv_workspace_list_set_runtime(DvWorkspaceList *self, DvRuntimeKind kind, const char *command);
void dv_workspace_list_cancel(DvWorkspaceList *self);
