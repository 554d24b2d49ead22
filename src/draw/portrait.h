/* What a neuron detects, in three panels: an input synthesised to excite it, its kernel, and its receptive
 * field. A panel that cannot be shown says why. */
#pragma once

#include "draw/canvas.h"
#include "explain/pattern.h"

typedef struct {
    const DvPattern *pattern; /* NULL while there is none */
    const char *lack;         /* Why not, or NULL if it is on its way */
} DvPortraitPanel;

typedef struct {
    const DvSuite *suite;
    DvPortraitPanel synthesis, kernel, field;
    DvInput input; /* That the field is on */
    bool is_field_stale;
} DvPortraitPlot;

void dv_portrait_draw(const DvPortraitPlot *plot, const DvCanvas *canvas, DvBox box);
/* The height that it needs at a width. */
double dv_portrait_get_height(const DvSuite *suite, double width, double em);
/* What the panel at a point shows, as a sentence; or NULL. */
const char *dv_portrait_explain(const DvPortraitPlot *plot, DvBox box, double em, double x, double y);

/* Draws a panel's title, and returns the box below it. */
DvBox dv_panel_draw_title(const DvCanvas *canvas, DvBox panel, const char *title);
/* A sentence in place of a panel's content. */
void dv_panel_draw_lack(const DvCanvas *canvas, DvBox box, const char *text);

/* In ems. */
#define DV_PANEL_TITLE 1.55
