/* The coloured regions of a decision map: as one model sees them, or as all do. */
#pragma once

#include "draw/canvas.h"
#include "teach/decision-map.h"

/* Of the cells in which this model stands apart. */
DvColor dv_map_get_split_color(bool dark, int model);

/* With their borders and, where there is room, their classes' names. Disagreement is hatched. `model` may be
 * DV_ALL_MODELS. */
void dv_map_draw_regions(const DvCanvas *canvas, DvBox box, const DvDecisionMap *map, int model);

/* Hatches what the canvas is clipped to, within `box`. */
void dv_map_hatch(const DvCanvas *canvas, DvBox box);
