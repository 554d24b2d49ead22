#include "export/figure.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>

#include "draw/narration.h"
#include "draw/network-plot.h"
#include "draw/picture.h"
#include "draw/plate.h"
#include "draw/predictions.h"

#define PNG_SCALE 2

DvCanvas dv_figure_begin(int width, int height, DvBox *box)
{
    DvFigure *figure =
        cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, &(cairo_rectangle_t){0, 0, width, height});
    cairo_t *cr = cairo_create(figure);
    DvCanvas canvas = dv_canvas_begin(cr, "Cantarell, Sans", DV_FIGURE_EM, false);
    cairo_destroy(cr);
    cairo_surface_destroy(figure);

    /* Letters that were fitted to one grid of pixels would sit unevenly at any other size. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_cairo_context_set_font_options(pango_layout_get_context(canvas.layout), options);
    pango_context_set_round_glyph_positions(pango_layout_get_context(canvas.layout), FALSE);
    cairo_font_options_destroy(options);

    canvas.for_export = true;
    dv_canvas_set_color(&canvas, dv_palette_paper(false));
    cairo_paint(canvas.cr);
    *box = dv_box_inset((DvBox){0, 0, width, height}, DV_FIGURE_MARGIN);
    return canvas;
}

DvFigure *dv_figure_end(DvCanvas *canvas)
{
    DvFigure *figure = cairo_surface_reference(cairo_get_target(canvas->cr));
    dv_canvas_clear(canvas);
    return figure;
}

/* Cairo 1.16's SVG writer keeps a reference to a recording for ever. Finished, that holds a few hundred
 * bytes. */
void dv_figure_free(DvFigure *figure)
{
    cairo_surface_finish(figure);
    cairo_surface_destroy(figure);
}

DvFigure *dv_figure_of_step(const GPtrArray *frames, int position)
{
    const DvFrame *frame = frames->pdata[position];
    const int side = 168;
    const int body = MAX(side + DV_PICTURE_MARGIN + DV_CAPTION_HEIGHT(12), 26 * frame->suite->n_models);
    const int top = 56;
    DvBox box;
    DvCanvas canvas = dv_figure_begin(1000, 2 * DV_FIGURE_MARGIN + top + body, &box);

    g_auto(DvNarration) narration = dv_narrate(frame, position > 0 ? frames->pdata[position - 1] : NULL);
    dv_canvas_text(&canvas, box.x, box.y + 11, (DvTextStyle){.size = 1.6, .bold = true, .room = box.width},
                   narration.headline);
    if (frame->ascent->state == DV_ASCENT_FOUND ||
        (position > 0 && !dv_ascent_has_ended(frame->ascent))) /* The rest is advice on the window */
        dv_canvas_text(&canvas, box.x, box.y + 35,
                       (DvTextStyle){.size = 1.05, .strength = 0.65, .room = box.width}, narration.detail);
    for (DvPictureKind kind = DV_PICTURE_SEED; !frame->suite->features && kind <= DV_PICTURE_CHANGE; kind++)
        dv_plate_draw(&canvas,
                      dv_picture_fit(frame->suite->input,
                                     (DvBox){box.x + kind * (side + 14.0), box.y + top, side, side}),
                      kind, frames, position);

    const double left = 3 * (side + 14.0);
    if (frame->suite->features)
        dv_plate_draw_features(&canvas, (DvBox){box.x, box.y + top, left - 14, body}, frame, 0);
    dv_predictions_draw(&canvas, (DvBox){box.x + left, box.y + top, box.width - left, body}, frame,
                        frame->ascent->target);
    return dv_figure_end(&canvas);
}

DvFigure *dv_figure_of_neurons(const GPtrArray *frames, int position, DvHeatmap style)
{
    const DvFrame *frame = frames->pdata[position];
    DvHeatmap heatmap = {frame->coverage,
                         frame->ascent->neurons,
                         dv_frames_get_ascent(frames, 0)->neurons,
                         style.rule,
                         style.mode,
                         .hits = frame->ascent->hits,
                         .chosen = DV_NO_NEURON_ID,
                         .hovered = DV_NO_NEURON_ID};
    for (int k = 0; k < frame->suite->n_models; k++)
        heatmap.pushed[k] = frame->ascent->neuron_targets[k].neuron;

    static const char *const titles[] = {N_("Neuron values"), N_("Change in neuron values"),
                                         N_("Highest neuron values")};
    g_autofree char *title = g_strdup_printf(_("Step %d: %s"), position, _(titles[style.mode]));
    return dv_figure_of_heatmap(&heatmap, title);
}

DvFigure *dv_figure_of_heatmap(const DvHeatmap *heatmap, const char *title)
{
    DvBox box;
    DvCanvas canvas = dv_figure_begin(1200, 380, &box);
    g_autoptr(DvHeatLayout) layout = dv_heat_layout_new(
        heatmap->coverage->suite, (DvBox){box.x, box.y + 34, box.width, box.height - 34}, DV_FIGURE_EM);
    dv_canvas_text(&canvas, box.x, box.y + 10, (DvTextStyle){.size = 1.3, .bold = true}, title);
    dv_heatmap_draw_legend(heatmap, &canvas, (DvBox){box.x, box.y, box.width, 20});
    dv_heatmap_draw(heatmap, layout, &canvas);
    return dv_figure_end(&canvas);
}

