/* The Explore page's model. It owns the timeline and all that follows it, chooses the lens, and keeps a
 * demonstration going. It changes whenever the timeline, the lens or the explorer's queue does. */
#pragma once

#include "app/model/attempts-model.h"
#include "app/model/inspector-model.h"
#include "app/model/lenses/lens.h"
#include "app/model/viewer-model.h"

typedef struct {
    DvTimelineModel *timeline;
    DvPlaybackModel *playback;
    DvInspectorModel *inspector;
    DvLivePreview *live;
    const DvLensKind *lens; /* The one that is looked through */
    DvHeatMode heat_mode;
    DvViewerModel *viewer;
    DvAttemptsModel *attempts;
    bool enlarged; /* The pictures have most of the window. Only Overview can be so */
} DvExplore;

G_DECLARE_FINAL_TYPE(DvExploreModel, dv_explore_model, DV, EXPLORE_MODEL, DvViewModel)

/* The timeline as it is, with no model of its own. */
extern const DvLensKind dv_overview_lens_kind;
/* All of them, ending with NULL. */
extern const DvLensKind *const dv_lens_kinds[];

DvExploreModel *dv_explore_model_new(DvSetupModel *setup, DvPlaybackModel *playback, DvExplorerQueue *queue,
                                     DvOutcomesModel *outcomes);
const DvExplore *dv_explore_model_get(DvExploreModel *self);

/* The model of a lens, which is of that lens's type. */
gpointer dv_explore_model_get_lens(DvExploreModel *self, const DvLensKind *kind);
void dv_explore_model_set_lens(DvExploreModel *self, const DvLensKind *kind);
void dv_explore_model_set_heat_mode(DvExploreModel *self, DvHeatMode mode);
/* To enlarge the pictures is to want Overview. */
void dv_explore_model_enlarge(DvExploreModel *self, bool enlarged);

/* The frame whose verdicts and neurons to show: the lens's own, or else the one at the position. */
const DvFrame *dv_explore_model_get_watched(DvExploreModel *self);
/* That frame's neurons, with none chosen or hovered. */
DvHeatmap dv_explore_model_get_heatmap(DvExploreModel *self);
/* The headline: what is happening, or why nothing is. */
DvNarration dv_explore_model_narrate(DvExploreModel *self);
/* Whether the end of an ascent is shown that the present settings would not give. */
bool dv_explore_model_is_stale(DvExploreModel *self);
