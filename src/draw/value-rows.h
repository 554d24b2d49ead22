/* What models of values say: each on one axis with the gap as a band, or for steering as its driver sees it.
 */
#pragma once

#include "campaign/explorer.h"
#include "draw/canvas.h"

void dv_values_draw(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed);
