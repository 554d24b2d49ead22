#include "draw/value-rows.h"

#include "draw/model-mark.h"
#include "draw/picture.h"
#include "draw/steering.h"
#include "search/task/answers.h"
#include "search/task/values.h"

/* The height of the line under all, in ems. */
#define CAPTION 1.7

/* ---- A row for each model ---- */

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

static void draw_rows(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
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
        const char *status = dv_model_mark(canvas, row, ascent, k, k == pushed);
        const bool differs = dv_model_stands_apart(ascent, k);
        const double y = row.y + height / 2;
        const double name_y = tall && status ? y - 0.6 * em : y;
        g_autofree char *value = dv_task_format_bare(&suite->task, ascent->answers[k].value);
        dv_canvas_marker(canvas, row.x + 1.2 * em, name_y, 0.4 * em, k);
        dv_canvas_text(canvas, row.x + 2.2 * em, name_y,
                       (DvTextStyle){.size = size, .bold = true, .room = names}, suite->models[k].name);
        if (tall)
            dv_model_draw_status(canvas, row.x + 2.2 * em, y + 0.8 * em, 0, differs, status);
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
}

/* ---- A column for each driver: its name, its path on the road, and its wheel ---- */

/* In ems: what stands above the road, what stands below it, and the narrowest column. */
#define HEADING 2.0
#define DASHBOARD 3.4
#define LEAST_COLUMN 7.5

/* "7.2° left". Free the result. */
static char *describe_turn(const DvTask *task, double angle)
{
    g_autofree char *size = dv_task_format(task, fabs(angle));
    return g_strdup_printf(angle > 0 ? _("%s left") : _("%s right"), size);
}

/* Where the height is short, it is the sky that is left out. */
static void draw_road(const DvCanvas *canvas, DvBox frame, const DvAscent *ascent, int model)
{
    const DvShape shape = ascent->suite->input;
    const DvSteering steering = dv_steering_of_ascent(ascent);
    const double whole = round(frame.width * shape.height / shape.width);
    const DvBox road = {frame.x, frame.y - round(MIN(whole - frame.height, 0.42 * whole)), frame.width,
                        whole};
    g_autofree uint32_t *pixels = dv_picture_dup_pixels(shape, ascent->input.pixels);
    dv_picture_draw_part(canvas, frame, road, pixels, shape);
    dv_canvas_clip(canvas, frame, 6);
    dv_steering_draw_one(canvas, road, &steering, model);
    cairo_restore(canvas->cr);
}

static void draw_dashboard(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int model,
                           const char *status)
{
    const double em = canvas->em;
    const bool differs = dv_model_stands_apart(ascent, model);
    const double radius = MIN(box.height / 2 - 0.35 * em, 0.18 * box.width);
    const double x = box.x + 2 * radius + 0.5 * em;
    const double y = box.y + box.height / 2;
    const double angle = ascent->answers[model].value;
    g_autofree char *turn = describe_turn(&ascent->suite->task, angle);
    DvTextStyle style = {.bold = true};
    style.size = CLAMP((box.x + box.width - x) / (6 * em), 0.95, 1.7);
    style.room = box.x + box.width - x + 0.3 * em;
    dv_steering_draw_wheel(canvas, box.x + radius, y, radius, angle, model);
    g_autofree char *brief = dv_task_format(&ascent->suite->task, fabs(angle));
    dv_canvas_text_that_fits(canvas, x, status ? y - 0.55 * em : y, style,
                             (const char *const[]){turn, brief, NULL});
    if (status)
        dv_canvas_text(
            canvas, x, y + 0.8 * em,
            (DvTextStyle){.size = 0.9, .bold = differs, .strength = differs ? 1 : 0.65, .room = style.room},
            status);
}

static void draw_driver(const DvCanvas *canvas, DvBox column, const DvAscent *ascent, int model, bool pushed)
{
    const double em = canvas->em;
    const DvShape shape = ascent->suite->input;
    const char *status = dv_model_mark(canvas, column, ascent, model, pushed);
    DvBox part = dv_box_inset(column, round(0.45 * em));
    dv_canvas_marker(canvas, part.x + 0.45 * em, part.y + 0.7 * em, 0.38 * em, model);
    dv_canvas_text(canvas, part.x + 1.15 * em, part.y + 0.7 * em,
                   (DvTextStyle){.bold = true, .room = part.width - 1.15 * em, .keeps_end = true},
                   ascent->suite->models[model].name);
    part.y = round(column.y + HEADING * em);
    part.height = MIN(round(part.width * shape.height / shape.width),
                      floor(column.height - (HEADING + DASHBOARD) * em));
    if (!ascent->suite->features && part.height >= 0.42 * part.width * shape.height / shape.width) {
        draw_road(canvas, part, ascent, model);
        part.y += part.height;
    }
    part.height = column.y + column.height - part.y;
    draw_dashboard(canvas, part, ascent, model, status);
}

/* ---- Both ---- */

static void draw_caption(const DvCanvas *canvas, DvBox row, const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    const DvTask *task = &ascent->suite->task;
    const bool by_oracle = ascent->oracle != DV_ORACLE_DISAGREEMENT;
    g_autofree char *widest =
        dv_task_format_bare(task, dv_gap_measure(dv_values_get_gap(ascent), ascent->answers));
    g_autofree char *gap = dv_task_format(task, dv_values_get_gap(ascent)->gap);
    g_autofree char *truth =
        task->steering ? describe_turn(task, ascent->truth) : dv_task_format_bare(task, ascent->truth);
    g_autofree char *left =
        g_strdup_printf(by_oracle ? _("%s off; the gap is %s") : _("%s apart; the gap is %s"), widest, gap);
    g_autofree char *brief = g_strdup_printf(by_oracle ? _("%s off") : _("%s apart"), widest);
    g_autofree char *right = g_strdup_printf(_("dashed: true, %s"), truth);
    const double y = row.y + row.height / 2;
    const double used = isnan(ascent->truth)
                            ? 0
                            : dv_canvas_text(canvas, row.x + row.width, y,
                                             (DvTextStyle){.align = 1, .strength = 0.65}, right);
    dv_canvas_text_that_fits(canvas, row.x, y,
                             (DvTextStyle){.strength = 0.65, .room = row.width - used - canvas->em},
                             (const char *const[]){left, brief, "", NULL});
}

void dv_values_draw(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
{
    const DvSuite *suite = frame->suite;
    const double em = canvas->em;
    const double height = box.height - CAPTION * em;
    const double road = height - (HEADING + DASHBOARD) * em;
    const double width = floor(MIN(box.width / suite->n_models, 2.2 * road > 10 * em ? 2.2 * road : 20 * em));
    if (!suite->task.steering || width < LEAST_COLUMN * em || road < -0.8 * em) {
        draw_rows(canvas, box, frame, pushed);
    } else {
        const double tall = MIN(height, 1.45 * width + HEADING * em);
        for (int k = 0; k < suite->n_models; k++)
            draw_driver(canvas,
                        (DvBox){floor(box.x + box.width / 2 + (k - suite->n_models / 2.0) * width),
                                floor(box.y + (height - tall) / 2), width, tall},
                        frame->ascent, k, k == pushed);
    }
    draw_caption(canvas, (DvBox){box.x + 0.5 * em, box.y + height, box.width - em, CAPTION * em}, frame);
}
