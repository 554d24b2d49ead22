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

void dv_signal_draw(const DvCanvas *canvas, DvBox box, DvInput seed, DvInput input)
{
    const int *axes = seed.features->signal;
    const bool has_time_last = axes[1] >= axes[0];
    const int channels = MIN(axes[0], axes[1]);
    const DvColor accent = dv_palette_accent(canvas->dark);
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
        dv_canvas_fill(canvas, dv_color_fade(accent, 0.25));
        trace(canvas, &lane, seed.vector, false);
        dv_canvas_stroke(canvas, 1, dv_palette_ink(canvas->dark, 0.55));
        trace(canvas, &lane, input.vector, false);
        dv_canvas_stroke(canvas, 1.5, accent);
    }
}
