/* The seed, the input as it is now, or their difference, over a caption. The input carries occlusion's
 * rectangle, which can be dragged and resized, and the seed carries the mask. */
#pragma once

#include "app/model/timeline-model.h"
#include "app/widgets.h"
#include "draw/plate.h"

G_DECLARE_FINAL_TYPE(DvPictureView, dv_picture_view, DV, PICTURE_VIEW, GtkDrawingArea)

void dv_picture_view_bind(DvPictureView *self, DvTimelineModel *model, DvPictureKind kind);

/* Where the rectangle is in the widget. False if none is shown. */
bool dv_picture_view_get_outline(DvPictureView *self, DvBox *outline);
