#include "draw/canvas.h"

#include "base/text.h"

/* Cairo makes no image with a longer side. */
#define LONGEST_SIDE 32767

/* With more pixels than this, an exported picture is an image after all: they are too small for blur to show.
 */
#define MOST_RECTANGLES 10000

/* In bytes. Nobody listens to more. */
#define MOST_WORDS 1500

DvCanvas dv_canvas_begin(cairo_t *cr, const char *font_family, double em, bool dark)
{
    const DvCanvas canvas = {cairo_reference(cr), pango_cairo_create_layout(cr), dark, .em = em};
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family(font, font_family);
    pango_layout_set_font_description(canvas.layout, font);
    pango_font_description_free(font);
    pango_layout_set_single_paragraph_mode(canvas.layout, true);

    pango_layout_set_auto_dir(canvas.layout, false);
    return canvas;
}

void dv_canvas_clear(DvCanvas *canvas)
{
    if (canvas->words)
        g_string_free(g_steal_pointer(&canvas->words), TRUE);
    g_clear_object(&canvas->layout);
    g_clear_pointer(&canvas->cr, cairo_destroy);
}

void dv_canvas_set_color(const DvCanvas *canvas, DvColor color)
{
    cairo_set_source_rgba(canvas->cr, color.red, color.green, color.blue, color.alpha);
}

void dv_canvas_fill(const DvCanvas *canvas, DvColor color)
{
    dv_canvas_set_color(canvas, color);
    cairo_fill(canvas->cr);
}

void dv_canvas_stroke(const DvCanvas *canvas, double width, DvColor color)
{
    dv_canvas_set_color(canvas, color);
    cairo_set_line_width(canvas->cr, width);
    cairo_stroke(canvas->cr);
}

