/* Figures: drawings on white, recorded once and then written in any format, on any thread. */
#pragma once

#include "campaign/explorer.h"
#include "draw/chart.h"
#include "draw/heatmap.h"
#include "export/width.h"
#include "teach/folds.h"

/* In pixels. */
#define DV_FIGURE_MARGIN 18
#define DV_FIGURE_EM 13

typedef enum {
    DV_FIGURE_PNG,
    DV_FIGURE_SVG,
    DV_FIGURE_PDF,
} DvFigureFormat;

/* A Cairo recording. */
typedef cairo_surface_t DvFigure;
void dv_figure_free(DvFigure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvFigure, dv_figure_free)

/* Starts a figure, and sets `box` to its room. dv_figure_end() clears the canvas and returns the figure. */
DvCanvas dv_figure_begin(int width, int height, DvBox *box);
DvFigure *dv_figure_end(DvCanvas *canvas);

/* The headline, seed, input, change and predictions at one step of a timeline. */
DvFigure *dv_figure_of_step(const GPtrArray *frames, int position);

/* Its neurons. Only the mode and the rule of `style` count. */
DvFigure *dv_figure_of_neurons(const GPtrArray *frames, int position, DvHeatmap style);
DvFigure *dv_figure_of_heatmap(const DvHeatmap *heatmap, const char *title);
/* The models' graphs, with the neurons of that frame. */
DvFigure *dv_figure_of_network(const DvFolds *folds, const DvFrame *frame, const DvHeatmap *heatmap);
DvFigure *dv_figure_of_chart(const DvChart *chart);

/* As an opaque image, `scale` times as large. */
cairo_surface_t *dv_figure_render(DvFigure *figure, double scale);
GBytes *dv_figure_encode(DvFigure *figure, DvFigureFormat format);
GBytes *dv_figure_encode_at(DvFigure *figure, DvFigureFormat format, DvWidth width);
double dv_figure_get_width(DvFigure *figure);

/* Takes the figure, and gives it with a paragraph underneath. */
DvFigure *dv_figure_add_caption(DvFigure *taken, const char *caption);
