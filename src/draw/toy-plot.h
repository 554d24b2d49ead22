/* The toy's program and its network, each with what runs now and what has been covered. */
#pragma once

#include "draw/canvas.h"
#include "teach/toy.h"

void dv_toy_draw_program(const DvCanvas *canvas, DvBox whole, const DvToy *toy);
void dv_toy_draw_network(const DvCanvas *canvas, DvBox whole, const DvToy *toy);

/* "4 of 9 lines covered", and the same for neurons. Free the results. */
char *dv_toy_describe_program(const DvToy *toy);
char *dv_toy_describe_network(const DvToy *toy);
