#include "draw/predictions-private.h"
#include "search/task/values.h"

#include <math.h>

/* Where the columns start. */
typedef struct {
    double name, class, bar, number, end;
    double size; /* Of a class, in ems */
} Columns;

bool dv_predictions_differs(const DvAscent *ascent, int model)
{
    if (!ascent->is_finding)
        return false;
    if (!ascent->suite->task.regress)
        return ascent->answers[model].class != ascent->seed_class;
    return ascent->oracle == DV_ORACLE_DISAGREEMENT
               ? model == ascent->dissenter
               : dv_gap_is_exceeded(dv_values_get_gap(ascent), ascent->answers, model, 0);
}

const char *dv_predictions_mark(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int model,
                                bool pushed)
{
    if (!dv_predictions_differs(ascent, model))
        return pushed ? _("pushed") : NULL;
    dv_canvas_round_box(canvas, dv_box_inset(box, 1), 8);
    dv_canvas_set_color(canvas, dv_color_fade(dv_palette_model(canvas->dark, model), 0.14));
    cairo_fill_preserve(canvas->cr);
    dv_canvas_stroke(canvas, 2, dv_palette_model(canvas->dark, model));
    return _("differs");
}

/* The columns follow from the suite alone, so they hold still during an ascent. */
static Columns find_columns(const DvCanvas *canvas, DvBox box, const DvSuite *suite)
{
    const double em = canvas->em;
    double name = 4.2 * em;
    glong letters = 1;
    for (int k = 0; k < suite->n_models; k++)
        name = fmax(name, dv_canvas_measure(canvas, (DvTextStyle){.size = 1.25, .bold = true},
                                            suite->models[k].name));
    for (int c = 0; c < suite->n_classes; c++)
        letters = MAX(letters, g_utf8_strlen(suite->classes[c], 40));

    Columns columns = {.name = box.x + 2.2 * em, .end = box.x + box.width - 0.8 * em};
    columns.size = CLAMP(box.height / suite->n_models / em * 0.62, 0.9, letters <= 2 ? 4 : 1.5);
    columns.class = columns.name + MIN(name, 0.28 * box.width) + 1.3 * em;
    columns.bar = columns.class + MIN(0.62 * em * columns.size * (double)letters, 0.3 * box.width) + 1.3 * em;
    columns.number = columns.end - 3.3 * em;
    return columns;
}

static void draw_bar(const DvCanvas *canvas, DvBox bar, double share, int model)
{
    if (bar.width <= 0)
        return;
    dv_canvas_fill_box(canvas, bar, bar.height, dv_palette_ink(canvas->dark, 0.1));
    bar.width *= isfinite(share) ? share : 0;
    dv_canvas_fill_box(canvas, bar, bar.height, dv_palette_model(canvas->dark, model));
}

static void draw_row(const DvCanvas *canvas, DvBox row, Columns columns, const DvFrame *frame, int k,
                     bool pushed)
{
    const DvSuite *suite = frame->suite;
    const DvAnswer answer = frame->ascent->answers[k];
    const double em = canvas->em;
    const bool tall = row.height >= 3.4 * em; /* There is room for a second line */
    const bool dissents = dv_predictions_differs(frame->ascent, k);
    const double middle = row.y + row.height / 2;
    const double y = tall ? middle - 0.6 * em : middle;
    const char *status = dv_predictions_mark(canvas, row, frame->ascent, k, pushed);

    const double name_y = tall && status ? y : middle;
    const double size = MIN(1.25, columns.size);
    dv_canvas_marker(canvas, row.x + 1.2 * em, name_y, 0.4 * em, k);
    dv_canvas_text(canvas, columns.name, name_y,
                   (DvTextStyle){.size = size, .bold = true, .room = columns.class - columns.name - em},
                   suite->models[k].name);
    dv_canvas_text(
        canvas, columns.class, middle,
        (DvTextStyle){.size = columns.size, .bold = true, .room = columns.bar - columns.class - 0.5 * em},
        suite->classes[answer.class]);

    g_autofree char *confidence = g_strdup_printf("%.2f", answer.confidence);
    const double thickness = round(MIN(row.height / 4, em));
    const double status_room = tall ? 0 : 4.2 * em;
    draw_bar(
        canvas,
        (DvBox){columns.bar, round(y - thickness / 2), columns.number - columns.bar - status_room, thickness},
        answer.confidence, k);
    dv_canvas_text(canvas, columns.end - status_room, y, (DvTextStyle){.align = 1, .size = size}, confidence);

    const DvTextStyle small = {.strength = dissents ? 1 : 0.65, .bold = dissents, .align = tall ? 0 : 1};
    if (status)
        dv_canvas_text(canvas, tall ? columns.name : columns.end, tall ? middle + 0.8 * em : middle, small,
                       status);
    if (tall) {
        const char *second = suite->classes[frame->ranks[k][1].class];
        const double room = columns.end - columns.bar;
        g_autofree char *lead =
            g_strdup_printf(_("its logit leads that of %s by %.2f"), second, answer.margin);
        g_autofree char *brief = g_strdup_printf(_("leads by %.2f"), answer.margin);
        dv_canvas_text(canvas, columns.bar, middle + 0.8 * em, (DvTextStyle){.strength = 0.65, .room = room},
                       dv_canvas_measure(canvas, (DvTextStyle){0}, lead) <= room ? lead : brief);
    }
}

void dv_predictions_draw(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
{
    const int count = frame->suite->n_models;
    if (frame->suite->task.regress) {
        dv_predictions_draw_values(canvas, box, frame, pushed);
        return;
    }
    if (frame->suite->n_classes > DV_FEW_CLASSES && box.width >= 10 * canvas->em * count &&
        box.height >= 11 * canvas->em) {
        dv_predictions_draw_ranks(canvas, box, frame, pushed);
        return;
    }
    const Columns columns = find_columns(canvas, box, frame->suite);
    const double height = floor(MIN(box.height / count, 8 * canvas->em));
    const double top = floor(box.y + (box.height - count * height) / 2);
    for (int k = 0; k < count; k++)
        draw_row(canvas, (DvBox){box.x, top + k * height, box.width, height}, columns, frame, k, k == pushed);
}

char *dv_predictions_describe(const DvFrame *frame)
{
    GString *text = g_string_new(NULL);
    for (int k = 0; k < frame->suite->n_models; k++) {
        const DvAnswer answer = frame->ascent->answers[k];
        g_string_append(text, k > 0 ? " " : "");
        g_autofree char *value = dv_task_format(&frame->suite->task, answer.value);
        if (frame->suite->task.regress)
            g_string_append_printf(text, _("%s says %s."), frame->suite->models[k].name, value);
        else
            g_string_append_printf(text, _("%s says %s, with a confidence of %.2f."),
                                   frame->suite->models[k].name, frame->suite->classes[answer.class],
                                   answer.confidence);
    }
    return g_string_free(text, FALSE);
}
