/* What each model says about one input: its class and confidence, its likeliest five of many, its value, or
 * its tags.
 */
#pragma once

#include "campaign/explorer.h"
#include "draw/canvas.h"

/* `pushed` is the model to mark as the target, or DV_UNSET. */
void dv_predictions_draw(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed);

/* The same as sentences. Free the result. */
char *dv_predictions_describe(const DvFrame *frame);
