#include "draw/maxplore-plots.h"

#include <math.h>

#include "draw/coverage-plots.h"

static const DvMaxploreTarget *get_focus(const GPtrArray *frames, int step)
{
    return &((const DvFrame *)frames->pdata[step])->ascent->focus;
}

DvChart *dv_plot_maxplore(const GPtrArray *frames, int position)
{
    const DvMaxploreTarget *shown = get_focus(frames, position);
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
        const DvMaxploreTarget *focus = get_focus(frames, step);
        if (focus->layer == shown->layer && focus->channel == shown->channel && focus->asked == shown->asked)
            dv_series_add(series, step, focus->value);
    }
    dv_chart_fit(chart, true);
    return chart;
}

DvChart *dv_plot_layer_snac(const DvFrame *frame, const DvCoverage *so_far, DvCoverageRule rule)
{
    const int k = frame->ascent->focus.model;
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

static char *name_focus(const DvFrame *frame)
{
    const DvMaxploreTarget *focus = &frame->ascent->focus;
    g_autofree char *map =
        dv_narrate_neuron(frame->suite, focus->model, focus->layer->first_neuron + focus->channel);
    if (dv_shape_positions(focus->layer->shape) == 1)
        return g_steal_pointer(&map);
    const div_t place = div(focus->positions[0], focus->layer->shape.width);
    return focus->asked >= 0 ? g_strdup_printf(_("%s, at column %d, row %d"), map, place.rem, place.quot)
                             : g_strdup_printf(_("%s, its largest %d"), map, focus->count);
}

/* -1 unless the frame has counted that. */
static gint64 count_later(const DvFrame *frame)
{
    const DvMaxploreTarget *focus = &frame->ascent->focus;
    const DvTally *hits = dv_tally_under(frame->ascent->hits, DV_RULE_SNAC_BY_ELEMENT);
    const DvLayers *layers = frame->suite->models[focus->model].layers;
    gint64 count = 0;
    for (const DvLayer *layer = focus->layer + 1; hits && layer < layers->layers + layers->n_layers; layer++)
        count += dv_tally_count_in_layer(hits, focus->model, layer);
    return hits ? count : -1;
}

DvNarration dv_narrate_boundary(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    const DvMaxploreTarget *focus = &ascent->focus;
    g_autofree char *name = name_focus(frame);
    g_autofree char *standing =
        focus->count > 1
            ? g_strdup_printf(ngettext("%d of the %d elements is above its training range",
                                       "%d of the %d elements are above their training range", focus->past),
                              focus->past, focus->count)
            : g_strdup_printf(focus->past > 0
                                  ? _("The element is at %.3g, above its training range of %.3g to %.3g")
                                  : _("The element is at %.3g; its training range is %.3g to %.3g"),
                              focus->value, focus->range.low, focus->range.high);
    if (ascent->step == 0)
        return (DvNarration){
            g_steal_pointer(&standing),
            g_strdup_printf(_("Press Play to push %s. A click on a feature map chooses another."), name)};

    GString *detail = g_string_new(NULL);
    g_string_printf(detail,
                    ascent->state == DV_ASCENT_FOUND ? _("A boundary case of %s.")
                    : dv_ascent_has_ended(ascent)
                        ? _("No boundary case of %s: allow more or larger steps, or another constraint.")
                        : _("Pushing %s."),
                    name);
    const int later = (int)MIN(count_later(frame), G_MAXINT);
    if (later > 0)
        g_string_append_printf(detail,
                               ngettext(" In later layers, %d element is above its own.",
                                        " In later layers, %d elements are above theirs.", later),
                               later);
    return (DvNarration){g_strdup_printf(_("Step %d: %s"), ascent->step, standing),
                         g_string_free(detail, FALSE)};
}
