#include "draw/predictions-private.h"

#include <math.h>

static void draw_rank(const DvCanvas *canvas, DvBox row, const char *name, DvRank rank, int model, bool first)
{
    g_autofree char *share = g_strdup_printf("%.2f", rank.probability);
    const double y = row.y + row.height / 2 - 2;
    const DvTextStyle style = {.align = 1, .bold = first, .size = first ? 1.15 : 1};
    const double used = dv_canvas_text(canvas, row.x + row.width, y, style, share);
    dv_canvas_text(canvas, row.x, y,
                   (DvTextStyle){.bold = first, .size = style.size, .room = row.width - used - 6}, name);
    for (int pass = 0; pass < 2; pass++) {
        const double length = pass == 0 ? 1 : isfinite(rank.probability) ? rank.probability : 0;
        dv_canvas_fill_box(canvas, (DvBox){row.x, round(y + 0.8 * canvas->em), row.width * length, 4}, 2,
                           pass ? dv_palette_model(canvas->dark, model) : dv_palette_ink(canvas->dark, 0.08));
    }
}

void dv_predictions_draw_ranks(const DvCanvas *canvas, DvBox box, const DvFrame *frame, int pushed)
{
    const DvSuite *suite = frame->suite;
    const double em = canvas->em;
    const double width = floor(box.width / suite->n_models);
    const double height = floor((box.height - em) / (DV_N_RANKS + 1));
    for (int k = 0; k < suite->n_models; k++) {
        const DvBox column = {box.x + k * width, box.y, width, box.height};
        const char *status = dv_predictions_mark(canvas, column, frame->ascent, k, k == pushed);
        const bool differs = dv_predictions_differs(frame->ascent, k);
        DvBox row = {column.x + 0.8 * em, box.y + 0.3 * em, width - 1.6 * em, height};
        const double y = row.y + height / 2;
        const double used =
            status
                ? dv_canvas_text(canvas, row.x + row.width, y,
                                 (DvTextStyle){.align = 1, .bold = differs, .strength = differs ? 1 : 0.65},
                                 status)
                : 0;
        dv_canvas_marker(canvas, row.x + 0.4 * em, y, 0.4 * em, k);
        dv_canvas_text(canvas, row.x + 1.3 * em, y,
                       (DvTextStyle){.size = 1.25, .bold = true, .room = row.width - used - 1.6 * em},
                       suite->models[k].name);
        for (int i = 0; i < DV_N_RANKS; i++) {
            row.y += height;
            draw_rank(canvas, row, suite->classes[frame->ranks[k][i].class], frame->ranks[k][i], k, i == 0);
        }
    }
}
