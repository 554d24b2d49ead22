/* What is happening, and why nothing is, in plain words. */
#pragma once

#include "draw/phrases.h"

/* `before` is the frame of the step before, or NULL at step 0. */
DvNarration dv_narrate(const DvFrame *frame, const DvFrame *before);
/* For a frame of dv_explorer_evaluate(). */
DvNarration dv_narrate_drawing(const DvFrame *frame);
