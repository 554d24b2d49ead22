/* A widget that draws something of a model, and says the same in words to screen readers. */
#pragma once

#include "app/widgets.h"

/* Draws, and returns its summary for the widget to free.  */
typedef char *(*DvDrawFunc)(DvViewModel *model, const DvCanvas *canvas, DvBox box);

#define DV_TYPE_DRAWING (dv_drawing_get_type())
G_DECLARE_FINAL_TYPE(DvDrawing, dv_drawing, DV, DRAWING, GtkDrawingArea)

/* It is drawn again whenever the model changes. */
void dv_drawing_bind(DvDrawing *self, DvViewModel *model, DvDrawFunc draw);
