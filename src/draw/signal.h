/* A signal as curves, one lane for each channel: the seed dashed, the input in colour, and what lies between
 * them filled. */
#pragma once

#include "draw/canvas.h"
#include "io/input.h"

/* Both must have features that are a signal. */
void dv_signal_draw(const DvCanvas *canvas, DvBox box, DvInput seed, DvInput input);

/* Names the two curves, at the right end of a row. */
void dv_signal_draw_key(const DvCanvas *canvas, DvBox row);
