#include "draw/compare-plots.h"

#include "compare/evidence.h"

#define MOST_CLASSES 10
#define MOST_POINTS 400

DvChart *dv_plot_depths(const DvComparison *comparison)
{
    const double *depths = (const double *)comparison->depths->data;
    const int count = (int)comparison->depths->len;
    const double reach =
        dv_chart_round_up(MAX(1.2 * comparison->limits.depth, count > 0 ? depths[count - 1] : 0));
    DvChart *chart =
        dv_chart_new(_("Seeds with a split at least so deep"), (DvAxis){_("Depth, in logits"), .high = reach},
                     (DvAxis){.high = 1, .percent = true});
    DvSeries *curve = dv_chart_add_series(chart, _("Seeds"), DV_CANDIDATE);
    for (int point = 0, below = 0; count > 0 && point <= MOST_POINTS; point++) {
        const double depth = reach * point / MOST_POINTS;
        while (below < count && (depths[below] < depth || depths[below] == 0))
            below++;
        dv_series_add(curve, depth, 1 - (double)below / count);
    }
    chart->cursor = comparison->limits.depth;
    chart->unfaded = true;
    chart->level = comparison->limits.deep_share;
    chart->level_label = _("limit");
    chart->note = comparison->found == 0 ? _("No split was found") : NULL;
    return chart;
}

DvChart *dv_plot_layer_differences(const DvComparison *comparison)
{
    const DvLayerPair *pairs = (const DvLayerPair *)comparison->layers->data;
    int count = (int)comparison->layers->len;
    if (count == 0)
        return NULL;
    count -= count > 1 && pairs[count - 1].layers[0]->op == DV_OP_SOFTMAX; /* It would dwarf the rest */
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int i = 0; i < count; i++)
        g_strv_builder_add(names, pairs[i].layers[0]->name);
    DvChart *chart = dv_chart_new_over(_("How far each layer differs"), _("Layer, from input to output"),
                                       g_strv_builder_end(names));
    for (DvSampleKind sample = 0; sample < DV_N_SAMPLES; sample++) {
        DvSeries *series = dv_chart_add_series(
            chart, sample == DV_ON_SEEDS ? _("On the seeds") : _("On the findings"), 2 + (int)sample);
        for (int i = 0; i < count; i++)
            dv_series_add(series, i, dv_layer_pair_get_difference(&pairs[i], sample));
    }
    chart->lined = true;
    chart->y.percent = true;
    chart->level = DV_DEPARTURE;
    chart->level_label = _("departs");
    dv_chart_fit(chart, true);
    chart->cursor = comparison->first_departure == DV_UNSET ? NAN : (double)comparison->first_departure;
    chart->unfaded = true;
    return chart;
}

DvChart *dv_plot_class_accuracy(const DvComparison *comparison)
{
    g_autoptr(GArray) classes = dv_evidence_list_classes(comparison, MOST_CLASSES);
    if (classes->len == 0)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < classes->len; i++)
        g_strv_builder_add(names, comparison->suite->classes[g_array_index(classes, int, i)]);
    DvChart *chart = /* xgettext:no-c-format */
        dv_chart_new_over(_("Accuracy by class, with 95% intervals"),
                          _("The candidate's largest loss comes first"), g_strv_builder_end(names));
    for (int k = 0; k < 2; k++) {
        DvSeries *series = dv_chart_add_series(chart, k == DV_REFERENCE ? _("Reference") : _("Candidate"), k);
        for (guint i = 0; i < classes->len; i++) {
            const DvScorecard *card = &comparison->by_class[g_array_index(classes, int, i)];
            const DvEstimate share = dv_estimate_share(card->right[k], card->labelled);
            dv_series_add_point(series, (DvPoint){i, share.value, share.low, share.high, NAN, NAN});
        }
    }
    chart->y = (DvAxis){.high = 1, .percent = true};
    return chart;
}
