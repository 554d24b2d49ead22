/* The mask of where change is allowed: shown on the seed's picture, and painted there. */
#pragma once

#include "app/widgets.h"

typedef struct {
    GtkWidget *view;
    DvSetupModel *setup;
    guint8 *stroke; /* The mask during a drag. The view frees it */
    DvShape shape;  /* Of that */
    double x, y;    /* Where the brush last was, in the picture's pixels */
} DvMaskPainter;

void dv_mask_painter_attach(DvMaskPainter *painter, GtkWidget *view, DvSetupModel *setup);
void dv_mask_painter_draw(const DvMaskPainter *painter, const DvCanvas *canvas, DvBox picture);
