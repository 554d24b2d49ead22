/* A Cairo context with a style, and the strokes that all drawings share. Lengths are in pixels. */
#pragma once

#include <math.h>
#include <pango/pangocairo.h>

#include "draw/palette.h"

typedef struct {
    double x, y, width, height;
} DvBox;

typedef struct {
    cairo_t *cr;
    PangoLayout *layout;
    bool dark;
    bool high_contrast; /* Faint text and lines are then stronger */
    bool for_export;    /* It may become SVG, which cannot be told not to blur an image */
    GString *words;     /* If set, the canvas owns it and lists there the texts that it draws */
    double em;          /* The size of small text, from which drawings take their margins */
} DvCanvas;

typedef struct {
    double align;    /* What lies at x: 0 for the text's left end, 0.5 its middle, 1 its right end */
    double strength; /* Of the ink; 0 for full */
    double size;     /* In ems; 0 for 1 */
    double room;     /* Longer text ends in an ellipsis; 0 for any length */
    bool bold;
    bool keeps_end;           /* The ellipsis goes in the middle, for names that differ at their end */
    const char *const *among; /* Names, up to NULL, from which it must still differ when it is cut */
} DvTextStyle;

/* Keeps a reference to `cr`. */
DvCanvas dv_canvas_begin(cairo_t *cr, const char *font_family, double em, bool dark);
void dv_canvas_clear(DvCanvas *canvas);

void dv_canvas_set_color(const DvCanvas *canvas, DvColor color);

/* Both paint the current path, and clear it. */
void dv_canvas_fill(const DvCanvas *canvas, DvColor color);
void dv_canvas_stroke(const DvCanvas *canvas, double width, DvColor color);

/* One line of plain text, with its middle at `y`. Both return its width. */
double dv_canvas_text(const DvCanvas *canvas, double x, double y, DvTextStyle style, const char *text);
double dv_canvas_measure(const DvCanvas *canvas, DvTextStyle style, const char *text);

/* The first of several wordings that fits the style's room, or else the last. They end with NULL. */
double dv_canvas_text_that_fits(const DvCanvas *canvas, double x, double y, DvTextStyle style,
                                const char *const *texts);

/* The same at half a box's height, and across it by the style's `align`. */
void dv_canvas_label(const DvCanvas *canvas, DvBox box, DvTextStyle style, const char *text);
/* The same, turned about x and y by an angle. */
void dv_canvas_turned_text(const DvCanvas *canvas, double x, double y, double angle, DvTextStyle style,
                           const char *text);
/* A drawing's title, `drop` below the top of its box. Returns its width. */
double dv_canvas_title(const DvCanvas *canvas, DvBox box, double drop, const char *text);

/* Text that wraps to the box's width, from its top, and ends in an ellipsis at its bottom. Returns its
 * height. */
double dv_canvas_paragraph(const DvCanvas *canvas, DvBox box, DvTextStyle style, const char *text);

/* Fills a rounded rectangle. */
void dv_canvas_fill_box(const DvCanvas *canvas, DvBox box, double radius, DvColor color);

/* Adds a rounded rectangle to the path. */
void dv_canvas_round_box(const DvCanvas *canvas, DvBox box, double radius);

/* Keeps all drawing within one, until cairo_restore(). */
void dv_canvas_clip(const DvCanvas *canvas, DvBox box, double radius);

/* Strokes a line one pixel wide. */
void dv_canvas_line(const DvCanvas *canvas, double x1, double y1, double x2, double y2, DvColor color);

/* A model's sign: its own shape in its own colour. */
void dv_canvas_marker(const DvCanvas *canvas, double x, double y, double radius, int model);

void dv_canvas_star(const DvCanvas *canvas, double x, double y, double radius, DvColor color);

/* Stretches packed pixels over a box, without blurring them. */
void dv_canvas_pixels(const DvCanvas *canvas, DvBox box, const uint32_t *pixels, int columns, int rows);

static inline bool dv_box_contains(DvBox box, double x, double y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

static inline DvBox dv_box_inset(DvBox box, double by)
{
    return (DvBox){box.x + by, box.y + by, box.width - 2 * by, box.height - 2 * by};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvCanvas, dv_canvas_clear)
