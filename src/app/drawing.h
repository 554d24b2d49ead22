/* A widget that draws a part of the session's state, and says the same in words to screen readers. */
#pragma once

#include "app/widgets.h"

/* Draws, and returns its summary for the widget to free. It is called only while a suite is open. */
typedef char *(*DvDrawFunc)(DvSession *session, const DvCanvas *canvas, DvBox box);

#define DV_TYPE_DRAWING (dv_drawing_get_type())
G_DECLARE_FINAL_TYPE(DvDrawing, dv_drawing, DV, DRAWING, GtkDrawingArea)

/* It is drawn again after any of `changes`. */
void dv_drawing_bind(DvDrawing *self, DvSession *session, DvDrawFunc draw, DvChanges changes);
