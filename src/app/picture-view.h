/* The seed, the input as it is now, or their difference, over a caption. The input carries occlusion's
 * rectangle, which can be dragged and resized. */
#pragma once

#include "app/widgets.h"

typedef enum {
    DV_PICTURE_SEED,
    DV_PICTURE_NOW,
    DV_PICTURE_CHANGE,
} DvPictureKind;

/* The margin around the picture, in which the rectangle's handles can stand, and the height of the caption.
 */
#define DV_PICTURE_MARGIN 6
#define DV_CAPTION_HEIGHT 20

#define DV_TYPE_PICTURE_VIEW (dv_picture_view_get_type())
G_DECLARE_FINAL_TYPE(DvPictureView, dv_picture_view, DV, PICTURE_VIEW, GtkDrawingArea)

void dv_picture_view_bind(DvPictureView *self, DvSession *session, DvPictureKind kind);

/* Where the rectangle is in the widget. False if none is shown. */
bool dv_picture_view_get_outline(DvPictureView *self, DvBox *outline);
