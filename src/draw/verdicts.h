/* What each model says about one input: its class and confidence, its likeliest five of many, or its value.
 */
#pragma once

#include "draw/canvas.h"
#include "search/explorer.h"

/* `pushed` is the model to mark as the target, or DV_UNSET. */
void dv_verdicts_draw(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed);

/* The same as sentences. Free the result. */
char *dv_verdicts_describe(const DvFrame *frame);
