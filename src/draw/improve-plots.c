#include "draw/improve-plots.h"

#include "draw/picture.h"

/* In ems. */
#define TILE_WIDTH 7.0
#define TILE_HEIGHT 9.6
#define TILE_GAP 0.7

DvChart *dv_plot_retraining(const DvStandings *standings, DvExam exam)
{
    static const char *const titles[2][DV_N_EXAMS] = {{N_("Test accuracy"), N_("On held-out findings")},
                                                      {N_("Test error"), N_("Error on held-out findings")}};
    static const int colors[DV_N_ARMS] = {2, DV_RIVAL_COLOR(0), DV_RIVAL_COLOR(2), DV_RIVAL_COLOR(1)};
    DvChart *chart = dv_chart_new(_(titles[standings->regress][exam]),
                                  (DvAxis){_("Epoch"), .high = standings->epochs, .whole = true},
                                  (DvAxis){.high = 1, .percent = !standings->regress});
    chart->banded = true;
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++) {
        DvSeries *series = dv_chart_add_series(chart, _(dv_arm_labels[arm]), colors[arm]);
        for (int epoch = 0; epoch <= standings->epochs; epoch++) {
            const DvSpan span = dv_standings_get(standings, exam, arm, epoch);
            dv_series_add_point(series, (DvPoint){epoch, span.mean, span.least, .high = span.most});
        }
    }
    dv_chart_fit(chart, false);
    return chart;
}

char *dv_standings_format(const DvStandings *standings, double score)
{
    return isnan(score)         ? g_strdup("–")
           : standings->regress ? g_strdup_printf("%.4g", score)
                                : g_strdup_printf("%.2f%%", 100 * score);
}

char *dv_fresh_search_format(DvFreshSearch search)
{
    if (search.found == 0)
        return search.seeds == 0 ? g_strdup("–") : g_strdup_printf(_("0 of %d"), search.seeds);
    return g_strdup_printf(_("%d of %d, at L2 %.2f"), search.found, search.seeds, search.distance);
}

char *dv_standings_describe(const DvStandings *standings)
{
    return g_strdup_printf(_("Layers trained: %d of %d. In each epoch: %d training inputs and %d added. "
                             "Tested on %d inputs that no "
                             "training saw, and on %d findings from other seeds."),
                           standings->layers, standings->all_layers, standings->trained_on, standings->added,
                           standings->examined[DV_EXAM_TEST], standings->examined[DV_EXAM_HELD_OUT]);
}

GArray *dv_suspects_load(const DvPollution *pollution, int most, GError **error)
{
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(DvInput));
    g_array_set_clear_func(inputs, (GDestroyNotify)dv_input_clear);
    for (int i = 0; i < MIN(most, (int)pollution->suspects->len); i++) {
        const DvInput input = dv_input_make(pollution->suite->input, pollution->suite->features);
        g_array_append_val(inputs, input);
        if (!dv_seeds_read_input(pollution->data, g_array_index(pollution->suspects, DvSuspect, i).index,
                                 &g_array_index(inputs, DvInput, i), error))
            return NULL;
    }
    return g_steal_pointer(&inputs);
}

void dv_thumbnail_draw(const DvCanvas *canvas, DvBox box, DvInput input, int number)
{
    if (!input.features) {
        dv_picture_draw(canvas, dv_picture_fit(input.shape, box), input.shape, input.pixels);
        return;
    }
    g_autofree char *text = g_strdup_printf("#%d", number);
    dv_canvas_fill_box(canvas, box, 4, dv_palette_ink(canvas->dark, 0.08));
    dv_canvas_label(canvas, box, (DvTextStyle){.align = 0.5, .room = box.width}, text);
}

static int count_columns(double width, double em)
{
    return MAX((int)((width / em + TILE_GAP) / (TILE_WIDTH + TILE_GAP)), 1);
}

static double get_pitch(double width, double em)
{
    return (width + TILE_GAP * em) / count_columns(width, em);
}

double dv_suspects_get_height(double width, double em, int count)
{
    return ceil((double)count / count_columns(width, em)) * (TILE_HEIGHT + TILE_GAP) * em;
}

int dv_suspects_locate(double width, double em, double x, double y)
{
    return (int)(y / ((TILE_HEIGHT + TILE_GAP) * em)) * count_columns(width, em) +
           MIN((int)(x / get_pitch(width, em)), count_columns(width, em) - 1);
}

static void draw_suspect(const DvCanvas *canvas, DvBox tile, const DvPollution *pollution, int place,
                         DvInput input)
{
    const DvSuspect *suspect = &g_array_index(pollution->suspects, DvSuspect, place);
    char *const *classes = pollution->suite->classes;
    const double em = canvas->em;
    const double y = tile.y + tile.width;
    dv_thumbnail_draw(canvas, (DvBox){tile.x, tile.y, tile.width, tile.width}, input, suspect->index);
    g_autofree char *says =
        g_strdup_printf(suspect->trusted_says == suspect->label ? _("labelled %s") : _("%s, or %s?"),
                        classes[suspect->label], classes[suspect->trusted_says]);
    g_autofree char *number = g_strdup_printf("#%d", suspect->index);
    g_autofree char *score = g_strdup_printf("%.3g", suspect->scores[pollution->score]);
    const bool is_clean = pollution->polluted >= 0 && !suspect->polluted;
    const double used = is_clean ? dv_canvas_text(canvas, tile.x + tile.width, y + 0.9 * em,
                                                  (DvTextStyle){.align = 1, .size = 0.92}, _("clean"))
                                 : 0;
    dv_canvas_text(canvas, tile.x, y + 0.9 * em,
                   (DvTextStyle){.bold = place < pollution->flagged, .room = tile.width - used}, says);
    dv_canvas_text(canvas, tile.x, y + 2.1 * em, (DvTextStyle){.strength = 0.65, .size = 0.92}, number);
    dv_canvas_text(canvas, tile.x + tile.width, y + 2.1 * em,
                   (DvTextStyle){.align = 1, .strength = 0.65, .size = 0.92}, score);
}

void dv_suspects_draw(const DvCanvas *canvas, DvBox box, const DvPollution *pollution, const GArray *inputs)
{
    const double em = canvas->em;
    const int columns = count_columns(box.width, em);
    DvBox clip = {0};
    cairo_clip_extents(canvas->cr, &clip.x, &clip.y, &clip.width, &clip.height);
    for (int i = 0; i < (int)inputs->len; i++) {
        const div_t place = div(i, columns);
        const DvBox tile = {round(box.x + place.rem * get_pitch(box.width, em)),
                            round(box.y + place.quot * (TILE_HEIGHT + TILE_GAP) * em), round(TILE_WIDTH * em),
                            TILE_HEIGHT * em};
        if (tile.y + tile.height >= clip.y && tile.y <= clip.height)
            draw_suspect(canvas, tile, pollution, i, g_array_index(inputs, DvInput, i));
    }
}
