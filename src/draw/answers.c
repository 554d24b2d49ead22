#include "draw/answers.h"

#include "draw/picture.h"

/* In ems. */
#define SIDE 5.0
#define ROW 2.0
#define NAMES 11.0
#define GAP 0.5

static int count_rows(const DvPreprocessingProbe *probe)
{
    int rows = probe->n_labelled > 0;
    for (int k = 0; k < probe->n_models; k++)
        rows += !probe->models[k].problem;
    return rows;
}

/* Of the pictures, or of the rows' numbers. */
static double get_top(const DvPreprocessingProbe *probe)
{
    return probe->features ? ROW - GAP : SIDE;
}

double dv_answers_get_height(const DvPreprocessingProbe *probe, double em)
{
    return (get_top(probe) + GAP + ROW * count_rows(probe)) * em;
}

/* The label, or else what the first model says. */
static DvAnswer get_expected(const DvPreprocessingProbe *probe, int seed)
{
    const DvProbedModel *first = probe->models;
    while (first->problem)
        first++;
    DvAnswer label;
    return dv_probe_get_label(probe, seed, &label) ? label : first->answers[first->chosen][seed];
}

/* With no model, the label. */
static void draw_answer(const DvCanvas *canvas, DvBox cell, const DvPreprocessingProbe *probe,
                        const DvProbedModel *model, int seed)
{
    DvAnswer answer = model ? model->answers[model->chosen][seed] : (DvAnswer){0};
    g_autofree char *name = model || dv_probe_get_label(probe, seed, &answer)
                                ? dv_probe_name_answer(probe, answer)
                                : g_strdup("–");
    const bool differs = model && !dv_probe_agree(probe, answer, get_expected(probe, seed));
    if (differs)
        dv_canvas_fill_box(canvas, dv_box_inset(cell, 1.5), 5,
                           dv_color_fade(dv_palette_ramp(canvas->dark, DV_RAMP_CHANGE, 0.8), 0.35));
    dv_canvas_label(canvas, cell, (DvTextStyle){.align = 0.5, .room = cell.width - 4, .bold = differs}, name);
}

void dv_answers_draw(const DvCanvas *canvas, double width, const DvPreprocessingProbe *probe)
{
    const double em = canvas->em;
    const double cell = (probe->classes ? 1.5 : 1) * SIDE * em;
    const double pitch = cell + GAP * em;
    const int columns =
        MIN(MIN(probe->count, DV_PROBE_SHOWN_SEEDS), (int)((width - (NAMES - GAP) * em) / pitch));
    for (int i = 0; probe->features && i < columns; i++) {
        g_autofree char *name = g_strdup_printf(_("seed %d"), probe->indices[i]);
        dv_canvas_text(canvas, NAMES * em + i * pitch + cell / 2, ROW * em / 2,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .room = pitch}, name);
    }
    for (int i = 0; !probe->features && i < columns; i++)
        dv_picture_draw(canvas,
                        dv_picture_fit(probe->input, (DvBox){NAMES * em + i * pitch, 0, cell, SIDE * em}),
                        probe->input, probe->shown + (gsize)i * dv_shape_size(probe->input));

    double y = (get_top(probe) + GAP) * em;
    for (int k = probe->n_labelled > 0 ? -1 : 0; k < probe->n_models; k++) {
        const DvProbedModel *model = k < 0 ? NULL : &probe->models[k];
        if (model && model->problem)
            continue;
        if (model)
            dv_canvas_marker(canvas, 0.5 * em, y + ROW * em / 2, 0.36 * em, k);
        dv_canvas_text(canvas, 1.4 * em, y + ROW * em / 2,
                       (DvTextStyle){.room = (NAMES - 2) * em, .strength = model ? 0 : 0.65},
                       model ? model->name : _("Label"));
        for (int i = 0; i < columns; i++)
            draw_answer(canvas, (DvBox){NAMES * em + i * pitch, y, cell, ROW * em}, probe, model, i);
        y += ROW * em;
    }
}
