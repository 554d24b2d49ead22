#include "draw/viewing.h"

#include "draw/picture.h"

/* Of a badge, in ems, and from the frame's edge, in pixels. */
#define BADGE_HEIGHT 1.55
#define INSET 5

static const DvColor shade = {0, 0, 0, 0.82};
static const DvColor white = {1, 1, 1, 1};

static void draw_badge_at(const DvCanvas *canvas, DvBox frame, double align, double top, const char *text)
{
    DvCanvas on_shade = *canvas;
    on_shade.dark = true;
    const double em = canvas->em;
    const DvTextStyle style = {.align = 0.5, .room = frame.width - 2 * INSET - em};
    const double width = round(dv_canvas_measure(canvas, style, text) + em);
    const DvBox box = {round(frame.x + INSET + align * (frame.width - 2 * INSET - width)), round(top), width,
                       round(BADGE_HEIGHT * em)};
    dv_canvas_fill_box(canvas, box, em, shade);
    dv_canvas_label(&on_shade, box, style, text);
}

void dv_viewing_draw_badge(const DvCanvas *canvas, DvBox frame, double align, const char *text)
{
    draw_badge_at(canvas, frame, align, frame.y + INSET, text);
}

/* Light over dark, so that the path shows on any picture. */
static void stroke_twice(const DvCanvas *canvas, double width)
{
    dv_canvas_set_color(canvas, shade);
    cairo_set_line_width(canvas->cr, width + 2);
    cairo_stroke_preserve(canvas->cr);
    dv_canvas_stroke(canvas, width, white);
}

double dv_viewing_place_wipe(const DvViewing *viewing, DvBox frame)
{
    return frame.x + round(viewing->wipe * frame.width);
}

void dv_viewing_draw_wipe(const DvViewing *viewing, const DvCanvas *canvas, DvBox frame)
{
    cairo_t *cr = canvas->cr;
    const double x = dv_viewing_place_wipe(viewing, frame);
    const double y = frame.y + 0.75 * frame.height;
    cairo_move_to(cr, x, frame.y);
    cairo_line_to(cr, x, frame.y + frame.height);
    stroke_twice(canvas, 2);
    for (int pass = 0; pass < 2; pass++) {
        cairo_arc(cr, x, y, pass ? 9 : 10, 0, 2 * G_PI);
        dv_canvas_fill(canvas, pass ? white : shade);
    }
    for (int way = -1; way <= 1; way += 2) {
        cairo_move_to(cr, x + 6.5 * way, y);
        cairo_line_to(cr, x + 2 * way, y - 4);
        cairo_line_to(cr, x + 2 * way, y + 4);
        dv_canvas_fill(canvas, shade);
    }
}

void dv_viewing_draw_locator(const DvViewing *viewing, const DvCanvas *canvas, DvBox frame)
{
    const DvViewport viewport = viewing->viewport;
    if (viewport.zoom == 1)
        return;
    g_autofree char *zoom = g_strdup_printf("%.0f%%", 100 * viewport.zoom);
    dv_viewing_draw_badge(canvas, frame, 0, zoom);

    const double scale = 3 * canvas->em / MAX(frame.width, frame.height);
    const double width = round(scale * frame.width);
    const DvBox whole = {frame.x + frame.width - INSET - width - 2, frame.y + INSET + 2, width,
                         round(scale * frame.height)};
    dv_canvas_fill_box(canvas, dv_box_inset(whole, -2), 3, shade);
    dv_canvas_round_box(canvas, dv_box_inset(whole, -1.5), 3);
    dv_canvas_stroke(canvas, 1, dv_color_fade(white, 0.6));
    dv_canvas_fill_box(canvas,
                       (DvBox){whole.x + viewport.left * whole.width, whole.y + viewport.top * whole.height,
                               MAX(whole.width / viewport.zoom, 2), MAX(whole.height / viewport.zoom, 2)},
                       1, dv_palette_accent(true));
}

/* "R 128  G 64  B 3", or for a change "Grey +12". */
static char *format_pixel(int channels, const float *values, const float *base)
{
    static const char *const names[] = {N_("R"), N_("G"), N_("B")};
    GString *text = g_string_new(NULL);
    for (int c = 0; c < channels; c++) {
        const double value = values[c] - (base ? base[c] : 0);
        g_string_append_printf(text, "%s%s %s%.*g", c > 0 ? "  " : "",
                               channels == 1   ? _("Grey")
                               : channels == 3 ? _(names[c])
                                               : "",
                               value < 0           ? "−"
                               : base && value > 0 ? "+"
                                                   : "",
                               fabs(value) < 10 ? 2 : 4, fabs(value));
    }
    return g_string_free(text, FALSE);
}

void dv_viewing_draw_pixel(const DvViewing *viewing, const DvCanvas *canvas, DvBox frame, DvShape shape,
                           const float *values, const float *base, bool with_place)
{
    const DvBox pixel = dv_picture_place(shape, dv_viewport_place(viewing->viewport, frame),
                                         (DvRect){viewing->column, viewing->row, 1, 1});
    dv_canvas_clip(canvas, frame, 0);
    dv_canvas_round_box(canvas, dv_box_inset(pixel, pixel.width < 4 ? -2.5 : -1.5), 0);
    stroke_twice(canvas, 1);
    cairo_restore(canvas->cr);

    /* The read-out keeps out of the pixel's way. */
    const double pitch = round(BADGE_HEIGHT * canvas->em) + 2;
    const double low = frame.y + frame.height - INSET - pitch + 2;
    const bool is_low = pixel.y + pixel.height < low - pitch || pixel.y < frame.y + frame.height / 2;
    const double top = is_low ? low : frame.y + INSET + pitch;
    const int first = (viewing->row * shape.width + viewing->column) * shape.channels;
    g_autofree char *place = g_strdup_printf("x %d, y %d", viewing->column, viewing->row);
    g_autofree char *text = format_pixel(shape.channels, values + first, base ? base + first : NULL);
    if (with_place)
        draw_badge_at(canvas, frame, 0.5, is_low ? top - pitch : top + pitch, place);
    draw_badge_at(canvas, frame, 0.5, top, text);
}
