#include "draw/predictions.h"

#include "draw/model-mark.h"
#include "draw/value-rows.h"
#include "search/task/answers.h"
#include "search/task/tags.h"

/* ---- Many classes: a column for each model, with its likeliest ---- */

static void draw_rank(const DvCanvas *canvas, DvBox row, const char *const *names, DvRank rank, int model,
                      bool first)
{
    g_autofree char *share = g_strdup_printf("%.2f", rank.probability);
    const double y = row.y + row.height / 2 - 2;
    const DvTextStyle style = {.align = 1, .bold = first, .size = first ? 1.15 : 1};
    const double used = dv_canvas_text(canvas, row.x + row.width, y, style, share);
    dv_canvas_text(
        canvas, row.x, y,
        (DvTextStyle){.bold = first, .size = style.size, .room = row.width - used - 6, .among = names},
        names[rank.class]);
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
        const char *status = dv_model_mark(canvas, column, frame->ascent, k, k == pushed);
        const bool differs = dv_model_stands_apart(frame->ascent, k);
        DvBox row = {column.x + 0.8 * em, column.y + 0.3 * em, width - 1.6 * em, height};
        const double y = row.y + height / 2;
        const double used = dv_model_draw_status(canvas, row.x + row.width, y, 1, differs, status);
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
            draw_rank(canvas, row, (const char *const *)suite->classes, frame->ranks[k][i], k, i == 0);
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
    const bool dissents = dv_model_stands_apart(frame->ascent, k);
    const double middle = row.y + row.height / 2;
    const double y = tall ? middle - 0.6 * em : middle;
    const char *status = dv_model_mark(canvas, row, frame->ascent, k, pushed);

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
    dv_canvas_text(canvas, columns.class, middle,
                   (DvTextStyle){.size = columns.size,
                                 .bold = true,
                                 .room = columns.bar - columns.class - 0.5 * em,
                                 .among = (const char *const *)suite->classes},
                   suite->classes[answer.class]);

    g_autofree char *confidence = g_strdup_printf("%.2f", answer.confidence);
    const double thickness = round(MIN(row.height / 4, em));
    const double status_room = tall ? 0 : 4.2 * em;
    draw_bar(
        canvas,
        (DvBox){columns.bar, round(y - thickness / 2), columns.number - columns.bar - status_room, thickness},
        answer.confidence, k);
    dv_canvas_text(canvas, columns.end - status_room, y, (DvTextStyle){.align = 1, .size = size}, confidence);

    dv_model_draw_status(canvas, tall ? columns.name : columns.end, tall ? middle + 0.8 * em : middle, !tall,
                         dissents, status);
    if (tall) {
        const char *second = suite->classes[frame->ranks[k][1].class];
        const double share = 100 * frame->ranks[k][1].probability;
        g_autofree char *next = g_strdup_printf(
            share < 0.5 ? _("Next best: %s, at under 1%%") : _("Next best: %s, at %.0f%%"), second, share);
        g_autofree char *lead = g_strdup_printf(_("%s; a margin of %.2f"), next, answer.margin);
        g_autofree char *brief = g_strdup_printf(_("margin %.2f"), answer.margin);
        dv_canvas_text_that_fits(canvas, columns.bar, middle + 0.8 * em,
                                 (DvTextStyle){.strength = 0.65, .room = columns.end - columns.bar},
                                 (const char *const[]){lead, next, brief, NULL});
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
    const char *status = dv_model_mark(canvas, column, ascent, model, pushed);
    const double used = column.width < 9 * em
                            ? 0
                            : dv_model_draw_status(canvas, column.x + column.width - 0.6 * em, y, 1,
                                                   dv_model_stands_apart(ascent, model), status);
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
                                     .among = (const char *const *)ascent->suite->classes},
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
        dv_values_draw(canvas, box, frame, pushed);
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
