/* How a model's row or column says that it differs, or is being pushed. */
#pragma once

#include "draw/canvas.h"
#include "search/ascent.h"

bool dv_model_stands_apart(const DvAscent *ascent, int model);

/* Frames a model that stands apart. Returns the word for that, or for one that is pushed, or NULL. */
const char *dv_model_mark(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int model, bool pushed);

/* That word, which may be NULL. Returns its width. */
double dv_model_draw_status(const DvCanvas *canvas, double x, double y, double align, bool strong,
                            const char *status);
