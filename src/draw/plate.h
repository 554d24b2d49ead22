/* One of the pictures of a step, over its caption. */
#pragma once

#include "campaign/explorer.h"
#include "draw/viewing.h"

typedef enum {
    DV_PICTURE_SEED,
    DV_PICTURE_NOW,
    DV_PICTURE_CHANGE,
    DV_PICTURE_PINNED, /* As Now, of an ascent that is kept to compare with */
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

/* One as a person looks at it. */
typedef struct {
    DvPictureKind kind;
    const GPtrArray *frames;
    int position;
    DvViewing viewing;
    DvBox frame; /* In which the picture shows */
} DvPlate;

/* Whatever is drawn between these two lies over the picture and under its badges. */
void dv_plate_draw_picture(const DvPlate *plate, const DvCanvas *canvas);
void dv_plate_draw_words(const DvPlate *plate, const DvCanvas *canvas);

/* What stands in place of all three for features, as dv_changes_draw(). */
int dv_plate_draw_features(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int first);
int dv_plate_draw_pinned_features(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int first);
