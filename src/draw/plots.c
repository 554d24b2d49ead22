#include "draw/plots.h"

#include "draw/coverage-plots.h"
#include "draw/search-plots.h"
#include "search/strategy/maxplore-target.h"
#include "search/task/tags.h"
#include "search/task/values.h"

static const DvAxis shares = {.high = 1, .percent = true};

/* The sum of the pushed elements against its training range. */
static DvChart *plot_maxplore(const GPtrArray *frames, int position)
{
    const DvMaxploreTarget *shown = dv_maxplore_target_peek(dv_frames_get_ascent(frames, position));
    const char *title = shown->count == 1 ? _("The element's value") : _("The elements' sum");
    DvChart *chart = dv_plot_by_step(title, frames, position, (DvAxis){.high = 1});
    chart->level = shown->range.high;
    chart->floor = shown->range.low;
    chart->level_label = _("highest in training");
    DvSeries *series = dv_chart_add_series(chart, _("Value"), shown->model);
    for (int step = 0; step < (int)frames->len; step++) {
        const DvMaxploreTarget *target = dv_maxplore_target_peek(dv_frames_get_ascent(frames, step));
        if (target && target->layer == shown->layer && target->channel == shown->channel &&
            target->asked == shown->asked)
            dv_series_add(series, step, target->value);
    }
    dv_chart_fit(chart, true);
    return chart;
}

/* In the model that is pushed: of the frame's input, and of all findings so far. */
static DvChart *plot_layer_snac(const DvFrame *frame, const DvCoverage *so_far, DvCoverageRule rule)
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

/* Its ends are round, and at least two gaps apart. */
static DvChart *plot_values(const GPtrArray *frames, int position)
{
    const DvAscent *first = dv_frames_get_ascent(frames, 0);
    const DvTask *task = &first->suite->task;
    const char *unit_name = dv_task_get_shown_unit(task);
    const double scale = dv_task_get_scale(task);
    g_autofree char *title =
        g_strdup_printf(*unit_name ? "%s (%s)" : "%s%s", dv_task_get_name(task), unit_name);
    DvChart *chart = dv_plot_by_step(title, frames, position, (DvAxis){.high = 1});
    chart->level = scale * first->truth;
    chart->level_label = _("true");
    double low = scale * fmin(first->answers[0].value - dv_values_get_gap(first)->gap, first->truth);
    double high = scale * fmax(first->answers[0].value + dv_values_get_gap(first)->gap, first->truth);
    for (int k = 0; k < first->suite->n_models; k++) {
        DvSeries *series = dv_chart_add_series(chart, first->suite->models[k].name, k);
        for (int step = 0; step < (int)frames->len; step++) {
            const double value = scale * dv_frames_get_ascent(frames, step)->answers[k].value;
            dv_series_add(series, step, value);
            low = isfinite(value) ? fmin(low, value) : low;
            high = isfinite(value) ? fmax(high, value) : high;
        }
    }
    if (isfinite(high - low)) {
        const double unit = dv_chart_round_up(fmax(high - low, 1e-6 * fabs(high)) / 4);
        chart->y = (DvAxis){.low = floor(low / unit) * unit, .high = (floor(high / unit) + 1) * unit};
    }
    return chart;
}

/* The tag that is in question at the position, through all steps. */
static DvChart *plot_tag(const GPtrArray *frames, int position)
{
    const DvAscent *shown = dv_frames_get_ascent(frames, position);
    const DvSuite *suite = shown->suite;
    const int tag = dv_tags_get_in_question(shown);
    g_autofree char *title =
        g_strdup_printf(_("Confidence in %s"), suite->classes[dv_tag_get_answer(tag, true)]);
    DvChart *chart = dv_plot_by_step(title, frames, position, shares);
    chart->level = 0.5;
    chart->level_label = _("given above");
    for (int k = 0; k < suite->n_models; k++) {
        DvSeries *series = dv_chart_add_series(chart, suite->models[k].name, k);
        for (int step = 0; step < (int)frames->len; step++)
            dv_series_add(
                series, step,
                dv_logit_get_probability(dv_tags_get_logits(dv_frames_get_ascent(frames, step), k)[tag]));
    }
    return chart;
}

