#include "draw/model-mark.h"

#include "search/task/values.h"

bool dv_model_stands_apart(const DvAscent *ascent, int model)
{
    if (!ascent->is_finding)
        return false;
    if (!ascent->suite->task.regress)
        return ascent->answers[model].class != ascent->seed_class;
    return ascent->oracle == DV_ORACLE_DISAGREEMENT
               ? model == ascent->blamed
               : dv_gap_is_exceeded(dv_values_get_gap(ascent), ascent->answers, model, 0);
}

const char *dv_model_mark(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int model, bool pushed)
{
    if (!dv_model_stands_apart(ascent, model))
        return pushed ? _("pushed") : NULL;
    dv_canvas_round_box(canvas, dv_box_inset(box, 1), 8);
    dv_canvas_set_color(canvas, dv_color_fade(dv_palette_alarm(canvas->dark), 0.09));
    cairo_fill_preserve(canvas->cr);
    dv_canvas_stroke(canvas, 2, dv_palette_alarm(canvas->dark));
    return ascent->suite->task.regress && ascent->oracle == DV_ORACLE_DISAGREEMENT && !isnan(ascent->truth)
               ? _("farthest off")
               : _("differs");
}

double dv_model_draw_status(const DvCanvas *canvas, double x, double y, double align, bool strong,
                            const char *status)
{
    const DvTextStyle style = {.align = align, .bold = strong, .strength = strong ? 1 : 0.65};
    return status ? dv_canvas_text(canvas, x, y, style, status) : 0;
}
