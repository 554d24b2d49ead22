#include "draw/picture.h"

DvBox dv_picture_fit(DvShape shape, DvBox room)
{
    const double zoom = MAX(0, MIN(room.width / shape.width, room.height / shape.height));
    const double width = round(zoom * shape.width);
    const double height = round(zoom * shape.height);
    return (DvBox){floor(room.x + (room.width - width) / 2), floor(room.y + (room.height - height) / 2),
                   width, height};
}

DvBox dv_picture_place(DvShape shape, DvBox box, DvRect rect)
{
    const double left = round(box.width * rect.x / shape.width);
    const double top = round(box.height * rect.y / shape.height);
    return (DvBox){box.x + left, box.y + top, round(box.width * (rect.x + rect.width) / shape.width) - left,
                   round(box.height * (rect.y + rect.height) / shape.height) - top};
}

static void draw_framed(const DvCanvas *canvas, DvBox box, const uint32_t *pixels, int columns, int rows)
{
    const double radius = MIN(6, box.width / 8);
    dv_canvas_clip(canvas, box, radius);
    dv_canvas_pixels(canvas, box, pixels, columns, rows);
    cairo_restore(canvas->cr);

    dv_canvas_round_box(canvas, dv_box_inset(box, 0.5), radius);
    dv_canvas_stroke(canvas, 1, dv_palette_ink(canvas->dark, 0.1));
}

static double to_share(float value)
{
    return value > 0 ? MIN(value, 255) / 255.0 : 0;
}

void dv_picture_draw(const DvCanvas *canvas, DvBox box, DvShape shape, const float *values)
{
    g_autofree uint32_t *pixels = g_new(uint32_t, dv_shape_positions(shape));
    const int next = shape.channels == 3;
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        const float *value = values + p * shape.channels;
        pixels[p] =
            dv_color_pack((DvColor){to_share(value[0]), to_share(value[next]), to_share(value[2 * next]), 1});
    }
    draw_framed(canvas, box, pixels, shape.width, shape.height);
}

uint32_t *dv_picture_dup_change(bool dark, DvShape shape, const float *seed, const float *input, double reach)
{
    uint32_t *pixels = g_new(uint32_t, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        float change = 0;
        for (int i = p * shape.channels; i < (p + 1) * shape.channels; i++)
            change = fabsf(input[i] - seed[i]) > fabsf(change) ? input[i] - seed[i] : change;

        DvColor color = dv_palette_ramp(dark, DV_RAMP_CHANGE, change / MAX(reach, 1));
        const double ghost =
            change != 0 ? 0 : (dark ? 0.1 : -0.09) * to_share(seed[p * shape.channels + shape.channels / 2]);
        pixels[p] = dv_color_pack((DvColor){color.red + ghost, color.green + ghost, color.blue + ghost, 1});
    }
    return pixels;
}

void dv_picture_draw_change(const DvCanvas *canvas, DvBox box, DvShape shape, const float *seed,
                            const float *input, double reach)
{
    g_autofree uint32_t *pixels = dv_picture_dup_change(canvas->dark, shape, seed, input, reach);
    draw_framed(canvas, box, pixels, shape.width, shape.height);
}

void dv_picture_draw_map(const DvCanvas *canvas, DvBox box, DvShape shape, const float *values, DvRamp ramp,
                         double reach)
{
    g_autofree uint32_t *pixels = g_new(uint32_t, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++)
        pixels[p] = dv_color_pack(dv_palette_ramp(canvas->dark, ramp, reach > 0 ? values[p] / reach : 0));
    draw_framed(canvas, box, pixels, shape.width, shape.height);
}

void dv_picture_draw_outline(const DvCanvas *canvas, DvBox outline, bool handles)
{
    cairo_t *cr = canvas->cr;
    if (!handles) {
        dv_canvas_round_box(canvas, dv_box_inset(outline, -0.5), 0);
        dv_canvas_stroke(canvas, 1, dv_palette_ink(canvas->dark, 0.35));
        return;
    }

    /* Light over dark, so that it shows on any image. */
    for (int pass = 0; pass < 2; pass++) {
        dv_canvas_set_color(canvas, pass ? dv_palette_accent(true) : (DvColor){0, 0, 0, 0.55});
        cairo_set_line_width(cr, pass ? 2 : 4);
        dv_canvas_round_box(canvas, dv_box_inset(outline, -1), 0);
        cairo_stroke(cr);
        for (int corner = 0; corner < 4; corner++) {
            cairo_arc(cr, outline.x + (corner & 1 ? outline.width + 1 : -1),
                      outline.y + (corner & 2 ? outline.height + 1 : -1), pass ? 3.5 : 4.5, 0, 2 * G_PI);
            cairo_fill(cr);
        }
    }
}

void dv_picture_draw_mask(const DvCanvas *canvas, DvBox box, DvShape shape, const guint8 *open)
{
    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++) {
            const int start = x;
            while (x < shape.width && !open[y * shape.width + x])
                x++;
            const DvBox run =
                dv_picture_place(shape, box, (DvRect){.x = start, .y = y, .width = x - start, .height = 1});
            cairo_rectangle(canvas->cr, run.x, run.y, run.width, run.height);
        }
    }
    cairo_set_source_rgba(canvas->cr, 0.42, 0.48, 0.58, 0.62); /* Shows on black and on white */
    cairo_fill(canvas->cr);
}

void dv_picture_draw_ramp(const DvCanvas *canvas, DvBox box, DvRamp ramp)
{
    uint32_t pixels[64];
    for (int i = 0; i < 64; i++)
        pixels[i] = dv_color_pack(
            dv_palette_ramp(canvas->dark, ramp, ramp == DV_RAMP_CHANGE ? i / 31.5 - 1 : i / 63.0));
    draw_framed(canvas, box, pixels, 64, 1);
}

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
    dv_canvas_clip(canvas, picture, 0);
    if (isfinite(truth))
        draw_arrow(canvas, picture, truth, 0.8, (DvColor){1, 1, 1, 1}, true);

    /* Each is shorter than the one before, so that all show when they agree, and colour is not all that tells
     * them. */
    for (int k = 0; k < count; k++)
        if (isfinite(angles[k]))
            draw_arrow(canvas, picture, angles[k], 0.66 - 0.36 * k / count, dv_palette_model(true, k), false);
    cairo_restore(canvas->cr);
}
