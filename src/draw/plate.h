/* One of the three pictures of a step, over its caption. */
#pragma once

#include "campaign/explorer.h"
#include "draw/canvas.h"

typedef enum {
    DV_PICTURE_SEED,
    DV_PICTURE_NOW,
    DV_PICTURE_CHANGE,
} DvPictureKind;

/* The margin around the picture, in which the rectangle's handles can stand, and the height of the caption.
 */
#define DV_PICTURE_MARGIN 6
#define DV_CAPTION_HEIGHT(em) ((int)(1.7 * (em)))

/* The picture's own box, in a plate that fills `box`. */
DvBox dv_plate_fit(DvShape shape, DvBox box, double em);

/* `picture` is the picture's own box; the caption goes under it. `frames` are a whole timeline's. */
void dv_plate_draw(const DvCanvas *canvas, DvBox picture, DvPictureKind kind, const GPtrArray *frames,
                   int position);

/* What stands in place of all three for features, as dv_changes_draw(). */
int dv_plate_draw_features(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int first);
