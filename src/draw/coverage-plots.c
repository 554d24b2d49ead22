#include "draw/coverage-plots.h"

enum {
    THRESHOLDS = 50,
};

static void draw_column(const DvCanvas *canvas, DvBox box, const DvCoverage *coverage, DvCoverageRule rule,
                        int k, double row)
{
    const DvModel *model = &coverage->suite->models[k];
    const double em = canvas->em;
    const DvTextStyle quiet = {.strength = 0.65, .size = 0.92, .room = MIN(5 * em, box.width / 3)};
    g_autofree char *share = g_strdup_printf("%.3g%%", 100 * dv_coverage_get_share(coverage, rule, k));
    const double used = dv_canvas_text(canvas, box.x + box.width, box.y + em / 2,
                                       (DvTextStyle){.align = 1, .bold = true}, share);
    dv_canvas_marker(canvas, box.x + 0.4 * em, box.y + em / 2, 0.34 * em, k);
    dv_canvas_text(canvas, box.x + 1.2 * em, box.y + em / 2,
                   (DvTextStyle){.room = MAX(box.width - used - 1.6 * em, 1)}, model->name);

    const double left = box.x + quiet.room + 0.3 * em;
    const double width = box.x + box.width - left - (row >= em ? 3.1 * em : 0);
    const double thickness = row >= 4 ? MIN(row - 1, 0.7 * em) : row;
    double free_from = -INFINITY;
    for (int i = 0; i < model->layers->n_layers; i++) {
        const DvLayer *layer = &model->layers->layers[i];
        const double covered = (double)dv_coverage_count_in_layer(coverage, rule, k, layer) /
                               (double)dv_rule_count_in_layer(rule, layer);
        const double y = box.y + 1.6 * em + row * (i + 0.5);
        for (int filled = 0; filled < 2; filled++) {
            cairo_rectangle(canvas->cr, left, row >= 4 ? round(y - thickness / 2) : y - thickness / 2,
                            MAX(width, 1) * (filled ? covered : 1), row >= 4 ? round(thickness) : thickness);
            dv_canvas_fill(canvas,
                           filled ? dv_palette_model(canvas->dark, k) : dv_palette_ink(canvas->dark, 0.08));
        }
        g_autofree char *text = g_strdup_printf(
            "%.*f%%", (covered > 0 && covered < 0.1) || (covered > 0.99 && covered < 1), 100 * covered);
        if (row >= em)
            dv_canvas_text(canvas, box.x + box.width, y,
                           (DvTextStyle){.align = 1, .strength = 0.65, .size = 0.92}, text);
        if (y >= free_from) {
            dv_canvas_text(canvas, box.x, y, quiet, layer->name);
            free_from = y + 0.95 * em;
        }
    }
}

void dv_layer_bars_draw(const DvCanvas *canvas, DvBox box, const DvCoverage *coverage, DvCoverageRule rule)
{
    const DvSuite *suite = coverage->suite;
    const double em = canvas->em;
    g_autofree char *name = dv_rule_name(rule);
    g_autofree char *title = g_strdup_printf(_("By layer: %s"), name);
    dv_canvas_title(canvas, box, 0.75 * em, title);
    int deepest = 1;
    for (int k = 0; k < suite->n_models; k++)
        deepest = MAX(deepest, suite->models[k].layers->n_layers);
    const double pitch = (box.width + 1.2 * em) / suite->n_models;
    for (int k = 0; k < suite->n_models; k++)
        draw_column(canvas,
                    (DvBox){box.x + k * pitch, box.y + 2.2 * em, pitch - 1.2 * em, box.height - 2.2 * em},
                    coverage, rule, k, CLAMP((box.height - 4 * em) / deepest, 0.1, 1.9 * em));
}

/* Raw values have no upper end, so the axis goes to where nine in ten neurons have fallen below. */
static double find_reach(const DvCoverage *coverage, DvCoverageRule rule)
{
    DvCoverageRule probe = {1, .scale = rule.scale};
    while (probe.threshold < 1e6 && dv_coverage_get_share(coverage, probe, DV_ALL_MODELS) > 0.1)
        probe.threshold = dv_chart_round_up(probe.threshold * 1.5);
    return MAX(probe.threshold, rule.threshold);
}

DvChart *dv_plot_by_threshold(const DvRivals *rivals, DvCoverageRule rule)
{
    const int count = dv_rivals_count_common(rivals);
    const double reach = find_reach(rivals->samples[DV_RIVAL_RANDOM].coverage, rule);
    g_autofree char *title = g_strdup_printf(ngettext("NC of %d input", "NC of %d inputs", count), count);
    DvChart *chart = dv_chart_new(title, (DvAxis){.label = _("Threshold"), .high = reach},
                                  (DvAxis){.high = 1, .percent = true});
    chart->cursor = dv_rule_is_plain(rule) ? MAX(rule.threshold, 0) : NAN;
    chart->unfaded = true;
    for (DvRival rival = 0; rival < DV_N_RIVALS; rival++) {
        g_autoptr(DvCoverage) coverage = dv_rivals_cover(rivals, rival, count);
        const int own = (int)rivals->samples[rival].neurons->len;
        g_autofree char *name =
            g_strdup_printf(own < count ? "%s (%d)" : "%s", _(dv_rival_labels[rival]), own);
        DvSeries *series = dv_chart_add_series(chart, name, DV_RIVAL_COLOR(rival));
        for (int i = 0; own > 0 && i <= THRESHOLDS; i++) {
            const double even = reach * i / THRESHOLDS;
            const double t = i == round(chart->cursor / reach * THRESHOLDS) ? chart->cursor : even;
            dv_series_add(
                series, t,
                dv_coverage_get_share(coverage, (DvCoverageRule){t, .scale = rule.scale}, DV_ALL_MODELS));
        }
    }
    return chart;
}

DvChart *dv_plot_by_inputs(const DvRivals *rivals, DvCoverageRule rule)
{
    g_autofree char *title = dv_rule_name(rule);
    const DvAxis x = {_("Inputs"), .high = MAX(rivals->samples[DV_RIVAL_RANDOM].neurons->len, 1),
                      .whole = true};
    DvChart *chart = dv_chart_new(title, x, (DvAxis){.high = 1, .percent = true});
    for (DvRival rival = 0; rival < DV_N_RIVALS; rival++) {
        g_autofree double *curve = dv_rivals_dup_curve(rivals, rival, rule);
        DvSeries *series = dv_chart_add_series(chart, _(dv_rival_labels[rival]), DV_RIVAL_COLOR(rival));
        for (guint i = 0; i <= rivals->samples[rival].neurons->len; i++)
            dv_series_add(series, i, i > 0 ? curve[i - 1] : 0);
    }
    dv_chart_fit(chart, true);
    return chart;
}

DvChart *dv_plot_over_layers(const char *title, const DvModel *model, int count)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int i = 0; i < count; i++)
        g_strv_builder_add(names, model->layers->layers[i].name);
    DvChart *chart = dv_chart_new_over(title, model->name, g_strv_builder_end(names));
    chart->y.percent = true;
    return chart;
}
