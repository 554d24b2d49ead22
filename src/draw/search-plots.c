#include "draw/search-plots.h"

#include "search/strategy/plan.h"
#include "search/strategy/race.h"

/* Lanes that are this many times as far out as the nearest go off the top of the chart. */
#define FARTHEST_LANE 2.5

static const DvFrame *get_frame(const GPtrArray *frames, int step)
{
    return frames->pdata[step];
}

DvChart *dv_plot_by_step(const char *title, const GPtrArray *frames, int position, DvAxis y)
{
    DvChart *chart = dv_chart_new(title, dv_axis_count_up_to(_("Step"), (int)frames->len - 1, 10), y);
    chart->cursor = position;
    return chart;
}

static void add_series_for_models(DvChart *chart, const DvSuite *suite)
{
    for (int k = 0; k < suite->n_models; k++)
        dv_chart_add_series(chart, suite->models[k].name, k);
}

/* Returns the largest. */
static int add_counts(DvChart *chart, int step, const int *counts)
{
    int most = 0;
    for (guint k = 0; k < chart->series->len; k++) {
        dv_series_add(chart->series->pdata[k], step, counts[k]);
        most = MAX(most, counts[k]);
    }
    return most;
}

static void cover(DvCoverage *coverage, const DvAscent *ascent, DvCoverageRule rule)
{
    dv_coverage_add(coverage, ascent->neurons, dv_tally_under(ascent->hits, rule), ascent->seed_index);
}

/* Returns the models' sum at `position`. Every step goes into `chart`, unless that is NULL. */
static int follow_gains(const GPtrArray *frames, int position, DvCoverageRule rule, DvChart *chart)
{
    const DvSuite *suite = get_frame(frames, 0)->suite;
    const bool adds_up = dv_strategy_get(&dv_frames_get_last(frames)->params.settings).is_news != NULL;
    g_autoptr(DvCoverage) known = dv_coverage_copy(get_frame(frames, 0)->coverage);
    cover(known, dv_frames_get_ascent(frames, 0), rule);

    int counts[DV_MAX_MODELS] = {0};
    int most = 0;
    int shown = 0;
    for (int step = chart || adds_up ? 0 : position; step < (chart ? (int)frames->len : position + 1);
         step++) {
        const DvAscent *ascent = dv_frames_get_ascent(frames, step);
        for (int k = 0; k < suite->n_models && (!adds_up || ascent->is_kept); k++)
            counts[k] = (adds_up ? counts[k] : 0) +
                        dv_coverage_count_new_in(known, rule, ascent->neurons, ascent->hits, k);
        if (adds_up && ascent->is_kept)
            cover(known, ascent, rule);
        if (chart) {
            const int largest = add_counts(chart, step, counts);
            most = MAX(most, largest);
            chart->y = dv_axis_count_up_to(NULL, most, 20);
        }
        for (int k = 0; step == position && k < suite->n_models; k++)
            shown += counts[k];
    }
    return shown;
}

int dv_count_gains(const GPtrArray *frames, int position, const DvSettings *settings)
{
    return follow_gains(frames, position, dv_settings_get_coverage_rule(settings), NULL);
}

DvChart *dv_plot_gains(const GPtrArray *frames, int position, const DvSettings *settings)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(settings);
    DvChart *chart = dv_plot_by_step("", frames, position, (DvAxis){.high = 1});
    add_series_for_models(chart, get_frame(frames, 0)->suite);
    const int shown = follow_gains(frames, position, rule, chart);
    g_free(chart->title);
    chart->title = g_strdup_printf(
        dv_rule_count_cells(rule) == 1 ? _("Neurons gained: %d") : _("Cells gained: %d"), shown);
    chart->note = frames->len == 1 ? _("Those that the seed does not excite") : NULL;
    return chart;
}