DvChart *dv_plot_confidence(const GPtrArray *frames, int position)
{
    const DvSuite *suite = dv_frames_get_ascent(frames, 0)->suite;
    if (!dv_settings_use_oracle(&((const DvFrame *)frames->pdata[position])->params.settings))
        return plot_maxplore(frames, position);
    if (suite->task.regress)
        return plot_values(frames, position);
    if (suite->task.tags)
        return plot_tag(frames, position);
    g_autofree char *title =
        g_strdup_printf(_("Confidence in %s"), suite->classes[dv_frames_get_ascent(frames, 0)->seed_class]);
    DvChart *chart = dv_plot_by_step(title, frames, position, shares);
    for (int k = 0; k < suite->n_models; k++) {
        DvSeries *series = dv_chart_add_series(chart, suite->models[k].name, k);
        for (int step = 0; step < (int)frames->len; step++)
            dv_series_add(series, step, dv_frames_get_ascent(frames, step)->seed_confidence[k]);
    }
    return chart;
}

DvChart *dv_plot_progress(const GPtrArray *frames, int position, const DvSettings *settings)
{
    static DvChart *(*const plots[])(const GPtrArray *frames, int position) = {
        [DV_STRATEGY_ASCENT] = dv_plot_confidence,  [DV_STRATEGY_NEAREST] = dv_plot_race,
        [DV_STRATEGY_COVER] = dv_plot_confidence,   [DV_STRATEGY_VARIETY] = dv_plot_kinds,
        [DV_STRATEGY_DEEPEST] = dv_plot_confidence,
    };
    return plots[settings->strategy](frames, position);
}

DvChart *dv_plot_coverage(const DvOutcomes *outcomes, const DvFrame *shown, const DvSettings *settings)
{
    const DvSuite *suite = outcomes->coverage->suite;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(settings);
    if (dv_maxplore_target_peek(shown->ascent) && dv_rules_equal(rule, DV_RULE_SNAC_BY_ELEMENT))
        return plot_layer_snac(shown, outcomes->coverage, rule);
    const int found = outcomes->found;
    g_autofree char *title =
        !dv_rule_is_plain(rule)
            ? dv_rule_name(rule)
            : g_strdup_printf(settings->scale == DV_SCALE_LAYER ? _("Neurons covered at t = %g")
                                                                : _("Neurons covered at t = %g, unscaled"),
                              settings->threshold);
    DvChart *chart = dv_chart_new(title, dv_axis_count_up_to(_("Findings"), found, 5), shares);
    chart->cursor = found;
    chart->note = found == 0 ? _("Each finding adds the neurons that it excites") : NULL;
    chart->level = settings->coverage_goal > 0 ? settings->coverage_goal : NAN;
    chart->level_label = _("goal");
    for (int k = 0; k < suite->n_models; k++) {
        DvSeries *series = dv_chart_add_series(chart, suite->models[k].name, k);
        g_autofree double *curve = dv_outcomes_dup_curve(outcomes, rule, k);
        for (int i = 0; i <= found; i++)
            dv_series_add(series, i, curve[i]);
    }
    if (found > 0 && !dv_rule_is_plain(rule))
        dv_chart_fit(chart, true);
    return chart;
}

DvChart *dv_plot_neuron(const GPtrArray *frames, int position, DvNeuronId chosen, const DvSettings *settings)
{
    if (chosen.model < 0)
        return NULL;
    const DvSuite *suite = dv_frames_get_ascent(frames, 0)->suite;
    const int neuron = suite->models[chosen.model].first_neuron + chosen.neuron;
    const DvAxis y = {.low = MIN(settings->threshold, 0), .high = MAX(settings->threshold, 1)};
    DvChart *chart = dv_plot_by_step(settings->scale == DV_SCALE_LAYER ? _("Scaled value by step")
                                                                       : _("Raw value by step"),
                                     frames, position, y);
    chart->level = dv_rule_is_plain(dv_settings_get_coverage_rule(settings)) ? settings->threshold : NAN;
    chart->level_label = "t";

    DvSeries *series = dv_chart_add_series(chart, _("Value"), chosen.model);
    for (int step = 0; step < (int)frames->len; step++) {
        const double value =
            dv_neurons_at(suite, dv_frames_get_ascent(frames, step)->neurons, settings->scale)[neuron];
        dv_series_add(series, step, value);
        if (isfinite(value))
            chart->y =
                (DvAxis){.low = MIN(chart->y.low, floor(value)), .high = MAX(chart->y.high, ceil(value))};
    }
    return chart;
}

/* ---- Breakage ---- */

enum {
    CURVE_POINTS = 200,
    MOST_CLASSES = 10,
};

