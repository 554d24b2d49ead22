/* Steering angles as arrows over a frame. */
#pragma once

#include "draw/canvas.h"

/* One for each model, from the middle of the picture's lower edge. `truth` is dashed, and may be NAN. */
void dv_steering_draw(const DvCanvas *canvas, DvBox picture, const double *angles, int count, double truth);
