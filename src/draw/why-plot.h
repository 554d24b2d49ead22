/* The Why view: where each model looks, what flipped it, the neurons that carried that, and the layers'
 * chart. */
#pragma once

#include "draw/why-layout.h"

/* `pick` stands out, with a line that names it. */
void dv_why_draw(const DvWhy *why, const DvCanvas *canvas, DvBox box, DvWhyPick pick);

/* "LeNet-1, conv2: moved by 31%". Free the result. */
char *dv_why_describe_pick(const DvWhy *why, DvWhyPick pick);
