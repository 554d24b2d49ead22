#include "draw/predictions.h"

#include "search/task/answers.h"
#include "search/task/tags.h"
#include "search/task/values.h"

static bool stands_apart(const DvAscent *ascent, int model)
{
    if (!ascent->is_finding)
        return false;
    if (!ascent->suite->task.regress)
        return ascent->answers[model].class != ascent->seed_class;
    return ascent->oracle == DV_ORACLE_DISAGREEMENT
               ? model == ascent->dissenter
               : dv_gap_is_exceeded(dv_values_get_gap(ascent), ascent->answers, model, 0);
}

/* Frames a model that differs. Returns the word for that, or for one that is pushed, or NULL. */
static const char *mark_model(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int model,
                              bool pushed)
{
    if (!stands_apart(ascent, model))
        return pushed ? _("pushed") : NULL;
    dv_canvas_round_box(canvas, dv_box_inset(box, 1), 8);
    dv_canvas_set_color(canvas, dv_color_fade(dv_palette_model(canvas->dark, model), 0.14));
    cairo_fill_preserve(canvas->cr);
    dv_canvas_stroke(canvas, 2, dv_palette_model(canvas->dark, model));
    return _("differs");
}

static double draw_status(const DvCanvas *canvas, double x, double y, double align, bool strong,
                          const char *status)
{
    const DvTextStyle style = {.align = align, .bold = strong, .strength = strong ? 1 : 0.65};
    return status ? dv_canvas_text(canvas, x, y, style, status) : 0;
}

/* ---- Values: each on one axis, with the gap as a band ---- */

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

