/* The seed, the input as it is now, their difference or the pinned input, over a caption. The input carries
 * occlusion's rectangle, which can be dragged and resized, and the wipe. The seed carries the mask. Any other
 * drag pans. */
#pragma once

#include "app/model/timeline-model.h"
#include "app/model/viewer-model.h"
#include "app/widgets.h"
#include "draw/plate.h"

G_DECLARE_FINAL_TYPE(DvPictureView, dv_picture_view, DV, PICTURE_VIEW, GtkDrawingArea)

void dv_picture_view_bind(DvPictureView *self, DvTimelineModel *model, DvViewerModel *viewer,
                          DvPictureKind kind);

/* Where the rectangle is in the widget. False if none is shown. */
bool dv_picture_view_get_outline(DvPictureView *self, DvBox *outline);