DvChart *dv_plot_kinds(const GPtrArray *frames, int position)
{
    const DvSuite *suite = get_frame(frames, 0)->suite;
    DvChart *chart = dv_plot_by_step(_("Kinds of mistake"), frames, position, (DvAxis){.high = 1});
    add_series_for_models(chart, suite);
    int counts[DV_MAX_MODELS] = {0};
    int most = 0;
    for (int step = 0; step < (int)frames->len; step++) {
        const DvAscent *ascent = dv_frames_get_ascent(frames, step);
        counts[ascent->dissenter] += ascent->is_kept;
        most = add_counts(chart, step, counts);
    }
    chart->y = dv_axis_count_up_to(NULL, most, MIN(suite->n_classes, 10));
    return chart;
}

/* ---- The race ---- */

/* Each frame tells of a lane's last few steps, so most of them come more than once. */
static void add_lane(DvSeries *series, const GPtrArray *frames, int lane, double scale)
{
    int last = 0;
    for (int step = 0; step < (int)frames->len; step++) {
        const DvAscent *ascent = dv_frames_get_ascent(frames, step);
        const DvLaneView *view = dv_race_peek_lane(ascent, lane);
        for (gsize i = 0; view && i < G_N_ELEMENTS(view->seen); i++) {
            if (view->seen[i].step <= last)
                continue;
            last = view->seen[i].step;
            dv_series_add(series, last, scale * view->seen[i].size);
        }
    }
}

static double find_least(const DvChart *chart)
{
    double least = INFINITY;
    for (guint s = 0; s < chart->series->len; s++) {
        const GArray *points = ((const DvSeries *)chart->series->pdata[s])->points;
        const double last = points->len > 0 ? g_array_index(points, DvPoint, points->len - 1).y : 0;
        least = last > 0 ? MIN(least, last) : least;
    }
    return least;
}

DvChart *dv_plot_race(const GPtrArray *frames, int position)
{
    const DvFrame *shown = get_frame(frames, position);
    const DvFrame *last = get_frame(frames, (int)frames->len - 1);
    const DvDistanceNorm norm = last->params.settings.norm;
    const double scale = dv_norm_get_scale(norm, shown->suite);
    DvChart *chart = dv_plot_by_step(norm == DV_NORM_L2   ? _("L2 distance")
                                     : norm == DV_NORM_L0 ? _("Values changed")
                                                          : _("Largest edit"),
                                     frames, position, (DvAxis){.high = 1});
    chart->level = shown->ascent->smallest > 0 ? scale * shown->ascent->smallest : NAN;
    chart->level_label = _("smallest finding");
    chart->note = frames->len == 1 ? _("Lanes race to the nearest boundary") : NULL;
    for (int lane = 0; dv_race_peek_lane(last->ascent, lane); lane++) {
        const DvAim aim = dv_race_peek_lane(last->ascent, lane)->aim;
        g_autofree char *name = dv_aim_describe(shown->suite, aim);
        DvSeries *series = dv_chart_add_series(chart, name, aim.model);
        series->is_faint = dv_race_get_leader(shown->ascent) != lane;
        add_lane(series, frames, lane, scale);
    }

    const bool has_lanes = chart->series->len > 0;
    DvSeries *own = has_lanes ? NULL : dv_chart_add_series(chart, _("Now"), MAX(shown->ascent->target, 0));
    for (int step = 1; own && step < (int)frames->len; step++)
        dv_series_add(own, step, scale * dv_distances_get(get_frame(frames, step)->distances, norm));
    dv_chart_fit(chart, !has_lanes);
    const double least = fmin(find_least(chart), chart->level);
    const double top = fmax(FARTHEST_LANE * least, 1.1 * chart->level);
    if (has_lanes && top > chart->y.low)
        chart->y.high = fmin(chart->y.high, top);
    chart->x.high = 5 * ceil(MAX(frames->len - 1, 10) / 5.0);
    chart->y.whole = norm == DV_NORM_L0;
    return chart;
}