static void draw_values(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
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
        const char *status = mark_model(canvas, row, ascent, k, k == pushed);
        const bool differs = stands_apart(ascent, k);
        const double y = row.y + height / 2;
        const double name_y = tall && status ? y - 0.6 * em : y;
        g_autofree char *value = dv_task_format_bare(&suite->task, ascent->answers[k].value);
        dv_canvas_marker(canvas, row.x + 1.2 * em, name_y, 0.4 * em, k);
        dv_canvas_text(canvas, row.x + 2.2 * em, name_y,
                       (DvTextStyle){.size = size, .bold = true, .room = names}, suite->models[k].name);
        if (tall)
            draw_status(canvas, row.x + 2.2 * em, y + 0.8 * em, 0, differs, status);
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

/* ---- Many classes: a column for each model, with its likeliest ---- */

static void draw_rank(const DvCanvas *canvas, DvBox row, const char *name, DvRank rank, int model, bool first)
{
    g_autofree char *share = g_strdup_printf("%.2f", rank.probability);
    const double y = row.y + row.height / 2 - 2;
    const DvTextStyle style = {.align = 1, .bold = first, .size = first ? 1.15 : 1};
    const double used = dv_canvas_text(canvas, row.x + row.width, y, style, share);
    dv_canvas_text(canvas, row.x, y,
                   (DvTextStyle){.bold = first, .size = style.size, .room = row.width - used - 6}, name);
    for (int pass = 0; pass < 2; pass++) {
        const double length = pass == 0 ? 1 : rank.probability;
        dv_canvas_fill_box(canvas, (DvBox){row.x, round(y + 0.8 * canvas->em), row.width * length, 4}, 2,
                           pass ? dv_palette_model(canvas->dark, model) : dv_palette_ink(canvas->dark, 0.08));
    }
}

static void draw_ranks(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
{
    /* Where columns would cut the names, the models stand one above another, with as many classes as fit. */
    const DvSuite *suite = frame->suite;
    const double em = canvas->em;
    const bool stacks = box.width / suite->n_models < 15 * em && box.height / suite->n_models >= 6.5 * em;
    const double width = stacks ? box.width : floor(box.width / suite->n_models);
    const double tall = stacks ? floor(box.height / suite->n_models) : box.height;
    const int ranks = CLAMP((int)((tall - em) / (1.8 * em)) - 1, 1, DV_N_RANKS);
    const double height = floor((tall - em) / (ranks + 1));
    for (int k = 0; k < suite->n_models; k++) {
        const DvBox column = {box.x + (stacks ? 0 : k * width), box.y + (stacks ? k * tall : 0), width, tall};
        const char *status = mark_model(canvas, column, frame->ascent, k, k == pushed);
        const bool differs = stands_apart(frame->ascent, k);
        DvBox row = {column.x + 0.8 * em, column.y + 0.3 * em, width - 1.6 * em, height};
        const double y = row.y + height / 2;
        const double used = draw_status(canvas, row.x + row.width, y, 1, differs, status);
        dv_canvas_marker(canvas, row.x + 0.4 * em, y, 0.4 * em, k);
        dv_canvas_text(canvas, row.x + 1.3 * em, y,
                       (DvTextStyle){.size = 1.25, .bold = true, .room = row.width - used - 1.6 * em},
                       suite->models[k].name);
        const DvAnswer answer = frame->ascent->answers[k];
        if (!dv_answer_is_finite(answer))
            dv_canvas_text(canvas, row.x, y + height, (DvTextStyle){.bold = true, .room = row.width},
                           dv_answer_get_name(answer, suite));
        for (int i = 0; dv_answer_is_finite(answer) && i < ranks; i++) {
            row.y += height;
            draw_rank(canvas, row, suite->classes[frame->ranks[k][i].class], frame->ranks[k][i], k, i == 0);
        }
    }
}

/* ---- Few classes: a row for each model ---- */

/* Where the columns start. */
typedef struct {
    double name, class, bar, number, end;
    double size; /* Of a class, in ems */
} Columns;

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
    bar.width *= share;
    dv_canvas_fill_box(canvas, bar, bar.height, dv_palette_model(canvas->dark, model));
}

static void draw_row(const DvCanvas *canvas, DvBox row, Columns columns, const DvFrame *frame, int k,
                     bool pushed)
{
    const DvSuite *suite = frame->suite;
    const DvAnswer answer = frame->ascent->answers[k];
    const double em = canvas->em;
    const bool tall = row.height >= 3.4 * em; /* There is room for a second line */
    const bool dissents = stands_apart(frame->ascent, k);
    const double middle = row.y + row.height / 2;
    const double y = tall ? middle - 0.6 * em : middle;
    const char *status = mark_model(canvas, row, frame->ascent, k, pushed);

    const double name_y = tall && status ? y : middle;
    const double size = MIN(1.25, columns.size);
    dv_canvas_marker(canvas, row.x + 1.2 * em, name_y, 0.4 * em, k);
    dv_canvas_text(canvas, columns.name, name_y,
                   (DvTextStyle){.size = size, .bold = true, .room = columns.class - columns.name - em},
                   suite->models[k].name);
    if (!dv_answer_is_finite(answer)) {
        dv_canvas_text(canvas, columns.class, middle,
                       (DvTextStyle){.size = size, .bold = true, .room = columns.end - columns.class},
                       dv_answer_get_name(answer, suite));
        return;
    }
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

    draw_status(canvas, tall ? columns.name : columns.end, tall ? middle + 0.8 * em : middle, !tall, dissents,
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

/* ---- Tags: a row for each, and a column for each model ---- */

/* Which tags get a row if not all can: the one in question, those that differ, those that have changed, and
 * then the likeliest. */
static float rate_tag(const DvAscent *ascent, const DvTagSets *sets, int tag)
{
    float highest = -INFINITY;
    for (int k = 0; k < sets->n_models; k++)
        highest = fmaxf(highest, dv_tags_get_logits(ascent, k)[tag]);
    const int rank = tag == dv_tags_get_in_question(ascent) ? 3
                     : dv_tag_sets_differ(sets, tag)
                         ? 2
                         : dv_tag_sets_have(sets, 0, tag) != dv_tag_sets_have(sets, DV_SEED_TAGS, tag);
    return (float)(2 * rank + dv_logit_get_probability(highest));
}

/* A model's probability. The bar is strong once it is past the tick, and so gives the tag. */
static void draw_tag_cell(const DvCanvas *canvas, DvBox cell, const DvAscent *ascent, int model, int tag)
{
    const double em = canvas->em;
    const double y = round(cell.y + cell.height / 2);
    const float logit = dv_tags_get_logits(ascent, model)[tag];
    const double probability = dv_logit_get_probability(logit);
    g_autofree char *number = isfinite(logit) ? g_strdup_printf("%.2f", probability) : g_strdup("–");
    dv_canvas_text(
        canvas, cell.x + cell.width, y,
        (DvTextStyle){.align = 1, .bold = logit > 0, .strength = logit > 0 ? 1 : 0.65, .room = cell.width},
        number);
    DvBox bar = {cell.x, y - 3, cell.width - 2.8 * em, 6};
    if (bar.width < em || !isfinite(logit))
        return;
    const double middle = round(bar.x + bar.width / 2);
    dv_canvas_fill_box(canvas, bar, 3, dv_palette_ink(canvas->dark, 0.1));
    bar.width *= probability;
    dv_canvas_fill_box(canvas, bar, 3,
                       dv_color_fade(dv_palette_model(canvas->dark, model), logit > 0 ? 1 : 0.45));
    dv_canvas_line(canvas, middle, y - 5, middle, y + 5, dv_palette_ink(canvas->dark, 0.5));
}

static void draw_tag_heading(const DvCanvas *canvas, DvBox column, double height, const DvAscent *ascent,
                             int model, bool pushed)
{
    const double em = canvas->em;
    const double y = column.y + height / 2;
    const char *status = mark_model(canvas, column, ascent, model, pushed);
    const double used = column.width < 9 * em ? 0
                                              : draw_status(canvas, column.x + column.width - 0.6 * em, y, 1,
                                                            stands_apart(ascent, model), status);
    dv_canvas_marker(canvas, column.x + em, y, 0.4 * em, model);
    dv_canvas_text(canvas, column.x + 1.8 * em, y,
                   (DvTextStyle){.size = 1.1, .bold = true, .room = MAX(column.width - used - 2.7 * em, 1)},
                   ascent->suite->models[model].name);
}

static void draw_tags(const DvCanvas *canvas, DvBox box, const DvAscent *ascent, int pushed)
{
    const double em = canvas->em;
    g_autofree DvTagSets *sets = dv_tags_dup_sets(ascent);
    g_autofree float *ratings = g_new(float, sets->n_tags);
    g_autofree int *tags = g_new(int, sets->n_tags);
    for (int tag = 0; tag < sets->n_tags; tag++)
        ratings[tag] = rate_tag(ascent, sets, tag);
    const double top = round(2 * em);
    const double room = box.height - top - 0.3 * em;
    const int count =
        dv_find_largest(ratings, sets->n_tags, 1, CLAMP((int)(room / (1.25 * em)), 1, sets->n_tags), tags);
    const bool shows_all = count == sets->n_tags;
    const double height = floor(MIN(room / MAX(count, 1), 2.6 * em));
    const double names = floor(MIN(12 * em, 0.24 * box.width));
    const double width = floor((box.width - names) / sets->n_models);

    g_autofree char *share = shows_all ? NULL : g_strdup_printf(_("%d of %d tags"), count, sets->n_tags);
    if (share)
        dv_canvas_text(canvas, box.x + 0.6 * em, box.y + top / 2,
                       (DvTextStyle){.strength = 0.65, .room = names - em}, share);
    for (int k = 0; k < sets->n_models; k++)
        draw_tag_heading(canvas,
                         (DvBox){box.x + names + k * width, box.y, width, top + count * height + 0.3 * em},
                         top, ascent, k, k == pushed);
    for (int i = 0; i < count; i++) {
        const int tag = shows_all ? i : tags[i];
        const DvBox row = {box.x, box.y + top + i * height, box.width, height};
        const bool in_question = tag == dv_tags_get_in_question(ascent);
        if (dv_tag_sets_differ(sets, tag) || (in_question && ascent->step > 0))
            dv_canvas_fill_box(canvas, row, 4, dv_palette_ink(canvas->dark, in_question ? 0.1 : 0.05));
        dv_canvas_text(canvas, row.x + 0.6 * em, round(row.y + height / 2),
                       (DvTextStyle){.bold = dv_tag_sets_have(sets, DV_SEED_TAGS, tag),
                                     .room = names - em,
                                     .keeps_end = true},
                       ascent->suite->classes[dv_tag_get_answer(tag, true)]);
        for (int k = 0; k < sets->n_models; k++)
            draw_tag_cell(
                canvas,
                (DvBox){row.x + names + k * width + 0.6 * em, row.y, MAX(width - 1.2 * em, 1), height},
                ascent, k, tag);
    }
}

void dv_predictions_draw(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
{
    const int count = frame->suite->n_models;
    if (frame->suite->task.regress) {
        draw_values(canvas, box, frame, pushed);
        return;
    }
    if (frame->suite->task.tags) {
        draw_tags(canvas, box, frame->ascent, pushed);
        return;
    }
    if (frame->suite->n_classes > DV_FEW_CLASSES && box.width >= 10 * canvas->em * count &&
        box.height >= 11 * canvas->em) {
        draw_ranks(canvas, box, frame, pushed);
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
    g_autofree DvTagSets *tags = frame->suite->task.tags ? dv_tags_dup_sets(frame->ascent) : NULL;
    GString *text = g_string_new(NULL);
    for (int k = 0; k < frame->suite->n_models; k++) {
        const DvAnswer answer = frame->ascent->answers[k];
        g_string_append(text, k > 0 ? " " : "");
        g_autofree char *value =
            tags ? dv_tag_sets_describe(tags, k, (const char *const *)frame->suite->classes, DV_FEW_CLASSES)
                 : dv_task_format(&frame->suite->task, answer.value);
        if (!dv_answer_is_finite(answer))
            g_string_append_printf(text, _("%s gives NaN or infinity."), frame->suite->models[k].name);
        else if (frame->suite->task.regress || tags)
            g_string_append_printf(text, _("%s says %s."), frame->suite->models[k].name, value);
        else
            g_string_append_printf(text, _("%s says %s, with a confidence of %.2f."),
                                   frame->suite->models[k].name, frame->suite->classes[answer.class],
                                   answer.confidence);
    }
    return g_string_free(text, FALSE);
}
