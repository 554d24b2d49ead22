/* The coloured regions of a decision map: as one model sees them, or as all do. */
#pragma once

#include "draw/canvas.h"
#include "teach/decision-map.h"

/* `model` may be DV_ALL_MODELS. Where they disagree, a cell then has the colour of the one that stands apart.
 */
DvColor dv_map_get_color(bool dark, const DvDecisionMap *map, DvMapCell cell, int model);

/* With their borders and, where there is room, their classes' names. Disagreement is hatched. */
void dv_map_draw_regions(const DvCanvas *canvas, DvBox box, const DvDecisionMap *map, int model);

/* Hatches what the canvas is clipped to, within `box`. */
void dv_map_hatch(const DvCanvas *canvas, DvBox box);
