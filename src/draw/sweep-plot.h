/* A sweep as a curve or a grid of one measure, and as yield against distance. A star marks an unbeaten cell.
 */
#pragma once

#include "campaign/sweep.h"
#include "draw/canvas.h"

typedef struct {
    const DvSweepResult *result;
    const DvSuite *suite;
    DvMeasure measure;
    int chosen, hovered; /* Cells, or -1 */
} DvSweepPlot;

void dv_sweep_plot_draw(const DvSweepPlot *plot, const DvCanvas *canvas, DvBox box);
void dv_sweep_plot_draw_trade_off(const DvSweepPlot *plot, const DvCanvas *canvas, DvBox box);

/* The cell at a point of each drawing, or -1. */
int dv_sweep_plot_find(const DvSweepPlot *plot, DvBox box, double em, double x, double y);
int dv_sweep_plot_find_trade_off(const DvSweepPlot *plot, DvBox box, double em, double x, double y);

/* "Step size 4, λ2 Coverage 0.1". Free the result. */
char *dv_sweep_plot_name_cell(const DvSweepPlot *plot, int cell);
/* The chosen cell's measure, or else that of each unbeaten one. Free the result. */
char *dv_sweep_plot_describe(const DvSweepPlot *plot);
