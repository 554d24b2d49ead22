/* The paper's Algorithm 1 with the lines of one phase lit, and a step's objective in numbers. */
#pragma once

#include "draw/canvas.h"
#include "teach/anatomy.h"

void dv_algorithm_draw(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, DvPhase phase);
void dv_objective_draw(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, DvPhase phase);

/* The same as text: the lit lines, and the sums. Free the results. */
char *dv_algorithm_describe(const DvAnatomy *anatomy, DvPhase phase);
char *dv_objective_describe(const DvAnatomy *anatomy);
