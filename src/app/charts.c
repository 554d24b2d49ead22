#include "app/charts.h"

#include "app/model/improve-model.h"
#include "app/model/survey-model.h"
#include "app/model/timeline-model.h"
#include "draw/coverage-plots.h"
#include "draw/improve-plots.h"
#include "draw/plots.h"
#include "draw/search-plots.h"

/* A ghost that measures something else is left out, and the key says so. */
static void leave_ghost_out(DvChart *chart)
{
    dv_chart_set_ghost(chart, dv_chart_new("", chart->x, chart->y), _("Pinned: not alike"));
}

/* Any ascent has a distance for each step, but the other charts follow from its own strategy. */
static void add_pinned_progress(DvChart *chart, const GPtrArray *pinned, const DvSettings *settings)
{
    const DvSettings *own = &dv_frames_get_last(pinned)->params.settings;
    DvChart *ghost = dv_plot_progress(pinned, (int)pinned->len - 1,
                                      settings->strategy == DV_STRATEGY_NEAREST ? settings : own);
    if (g_str_equal(ghost->title, chart->title)) {
        dv_chart_set_ghost(chart, ghost, _("Pinned"));
    } else if (ghost->y.percent && chart->y.percent) {
        dv_chart_set_ghost(chart, ghost, _("Pinned, other class"));
    } else {
        dv_chart_free(ghost);
        leave_ghost_out(chart);
    }
}

DvChart *dv_chart_of_confidence(DvViewModel *timeline)
{
    const DvTimeline *shown = dv_timeline_model_get(DV_TIMELINE_MODEL(timeline));
    DvChart *chart = dv_plot_progress(shown->frames, shown->position, &shown->setup->params.settings);
    if (shown->pinned)
        add_pinned_progress(chart, shown->pinned, &shown->setup->params.settings);
    return chart;
}

/* Frames hold what the plain rule counts at any threshold, but of other rules only their own. */
static void add_pinned_gains(DvChart *chart, const GPtrArray *pinned, const DvSettings *settings)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(settings);
    const int last = (int)pinned->len - 1;
    bool is_counted = true;
    for (int step = 0; step <= last && !dv_rule_is_plain(rule); step++)
        is_counted &= dv_tally_under(dv_frames_get_ascent(pinned, step)->hits, rule) != NULL;
    if (!is_counted) {
        leave_ghost_out(chart);
        return;
    }
    g_autofree char *key = g_strdup_printf(_("Pinned: %d"), dv_count_gains(pinned, last, settings));
    dv_chart_set_ghost(chart, dv_plot_gains(pinned, last, settings), key);
}

DvChart *dv_chart_of_gains(DvViewModel *timeline)
{
    const DvTimeline *shown = dv_timeline_model_get(DV_TIMELINE_MODEL(timeline));
    DvChart *chart = dv_plot_gains(shown->frames, shown->position, &shown->setup->params.settings);
    if (shown->pinned)
        add_pinned_gains(chart, shown->pinned, &shown->setup->params.settings);
    return chart;
}

DvChart *dv_chart_of_coverage(DvViewModel *timeline)
{
    const DvTimeline *shown = dv_timeline_model_get(DV_TIMELINE_MODEL(timeline));
    return dv_plot_coverage(shown->explored->outcomes, dv_timeline_get_shown(shown),
                            &shown->setup->params.settings);
}

DvChart *dv_chart_of_neuron(DvViewModel *timeline)
{
    const DvTimeline *shown = dv_timeline_model_get(DV_TIMELINE_MODEL(timeline));
    const DvSettings *settings = &shown->setup->params.settings;
    DvChart *chart = dv_plot_neuron(shown->frames, shown->position, shown->setup->chosen, settings);
    if (chart && shown->pinned)
        dv_chart_set_ghost(chart, dv_plot_neuron(shown->pinned, 0, shown->setup->chosen, settings),
                           _("Pinned"));
    return chart;
}

static DvChart *plot_rivals(DvViewModel *model, DvChart *(*plot)(const DvRivals *rivals, DvCoverageRule rule))
{
    const DvSurvey *survey = dv_survey_model_get(DV_SURVEY_MODEL(model));
    return dv_survey_get_rivals(survey) ? plot(survey->rivals, dv_setup_get_rule(survey->setup)) : NULL;
}

DvChart *dv_chart_by_threshold(DvViewModel *survey)
{
    return plot_rivals(survey, dv_plot_by_threshold);
}

DvChart *dv_chart_by_inputs(DvViewModel *survey)
{
    return plot_rivals(survey, dv_plot_by_inputs);
}

static DvChart *plot_scores(DvViewModel *model, DvExam exam)
{
    const DvImproving *improving = dv_improve_model_get(DV_IMPROVE_MODEL(model));
    const DvOptions *options = dv_options_model_get(improving->options[DV_IMPROVE_RETRAIN]);
    const DvStandings none = {.epochs = dv_options_get(options, DV_RETRAIN_EPOCHS),
                              .regress = improving->setup->suite->task.regress};
    return dv_plot_retraining(improving->standings ? improving->standings : &none, exam);
}

DvChart *dv_chart_of_test(DvViewModel *improve)
{
    return plot_scores(improve, DV_EXAM_TEST);
}

DvChart *dv_chart_of_held_out(DvViewModel *improve)
{
    return plot_scores(improve, DV_EXAM_HELD_OUT);
}