double dv_plot_find_reach(const GArray *breaks)
{
    /* The farthest few would squeeze all the others into a corner. */
    const int broken = dv_breakage_count(breaks, INFINITY);
    const double far =
        broken > 0 ? MAX(g_array_index(breaks, DvBreak, (broken - 1) * 99L / 100).distance, 1e-3) : 1;
    const double unit = dv_chart_round_up(far / 10);
    return (floor(far / unit) + 1) * unit;
}

DvChart *dv_plot_breakage(const DvDescription *run, const char *title, double reach)
{
    return dv_chart_new(title,
                        (DvAxis){.label = !run->features ? _("Within this L2 distance, with pixels in 0..1")
                                          : run->features->listed
                                              ? _("Within this L2 distance: the root of how many were added")
                                              : _("Within this L2 distance, in standard deviations"),
                                 .high = reach},
                        shares);
}

void dv_plot_add_breakage(DvChart *chart, const char *name, int color, const GArray *breaks, int seed_class,
                          int dissenter)
{
    int seeds = 0;
    for (guint i = 0; i < breaks->len; i++)
        seeds += seed_class == DV_UNSET || g_array_index(breaks, DvBreak, i).seed_class == seed_class;

    DvSeries *series = dv_chart_add_series(chart, name, color);
    guint next = 0;
    int broken = 0;
    for (int point = 0; seeds > 0 && point <= CURVE_POINTS; point++) {
        const double distance = chart->x.high * point / CURVE_POINTS;
        for (; next < breaks->len && g_array_index(breaks, DvBreak, next).distance <= distance; next++) {
            const DvBreak *seen = &g_array_index(breaks, DvBreak, next);
            broken += (seed_class == DV_UNSET || seen->seed_class == seed_class) &&
                      (dissenter == DV_UNSET || seen->dissenter == dissenter);
        }
        dv_series_add(series, distance, (double)broken / seeds);
    }
}

DvChart *dv_plot_breakage_by_model(const DvDescription *run, const GArray *breaks, double reach)
{
    DvChart *chart = dv_plot_breakage(run, _("Seeds broken, by dissenter"), reach);
    for (int k = 0; k < run->n_models; k++)
        dv_plot_add_breakage(chart, run->model_names[k], k, breaks, DV_UNSET, k);
    return chart;
}

/* Any seed can break in any tag, so each curve is a share of all seeds, as those of the dissenters are. */
static DvChart *plot_breakage_by_tag(const DvDescription *run, const GArray *breaks, double reach)
{
    const int n_tags = dv_tags_count(run->n_classes);
    g_autofree float *counts = g_new0(float, n_tags + 1);
    g_autoptr(GArray) blamed = g_array_sized_new(false, false, sizeof(DvBreak), breaks->len);
    for (guint i = 0; i < breaks->len; i++) {
        DvBreak seen = g_array_index(breaks, DvBreak, i);
        seen.dissenter = dv_answer_get_tag(seen.seed_class);
        counts[seen.dissenter] += isfinite(seen.distance) ? 1 : 0;
        g_array_append_val(blamed, seen);
    }
    int tags[MOST_CLASSES];
    const int count = dv_find_largest(counts, n_tags, 1, MOST_CLASSES, tags);
    DvChart *chart = dv_plot_breakage(run, _("Seeds broken, by tag"), reach);
    for (int n = 0; n < count && counts[tags[n]] > 0; n++)
        dv_plot_add_breakage(chart, run->classes[dv_tag_get_answer(tags[n], true)], n, blamed, DV_UNSET,
                             tags[n]);
    return chart;
}

DvChart *dv_plot_breakage_by_class(const DvDescription *run, const GArray *breaks, double reach)
{
    if (run->task.tags)
        return plot_breakage_by_tag(run, breaks, reach);
    g_autofree int *counts = g_new0(int, run->n_classes + 1);
    for (guint i = 0; i < breaks->len; i++)
        counts[g_array_index(breaks, DvBreak, i).seed_class]++;

    const bool all = run->n_classes <= MOST_CLASSES;
    DvChart *chart = dv_plot_breakage(
        run, all ? _("Seeds broken, by class") : _("Seeds broken, commonest classes"), reach);
    chart->note = run->task.regress ? _("These models give values, and no classes") : NULL;
    for (int n = 0; !run->task.regress && n < MIN(run->n_classes, MOST_CLASSES); n++) {
        int class = n;
        for (int c = 0; !all && c < run->n_classes; c++)
            class = counts[c] > counts[class] ? c : class;
        if (counts[class] > 0)
            dv_plot_add_breakage(chart, run->classes[class], n, breaks, class, DV_UNSET);
        counts[class] = 0;
    }
    return chart;
}
