/* A trial's first seeds side by side, over their labels and what each model says. */
#pragma once

#include "draw/canvas.h"
#include "suite/trial.h"

double dv_answers_get_height(const DvTrial *trial, double em);
/* Draws as many seeds as fit. */
void dv_answers_draw(const DvCanvas *canvas, double width, const DvTrial *trial);