static PangoRectangle lay_out(const DvCanvas *canvas, DvTextStyle style, const char *text)
{
    PangoFontDescription *font =
        pango_font_description_copy(pango_layout_get_font_description(canvas->layout));
    /* In half pixels, because Pango keeps every size that it has ever been asked for. */
    const double halves = floor(2 * canvas->em * (style.size > 0 ? style.size : 1));
    pango_font_description_set_absolute_size(font, MAX(halves, 1) / 2 * PANGO_SCALE);
    pango_font_description_set_weight(font, style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(canvas->layout, font);
    pango_font_description_free(font);
    pango_layout_set_width(canvas->layout, style.room != 0 ? (int)(MAX(style.room, 1) * PANGO_SCALE) : -1);
    pango_layout_set_ellipsize(canvas->layout,
                               style.keeps_end ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_END);
    pango_layout_set_text(canvas->layout, text, -1);
    const int most =
        style.among && pango_layout_is_ellipsized(canvas->layout) ? (int)(2.5 * style.room / canvas->em) : 0;
    for (int letters = most; letters > 0 && pango_layout_is_ellipsized(canvas->layout); letters--) {
        g_autofree char *shorter = dv_text_shorten_among(text, style.among, letters);
        pango_layout_set_text(canvas->layout, shorter, -1);
    }

    PangoRectangle extents;
    pango_layout_get_pixel_extents(canvas->layout, NULL, &extents);
    return extents;
}

double dv_canvas_measure(const DvCanvas *canvas, DvTextStyle style, const char *text)
{
    return lay_out(canvas, style, text).width;
}

static void show(const DvCanvas *canvas, double x, double y, DvTextStyle style)
{
    if (canvas->words && canvas->words->len < MOST_WORDS)
        g_string_append_printf(canvas->words, "%s%s", canvas->words->len ? "; " : "",
                               pango_layout_get_text(canvas->layout));
    const bool is_faint = style.strength > 0 && !canvas->high_contrast;
    dv_canvas_set_color(canvas, dv_palette_ink(canvas->dark, is_faint ? style.strength : 1));
    cairo_move_to(canvas->cr, round(x), round(y));
    pango_cairo_show_layout(canvas->cr, canvas->layout);
    cairo_new_path(canvas->cr);
}

double dv_canvas_text(const DvCanvas *canvas, double x, double y, DvTextStyle style, const char *text)
{
    const PangoRectangle extents = lay_out(canvas, style, text);
    show(canvas, x - style.align * extents.width, y - extents.height / 2.0, style);
    return extents.width;
}

double dv_canvas_text_that_fits(const DvCanvas *canvas, double x, double y, DvTextStyle style,
                                const char *const *texts)
{
    DvTextStyle whole = style;
    whole.room = 0;
    while (texts[1] && dv_canvas_measure(canvas, whole, *texts) > style.room)
        texts++;
    return dv_canvas_text(canvas, x, y, style, *texts);
}

void dv_canvas_label(const DvCanvas *canvas, DvBox box, DvTextStyle style, const char *text)
{
    dv_canvas_text(canvas, box.x + style.align * box.width, box.y + box.height / 2, style, text);
}

void dv_canvas_turned_text(const DvCanvas *canvas, double x, double y, double angle, DvTextStyle style,
                           const char *text)
{
    cairo_save(canvas->cr);
    cairo_translate(canvas->cr, x, y);
    cairo_rotate(canvas->cr, angle);
    dv_canvas_text(canvas, 0, 0, style, text);
    cairo_restore(canvas->cr);
}

double dv_canvas_title(const DvCanvas *canvas, DvBox box, double drop, const char *text)
{
    return dv_canvas_text(canvas, box.x, box.y + drop,
                          (DvTextStyle){.bold = true, .size = 1.1, .room = box.width}, text);
}

double dv_canvas_paragraph(const DvCanvas *canvas, DvBox box, DvTextStyle style, const char *text)
{
    style.room = box.width;
    pango_layout_set_height(canvas->layout, (int)(MAX(box.height, 1) * PANGO_SCALE));
    const PangoRectangle extents = lay_out(canvas, style, text);
    show(canvas, box.x, box.y, style);
    pango_layout_set_height(canvas->layout, -1);
    return extents.height;
}

void dv_canvas_fill_box(const DvCanvas *canvas, DvBox box, double radius, DvColor color)
{
    dv_canvas_round_box(canvas, box, radius);
    dv_canvas_fill(canvas, color);
}

void dv_canvas_round_box(const DvCanvas *canvas, DvBox box, double radius)
{
    const double r = MAX(0, MIN(radius, MIN(box.width, box.height) / 2));
    cairo_new_sub_path(canvas->cr);
    cairo_arc(canvas->cr, box.x + box.width - r, box.y + r, r, -G_PI_2, 0);
    cairo_arc(canvas->cr, box.x + box.width - r, box.y + box.height - r, r, 0, G_PI_2);
    cairo_arc(canvas->cr, box.x + r, box.y + box.height - r, r, G_PI_2, G_PI);
    cairo_arc(canvas->cr, box.x + r, box.y + r, r, G_PI, 3 * G_PI_2);
    cairo_close_path(canvas->cr);
}

void dv_canvas_clip(const DvCanvas *canvas, DvBox box, double radius)
{
    cairo_save(canvas->cr);
    dv_canvas_round_box(canvas, box, radius);
    cairo_clip(canvas->cr);
}

void dv_canvas_line(const DvCanvas *canvas, double x1, double y1, double x2, double y2, DvColor color)
{
    color.alpha = canvas->high_contrast ? sqrt(color.alpha) : color.alpha;
    cairo_move_to(canvas->cr, floor(x1) + 0.5, floor(y1) + 0.5);
    cairo_line_to(canvas->cr, floor(x2) + 0.5, floor(y2) + 0.5);
    dv_canvas_stroke(canvas, 1, color);
}

void dv_canvas_marker(const DvCanvas *canvas, double x, double y, double radius, int model)
{
    /* Regular polygons of about equal area: circle, square, triangle, diamond, a triangle on its tip,
     * pentagon. */
    static const struct {
        int corners;
        double turn, reach, drop;
    } shapes[] = {{24, 0, 1, 0},   {4, 0.5, 1.25, 0},    {3, 0, 1.35, 0.3},
                  {4, 0, 1.25, 0}, {3, 0.5, 1.35, -0.3}, {5, 0, 1.15, 0.1}};
    const gsize which = (model + model / G_N_ELEMENTS(shapes)) % G_N_ELEMENTS(shapes);
    cairo_new_path(canvas->cr);
    for (int i = 0; i < shapes[which].corners; i++) {
        const double angle = 2 * G_PI * (i + shapes[which].turn) / shapes[which].corners;
        cairo_line_to(canvas->cr, x + radius * shapes[which].reach * sin(angle),
                      y + radius * (shapes[which].drop - shapes[which].reach * cos(angle)));
    }
    dv_canvas_fill(canvas, dv_palette_model(canvas->dark, model));
}

void dv_canvas_star(const DvCanvas *canvas, double x, double y, double radius, DvColor color)
{
    cairo_new_path(canvas->cr);
    for (int i = 0; i < 10; i++) {
        const double reach = radius * (i % 2 ? 0.45 : 1);
        cairo_line_to(canvas->cr, x + reach * sin(i * G_PI / 5), y - reach * cos(i * G_PI / 5));
    }
    dv_canvas_fill(canvas, color);
}

/* Each run of one colour reaches under its next neighbours, so that no viewer shows seams. */
static void draw_rectangles(const DvCanvas *canvas, DvBox box, const uint32_t *pixels, int columns, int rows)
{
    const double width = box.width / columns;
    const double height = box.height / rows;
    for (int y = 0; y < rows; y++) {
        const uint32_t *row = pixels + y * columns;
        for (int x = 0, end = 0; x < columns; x = end) {
            while (end < columns && row[end] == row[x])
                end++;
            cairo_set_source_rgba(canvas->cr, (row[x] >> 16 & 255) / 255.0, (row[x] >> 8 & 255) / 255.0,
                                  (row[x] & 255) / 255.0, (row[x] >> 24) / 255.0);
            cairo_rectangle(canvas->cr, box.x + x * width, box.y + y * height,
                            (end - x + 0.3 * (end < columns)) * width, (1 + 0.3 * (y + 1 < rows)) * height);
            cairo_fill(canvas->cr);
        }
    }
}

void dv_canvas_pixels(const DvCanvas *canvas, DvBox box, const uint32_t *pixels, int columns, int rows)
{
    if (box.width <= 0 || box.height <= 0 || MAX(columns, rows) > LONGEST_SIDE)
        return;

    if (canvas->for_export && (double)columns * rows <= MOST_RECTANGLES) {
        draw_rectangles(canvas, box, pixels, columns, rows);
        return;
    }

    /* The image owns its pixels, since a recording may draw it after this returns. */
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, columns, rows);
    unsigned char *data = cairo_image_surface_get_data(image);
    for (int y = 0; data && y < rows; y++)
        memcpy(data + (gsize)y * cairo_image_surface_get_stride(image), pixels + (gsize)y * columns,
               sizeof *pixels * columns);
    cairo_surface_mark_dirty(image);

    cairo_t *cr = canvas->cr;
    cairo_save(cr);
    cairo_translate(cr, box.x, box.y);
    cairo_scale(cr, box.width / columns, box.height / rows);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cr),
                             box.width >= columns ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_GOOD);
    cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_PAD);
    cairo_rectangle(cr, 0, 0, columns, rows);
    cairo_fill(cr);
    cairo_restore(cr);
    cairo_surface_destroy(image);
}
