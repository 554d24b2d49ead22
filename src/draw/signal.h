/* A signal as curves, one lane for each channel: the seed in grey, the input over it, and what lies between
 * them filled. */
#pragma once

#include "draw/canvas.h"
#include "io/input.h"

/* Both must have features that are a signal. */
void dv_signal_draw(const DvCanvas *canvas, DvBox box, DvInput seed, DvInput input);
