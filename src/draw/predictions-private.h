/* What the three forms of the verdicts share. */
#pragma once

#include "draw/predictions.h"

bool dv_predictions_differs(const DvAscent *ascent, int model);

/* Frames a model that differs. Returns the word for that, or for one that is pushed, or NULL. */
const char *dv_predictions_mark(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int model,
                                bool pushed);

/* Each model's value on one axis, with the gap as a band. */
void dv_predictions_draw_values(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed);

/* A column for each model, with its likeliest classes. */
void dv_predictions_draw_ranks(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed);