DvFigure *dv_figure_of_network(const DvFolds *folds, const DvFrame *frame, const DvHeatmap *heatmap)
{
    /* A model of thousands of layers is drawn smaller, so that it stays an image that can be made. */
    g_autoptr(DvNetworkLayout) layout =
        dv_network_layout_new(folds, (DvNetworkFit){.width = 90, .box_height = 6.2});
    const double scale = MIN(DV_FIGURE_EM, 6000 / layout->height);
    DvBox box;
    DvCanvas canvas = dv_figure_begin(90 * DV_FIGURE_EM + 2 * DV_FIGURE_MARGIN,
                                      (int)(layout->height * scale) + 24 + 2 * DV_FIGURE_MARGIN, &box);
    const DvNetworkPlot plot = {layout,     frame,          *heatmap,       scale,         box.x,
                                box.y + 24, DV_NO_BLOCK_ID, DV_NO_BLOCK_ID, DV_NO_BLOCK_ID};
    dv_heatmap_draw_legend(heatmap, &canvas, (DvBox){box.x, box.y, box.width, 20});
    dv_network_plot_draw(&plot, &canvas, box);
    return dv_figure_end(&canvas);
}

DvFigure *dv_figure_of_chart(const DvChart *chart)
{
    DvBox box;
    DvCanvas canvas = dv_figure_begin(580, 340, &box);
    dv_chart_draw(chart, &canvas, box, NAN);
    return dv_figure_end(&canvas);
}

/* A caption is a recording of its own, which is played under its figure. Nested in another, the figure would
 * be copied. */
static const cairo_user_data_key_t caption_key;

static cairo_rectangle_t get_own_size(DvFigure *figure)
{
    cairo_rectangle_t size = {0};
    if (figure)
        cairo_recording_surface_get_extents(figure, &size);
    return size;
}

static cairo_rectangle_t get_size(DvFigure *figure)
{
    cairo_rectangle_t size = get_own_size(figure);
    size.height += get_own_size(cairo_surface_get_user_data(figure, &caption_key)).height;
    return size;
}

static void play(DvFigure *figure, cairo_surface_t *target, double scale)
{
    cairo_t *cr = cairo_create(target);
    cairo_scale(cr, scale, scale);
    cairo_set_source_surface(cr, figure, 0, 0);
    cairo_paint(cr);
    DvFigure *caption = cairo_surface_get_user_data(figure, &caption_key);
    if (caption) {
        cairo_set_source_surface(cr, caption, 0, get_own_size(figure).height);
        cairo_paint(cr);
    }
    cairo_destroy(cr);
}

cairo_surface_t *dv_figure_render(DvFigure *figure, double scale)
{
    const cairo_rectangle_t size = get_size(figure);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)lround(size.width * scale),
                                                        (int)(size.height * scale));
    play(figure, image, scale);
    cairo_surface_flush(image);
    return image;
}

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned int length)
{
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

double dv_figure_get_width(DvFigure *figure)
{
    const cairo_rectangle_t size = get_size(figure);
    return size.width;
}

DvFigure *dv_figure_add_caption(DvFigure *taken, const char *caption)
{
    const int width = (int)dv_figure_get_width(taken);
    DvBox box;
    DvCanvas canvas = dv_figure_begin(width, G_MAXINT16, &box);
    const int height = (int)dv_canvas_paragraph(&canvas, box, (DvTextStyle){0}, caption);
    dv_figure_free(dv_figure_end(&canvas));

    canvas = dv_figure_begin(width, height + DV_FIGURE_MARGIN, &box);
    dv_canvas_paragraph(&canvas, (DvBox){box.x, 0, box.width, G_MAXINT16}, (DvTextStyle){0}, caption);
    cairo_surface_set_user_data(taken, &caption_key, dv_figure_end(&canvas),
                                (cairo_destroy_func_t)dv_figure_free);
    return taken;
}

GBytes *dv_figure_encode(DvFigure *figure, DvFigureFormat format)
{
    return dv_figure_encode_at(figure, format, (DvWidth){0});
}

GBytes *dv_figure_encode_at(DvFigure *figure, DvFigureFormat format, DvWidth width)
{
    GByteArray *bytes = g_byte_array_new();
    const cairo_rectangle_t size = get_size(figure);
    cairo_surface_t *target = NULL;
    if (format == DV_FIGURE_PNG) {
        target = dv_figure_render(figure, width.pixels > 0 ? width.pixels / size.width : PNG_SCALE);
        cairo_surface_write_to_png_stream(target, append, bytes);
    } else {
        const double scale = width.points > 0 ? width.points / size.width : 1;
        target = (format == DV_FIGURE_SVG ? cairo_svg_surface_create_for_stream
                                          : cairo_pdf_surface_create_for_stream)(
            append, bytes, scale * size.width, scale * size.height);
        play(figure, target, scale);
    }
    cairo_surface_finish(target);
    cairo_surface_destroy(target);
    return g_byte_array_free_to_bytes(bytes);
}
