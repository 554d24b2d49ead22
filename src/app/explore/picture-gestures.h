/* The zoom, the pan and the read-out that all of Explore's pictures share, by wheel, pinch, pointer and keys.
 */
#pragma once

#include "app/model/viewer-model.h"
#include "app/widgets.h"

/* For a widget that one plate of the suite's pictures fills. */
void dv_picture_gestures_add(GtkWidget *plate, DvViewerModel *viewer, DvShape shape);
