#include "base/error.h"
#include "draw/predictions-private.h"
#include "search/task/answers.h"
#include "search/task/values.h"

#include <math.h>

/* From values to pixels. For steering, left is to the left. */
typedef struct {
    double middle, x, scale;
} Axis;

static double place(Axis axis, double value)
{
    return axis.x + (value - axis.middle) * axis.scale;
}

/* It lies about the seed's values and grows in leaps, so that it mostly holds still. */
static Axis find_axis(const DvAscent *ascent, double left, double right)
{
    const DvGap *gap = dv_values_get_gap(ascent);
    const double middle = dv_values_get_median(gap->references, gap->n_models, DV_UNSET);
    double needed = isfinite(ascent->truth) ? fabs(ascent->truth - middle) : 0;
    for (int k = 0; k < gap->n_models; k++)
        needed = fmax(needed, fabs(ascent->answers[k].value - middle) + gap->gap / 2);
    const double reach = 2 * gap->gap * exp2(fmax(0, ceil(log2(needed / (2 * gap->gap)))));
    return (Axis){middle, (left + right) / 2,
                  (ascent->suite->task.steering ? -1 : 1) * (right - left) / 2 / reach};
}

/* The values that are no finding: a gap wide about the middle of all, or a gap to each side of a reference.
 */
static void draw_band(const DvCanvas *canvas, Axis axis, DvBox row, const DvAscent *ascent, int model)
{
    const DvGap *gap = dv_values_get_gap(ascent);
    const int one_end = dv_gap_find_farthest(gap, ascent->answers, 0);
    const int other_end = dv_gap_find_farthest(gap, ascent->answers, one_end);
    const bool by_oracle = gap->oracle != DV_ORACLE_DISAGREEMENT;
    const double middle = by_oracle ? gap->references[model]
                                    : (ascent->answers[one_end].value + ascent->answers[other_end].value) / 2;
    const double half = fabs(axis.scale) * gap->gap / (by_oracle ? 1 : 2);
    cairo_rectangle(canvas->cr, round(place(axis, middle) - half), row.y, round(2 * half), row.height);
    dv_canvas_fill(canvas, dv_palette_ink(canvas->dark, 0.08));
}

static void draw_caption(const DvCanvas *canvas, DvBox row, const DvAscent *ascent)
{
    const DvTask *task = &ascent->suite->task;
    g_autofree char *widest =
        dv_task_format_bare(task, dv_gap_measure(dv_values_get_gap(ascent), ascent->answers));
    g_autofree char *gap = dv_task_format(task, dv_values_get_gap(ascent)->gap);
    g_autofree char *truth = dv_task_format_bare(task, ascent->truth);
    g_autofree char *left =
        g_strdup_printf(ascent->oracle == DV_ORACLE_DISAGREEMENT ? _("%s apart; the band is %s wide")
                                                                 : _("%s off; the band allows %s"),
                        widest, gap);
    g_autofree char *right = g_strdup_printf(_("dashed: true, %s"), truth);
    const double y = row.y + row.height / 2;
    const double used = isnan(ascent->truth)
                            ? 0
                            : dv_canvas_text(canvas, row.x + row.width, y,
                                             (DvTextStyle){.align = 1, .strength = 0.65}, right);
    dv_canvas_text(canvas, row.x, y, (DvTextStyle){.strength = 0.65, .room = row.width - used - canvas->em},
                   left);
}

void dv_predictions_draw_values(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
{
    const DvAscent *ascent = frame->ascent;
    const DvSuite *suite = frame->suite;
    const double em = canvas->em;
    const double height = floor(MIN((box.height - 1.9 * em) / suite->n_models, 8 * em));
    const double size = CLAMP(height / em * 0.62, 0.9, 1.25);
    const bool tall = height >= 3.2 * em;
    const double names = MIN(10.5 * em, 0.36 * box.width);
    const double numbers = box.x + 2.2 * em + names + 5 * em;
    const double left = numbers + 1.5 * em;
    const double right = box.x + box.width - 1.2 * em;
    const Axis axis = find_axis(ascent, left, right);
    const bool has_axis =
        right > left && dv_answers_are_clear(ascent->answers, suite->n_models, 0) && isfinite(axis.middle);
    for (int k = 0; k < suite->n_models; k++) {
        const DvBox row = {box.x, box.y + k * height, box.width, height};
        const char *status = dv_predictions_mark(canvas, row, ascent, k, k == pushed);
        const bool differs = dv_predictions_differs(ascent, k);
        const double y = row.y + height / 2;
        const double name_y = tall && status ? y - 0.6 * em : y;
        g_autofree char *value = dv_task_format_bare(&suite->task, ascent->answers[k].value);
        dv_canvas_marker(canvas, row.x + 1.2 * em, name_y, 0.4 * em, k);
        dv_canvas_text(canvas, row.x + 2.2 * em, name_y,
                       (DvTextStyle){.size = size, .bold = true, .room = names}, suite->models[k].name);
        if (tall && status)
            dv_canvas_text(canvas, row.x + 2.2 * em, y + 0.8 * em,
                           (DvTextStyle){.bold = differs, .strength = differs ? 1 : 0.65}, status);
        dv_canvas_text(canvas, numbers, y,
                       (DvTextStyle){.align = 1, .size = size, .bold = differs, .room = 5.5 * em}, value);
        if (!has_axis)
            continue;
        draw_band(canvas, axis, row, ascent, k);
        dv_canvas_line(canvas, left, y, right, y, dv_palette_ink(canvas->dark, 0.2));
        dv_canvas_marker(canvas, place(axis, ascent->answers[k].value), y, MIN(0.6 * em, height / 3), k);
    }
    if (has_axis && !isnan(ascent->truth)) {
        cairo_set_dash(canvas->cr, (const double[]){3, 3}, 2, 0);
        dv_canvas_line(canvas, place(axis, ascent->truth), box.y + 4, place(axis, ascent->truth),
                       box.y + suite->n_models * height, dv_palette_ink(canvas->dark, 0.65));
        cairo_set_dash(canvas->cr, NULL, 0, 0);
    }
    draw_caption(canvas,
                 (DvBox){box.x + 0.8 * em, box.y + box.height - 1.7 * em, box.width - 1.6 * em, 1.7 * em},
                 ascent);
}
