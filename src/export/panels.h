/* Figures for a paper, which are rows of like panels. `width` is that of the layout, or 0 for the usual one.
 */
#pragma once

#include "export/figure.h"
#include "findings/query.h"

#define DV_MOST_IN_GRID 24

/* The first findings of a selection, each under its seed. It needs only the run's folder. */
DvFigure *dv_figure_of_grid(const DvSelection *selection, int width, GError **error);

/* Evenly spaced steps of one ascent, from the seed to the end. */
DvFigure *dv_figure_of_strip(const GPtrArray *frames, int width);

/* "(a)". Free the result. */
char *dv_panel_name(int place);
