/* A decision map with the ascent's path on it, beside each model's own map and the input at one cell. */
#pragma once

#include "draw/canvas.h"
#include "teach/decision-map.h"

typedef struct {
    const DvDecisionMap *map;  /* It must be one that can be shown */
    int position;              /* The step that the path has reached */
    const DvMapCell *chosen;   /* Whose input to show; or NULL for that step's */
    const GPtrArray *pinned;   /* The frames of an ascent to compare with, or NULL */
    const DvPlanePoint *ghost; /* Its steps on the plane, or NULL if they are not to be shown */
} DvMapPlot;

void dv_map_plot_draw(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box);

/* The large map's own box. */
DvBox dv_map_plot_fit(DvBox box, double em);

/* False outside the large map. */
bool dv_map_plot_locate(DvBox box, double em, double x, double y, DvMapCell *cell);

/* In sentences: the whole, or the chosen cell. Free the result. */
char *dv_map_plot_describe(const DvMapPlot *plot);
