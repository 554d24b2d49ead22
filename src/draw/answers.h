/* A probe's first seeds side by side, over their labels and what each model says. */
#pragma once

#include "assistant/probe.h"
#include "draw/canvas.h"

double dv_answers_get_height(const DvPreprocessingProbe *probe, double em);
/* Draws as many seeds as fit. */
void dv_answers_draw(const DvCanvas *canvas, double width, const DvPreprocessingProbe *probe);
