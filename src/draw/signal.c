#include "draw/signal.h"

/* One channel, among the features. */
typedef struct {
    int first, stride, length;
    double low, high;
    DvBox box;
} Lane;

static double get_value(const Lane *lane, const DvVector *vector, int time)
{
    return dv_vector_get(vector, lane->first + time * lane->stride);
}

static void widen(Lane *lane, const DvVector *vector)
{
    for (int time = 0; time < lane->length; time++) {
        lane->low = fmin(lane->low, get_value(lane, vector, time));
        lane->high = fmax(lane->high, get_value(lane, vector, time));
    }
}

static void trace(const DvCanvas *canvas, const Lane *lane, const DvVector *vector, bool backward)
{
    for (int i = 0; i < lane->length; i++) {
        const int time = backward ? lane->length - 1 - i : i;
        const double height = lane->high > lane->low
                                  ? (get_value(lane, vector, time) - lane->low) / (lane->high - lane->low)
                                  : 0.5;
        cairo_line_to(canvas->cr, lane->box.x + lane->box.width * time / MAX(lane->length - 1, 1),
                      lane->box.y + lane->box.height * (0.92 - 0.84 * height));
    }
}

/* Of the input. The dark style's pale blue would look like the seed's grey. */
static DvColor get_color(const DvCanvas *canvas)
{
    return canvas->dark ? dv_palette_ramp(true, DV_RAMP_CHANGE, 0.72) : dv_palette_accent(false);
}

static void stroke_curve(const DvCanvas *canvas, bool is_seed)
{
    cairo_set_dash(canvas->cr, (const double[]){3, 2.5}, is_seed ? 2 : 0, 0);
    dv_canvas_stroke(canvas, is_seed ? 1 : 1.8,
                     is_seed ? dv_palette_ink(canvas->dark, 0.8) : get_color(canvas));
    cairo_set_dash(canvas->cr, NULL, 0, 0);
}

void dv_signal_draw(const DvCanvas *canvas, DvBox box, DvInput seed, DvInput input)
{
    const int *axes = seed.features->signal;
    const bool has_time_last = axes[1] >= axes[0];
    const int channels = MIN(axes[0], axes[1]);
    for (int c = 0; c < channels; c++) {
        Lane lane = {.first = has_time_last ? c * axes[1] : c,
                     .stride = has_time_last ? 1 : channels,
                     .length = MAX(axes[0], axes[1]),
                     .low = INFINITY,
                     .high = -INFINITY,
                     .box = {box.x, box.y + c * box.height / channels, box.width, box.height / channels}};
        widen(&lane, seed.vector);
        widen(&lane, input.vector);
        dv_canvas_fill_box(canvas, lane.box, 4, dv_palette_ink(canvas->dark, c % 2 ? 0.02 : 0.05));
        trace(canvas, &lane, seed.vector, false);
        trace(canvas, &lane, input.vector, true);
        dv_canvas_fill(canvas, dv_color_fade(get_color(canvas), 0.25));
        trace(canvas, &lane, input.vector, false);
        stroke_curve(canvas, false);
        trace(canvas, &lane, seed.vector, false);
        stroke_curve(canvas, true);
    }
}

void dv_signal_draw_key(const DvCanvas *canvas, DvBox row)
{
    const double y = round(row.y + row.height / 2);
    const double length = 1.6 * canvas->em;
    double x = row.x + row.width;
    for (int is_seed = 0; is_seed < 2; is_seed++) {
        x -= dv_canvas_text(canvas, x, y, (DvTextStyle){.align = 1, .strength = 0.65},
                            is_seed ? _("Seed") : _("Changed")) +
             length + 0.4 * canvas->em;
        cairo_move_to(canvas->cr, x, y + 0.5);
        cairo_rel_line_to(canvas->cr, length, 0);
        stroke_curve(canvas, is_seed);
        x -= canvas->em;
    }
}
