/* What the three forms of the verdicts share. */
#pragma once

#include "draw/verdicts.h"

bool dv_verdicts_differs(const DvAscent *ascent, int model);

/* Frames a model that differs. Returns the word for that, or for one that is pushed, or NULL. */
const char *dv_verdicts_mark(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int model,
                             bool pushed);

/* Each model's value on one axis, with the gap as a band. */
void dv_verdicts_draw_values(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed);

/* A column for each model, with its likeliest classes. */
void dv_verdicts_draw_ranks(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed);
