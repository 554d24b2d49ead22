/* A step from left to right: the input, its raw gradient, the constrained one, and the new input. What a
 * later phase makes is left blank. */
#pragma once

#include "draw/canvas.h"
#include "teach/anatomy.h"

void dv_anatomy_draw(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, DvPhase phase);
