#include "draw/steering.h"

#include <math.h>

/* Bright over dark, so that it shows on any road. */
static void draw_arrow(const DvCanvas *canvas, DvBox picture, double angle, double reach, DvColor color,
                       bool dashed)
{
    cairo_t *cr = canvas->cr;
    const double width = CLAMP(picture.height / 70, 1.5, 4) * (dashed ? 0.7 : 1);
    const double length = reach * MIN(picture.height, picture.width);
    cairo_save(cr);
    cairo_translate(cr, picture.x + picture.width / 2, picture.y + picture.height - 2 * width);
    cairo_rotate(cr, -CLAMP(angle, -G_PI_2, G_PI_2));
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_set_dash(cr, (const double[]){2 * width, 3 * width}, dashed ? 2 : 0, 0);
    for (int pass = 0; pass < 2; pass++) {
        cairo_move_to(cr, 0, 0);
        cairo_line_to(cr, 0, -length);
        if (!dashed) {
            cairo_move_to(cr, -2 * width, 3 * width - length);
            cairo_line_to(cr, 0, -length);
            cairo_line_to(cr, 2 * width, 3 * width - length);
        }
        dv_canvas_stroke(canvas, pass ? width : width + 2.5, pass ? color : (DvColor){0, 0, 0, 0.65});
    }
    cairo_restore(cr);
}

void dv_steering_draw(const DvCanvas *canvas, DvBox picture, const double *angles, int count, double truth)
{
    cairo_save(canvas->cr);
    dv_canvas_round_box(canvas, picture, 0);
    cairo_clip(canvas->cr);
    if (isfinite(truth))
        draw_arrow(canvas, picture, truth, 0.8, (DvColor){1, 1, 1, 1}, true);

    /* Each is shorter than the one before, so that all show when they agree, and colour is not all that tells
     * them. */
    for (int k = 0; k < count; k++)
        if (isfinite(angles[k]))
            draw_arrow(canvas, picture, angles[k], 0.66 - 0.36 * k / count, dv_palette_model(true, k), false);
    cairo_restore(canvas->cr);
}
