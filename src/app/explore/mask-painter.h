/* The mask of where change is allowed: shown on the seed's picture, painted there, or read from a file. */
#pragma once

#include "app/widgets.h"

typedef struct {
    GtkWidget *view;
    DvSession *session;
    guint8 *stroke; /* The mask during a drag. The view frees it */
    DvShape shape;  /* Of that */
    double x, y;    /* Where the brush last was, in the picture's pixels */
} DvMaskPainter;

void dv_mask_painter_attach(DvMaskPainter *painter, GtkWidget *view, DvSession *session);
void dv_mask_painter_draw(const DvMaskPainter *painter, const DvCanvas *canvas, DvBox picture);

/* The actions "paint-mask", "open-mask" and "load-mask", and the buttons for the first two. */
void dv_mask_actions_add(GActionMap *window);
GtkWidget *dv_mask_buttons_new(void);
