#include "draw/answers.h"

#include "draw/picture.h"

/* In ems. */
#define SIDE 5.0
#define ROW 2.0
#define NAMES 11.0
#define GAP 0.5

static int count_rows(const DvTrial *trial)
{
    int rows = trial->n_labelled > 0;
    for (int k = 0; k < trial->n_models; k++)
        rows += !trial->models[k].problem;
    return rows;
}

double dv_answers_get_height(const DvTrial *trial, double em)
{
    return (SIDE + GAP + ROW * count_rows(trial)) * em;
}

/* The label, or else what the first model says. */
static int get_expected(const DvTrial *trial, int seed)
{
    const DvTrialModel *first = trial->models;
    while (first->problem)
        first++;
    return trial->labels[seed] != DV_NO_LABEL ? trial->labels[seed]
                                              : first->answers[first->chosen][seed].class;
}

static void draw_class(const DvCanvas *canvas, DvBox cell, const DvTrial *trial, int class, bool differs)
{
    g_autofree char *name = class == DV_NO_LABEL ? g_strdup("–") : dv_trial_dup_class_name(trial, class);
    if (differs) {
        dv_canvas_round_box(canvas, dv_box_inset(cell, 1.5), 5);
        dv_canvas_set_color(canvas, dv_color_fade(dv_palette_ramp(canvas->dark, DV_RAMP_CHANGE, 0.8), 0.35));
        cairo_fill(canvas->cr);
    }
    dv_canvas_text(canvas, cell.x + cell.width / 2, cell.y + cell.height / 2,
                   (DvTextStyle){.align = 0.5, .room = cell.width - 4, .bold = differs}, name);
}

void dv_answers_draw(const DvCanvas *canvas, double width, const DvTrial *trial)
{
    const double em = canvas->em;
    const double cell = (trial->classes ? 1.5 : 1) * SIDE * em;
    const double pitch = cell + GAP * em;
    const int columns =
        MIN(MIN(trial->count, DV_TRIAL_SHOWN_SEEDS), (int)((width - (NAMES - GAP) * em) / pitch));
    for (int i = 0; i < columns; i++)
        dv_picture_draw(canvas,
                        dv_picture_fit(trial->input, (DvBox){NAMES * em + i * pitch, 0, cell, SIDE * em}),
                        trial->input, trial->shown + (gsize)i * dv_shape_size(trial->input));

    double y = (SIDE + GAP) * em;
    for (int k = trial->n_labelled > 0 ? -1 : 0; k < trial->n_models; k++) {
        const DvTrialModel *model = k < 0 ? NULL : &trial->models[k];
        if (model && model->problem)
            continue;
        if (model)
            dv_canvas_marker(canvas, 0.5 * em, y + ROW * em / 2, 0.36 * em, k);
        dv_canvas_text(canvas, 1.4 * em, y + ROW * em / 2,
                       (DvTextStyle){.room = (NAMES - 2) * em, .strength = model ? 0 : 0.65},
                       model ? model->name : _("Label"));
        for (int i = 0; i < columns; i++) {
            const int class = model ? model->answers[model->chosen][i].class : trial->labels[i];
            draw_class(canvas, (DvBox){NAMES * em + i * pitch, y, cell, ROW * em}, trial, class,
                       model && class != get_expected(trial, i));
        }
        y += ROW * em;
    }
}
