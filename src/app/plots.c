#include "app/plots.h"

#include <math.h>

static const DvAxis shares = {.high = 1, .percent = true};

/* The axis grows in leaps, so that it mostly holds still during play. */
static DvAxis count_up_to(const char *label, int count, int least)
{
    return (DvAxis){.label = label, .high = dv_chart_round_up(MAX(count, least)), .whole = true};
}

DvChart *dv_plot_confidence(const DvState *state)
{
    const DvSuite *suite = state->suite;
    g_autofree char *title =
        g_strdup_printf(_("Confidence in %s"), suite->classes[dv_state_get_shown(state)->ascent->seed_class]);
    DvChart *chart = dv_chart_new(title, count_up_to(_("Step"), dv_state_get_last(state), 10), shares);
    chart->cursor = state->position;
    for (int k = 0; k < suite->n_models; k++) {
        DvSeries *series = dv_chart_add_series(chart, suite->models[k].name, k);
        for (int step = 0; step <= dv_state_get_last(state); step++)
            dv_series_add(series, step, dv_state_get_frame(state, step)->ascent->seed_confidence[k]);
    }
    return chart;
}

DvChart *dv_plot_coverage(const DvState *state)
{
    const DvSuite *suite = state->suite;
    const DvSettings *settings = &state->orders.settings;
    const int found = state->outcomes->found;
    g_autofree char *title =
        g_strdup_printf(settings->scale == DV_SCALE_LAYER ? _("Neurons covered at t = %g")
                                                          : _("Neurons covered at t = %g, unscaled"),
                        settings->threshold);
    DvChart *chart = dv_chart_new(title, count_up_to(_("Findings"), found, 5), shares);
    chart->cursor = found;
    chart->note = found == 0 ? _("Each finding adds the neurons that it excites") : NULL;
    chart->level = settings->coverage_goal > 0 ? settings->coverage_goal : NAN;
    chart->level_label = _("goal");
    for (int k = 0; k < suite->n_models; k++) {
        DvSeries *series = dv_chart_add_series(chart, suite->models[k].name, k);
        g_autofree int *curve = dv_outcomes_dup_curve(state->outcomes, dv_settings_get_rule(settings), k);
        for (int i = 0; i <= found; i++)
            dv_series_add(series, i, (double)curve[i] / MAX(suite->models[k].layers->n_neurons, 1));
    }
    return chart;
}

DvChart *dv_plot_neuron(const DvState *state)
{
    if (state->chosen.model < 0)
        return NULL;
    const DvSettings *settings = &state->orders.settings;
    const int neuron = state->suite->models[state->chosen.model].first_neuron + state->chosen.neuron;
    DvChart *chart =
        dv_chart_new(_("Value by step"), count_up_to(_("Step"), dv_state_get_last(state), 10),
                     (DvAxis){.low = MIN(settings->threshold, 0), .high = MAX(settings->threshold, 1)});
    chart->cursor = state->position;
    chart->level = settings->threshold;
    chart->level_label = "t";

    DvSeries *series = dv_chart_add_series(chart, _("Value"), state->chosen.model);
    for (int step = 0; step <= dv_state_get_last(state); step++) {
        const double value = dv_neurons_at(state->suite, dv_state_get_frame(state, step)->ascent->neurons,
                                           settings->scale)[neuron];
        dv_series_add(series, step, value);
        if (isfinite(value))
            chart->y =
                (DvAxis){.low = MIN(chart->y.low, floor(value)), .high = MAX(chart->y.high, ceil(value))};
    }
    return chart;
}
