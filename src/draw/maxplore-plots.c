#include "draw/maxplore-plots.h"

#include <math.h>

#include "draw/coverage-plots.h"
#include "search/strategy/maxplore-target.h"

static const DvMaxploreTarget *get_target(const GPtrArray *frames, int step)
{
    return dv_maxplore_target_peek(((const DvFrame *)frames->pdata[step])->ascent);
}

DvChart *dv_plot_maxplore(const GPtrArray *frames, int position)
{
    const DvMaxploreTarget *shown = get_target(frames, position);
    DvChart *chart =
        dv_chart_new(shown->count == 1 ? _("The element's value") : _("The elements' sum"),
                     (DvAxis){_("Step"), .high = dv_chart_round_up(MAX(frames->len - 1, 10)), .whole = true},
                     (DvAxis){.high = 1});
    chart->cursor = position;
    chart->level = shown->range.high;
    chart->floor = shown->range.low;
    chart->level_label = _("highest in training");
    DvSeries *series = dv_chart_add_series(chart, _("Value"), shown->model);
    for (int step = 0; step < (int)frames->len; step++) {
        const DvMaxploreTarget *target = get_target(frames, step);
        if (target && target->layer == shown->layer && target->channel == shown->channel &&
            target->asked == shown->asked)
            dv_series_add(series, step, target->value);
    }
    dv_chart_fit(chart, true);
    return chart;
}

DvChart *dv_plot_layer_snac(const DvFrame *frame, const DvCoverage *so_far, DvCoverageRule rule)
{
    const int k = dv_maxplore_target_peek(frame->ascent)->model;
    const DvLayers *layers = frame->suite->models[k].layers;
    const DvTally *tallies[] = {dv_tally_under(frame->ascent->hits, rule),
                                dv_tally_under(so_far->tally, rule)};
    DvChart *chart = dv_plot_over_layers(_("Layer-SNACov"), &frame->suite->models[k], layers->n_layers);
    for (int all = 0; all < 2; all++) {
        DvSeries *series = dv_chart_add_series(chart, all ? _("All findings") : _("This input"),
                                               all ? (k + 3) % DV_N_MODEL_COLORS : k);
        for (int i = 0; tallies[all] && i < layers->n_layers; i++)
            dv_series_add(series, i,
                          (double)dv_tally_count_in_layer(tallies[all], k, &layers->layers[i]) /
                              (double)dv_rule_count_in_layer(rule, &layers->layers[i]));
    }
    dv_chart_fit(chart, true);
    return chart;
}
