#include "app/charts.h"

#include "app/model/improve-model.h"
#include "app/model/survey-model.h"
#include "app/model/timeline-model.h"
#include "draw/coverage-plots.h"
#include "draw/improve-plots.h"
#include "draw/plots.h"
#include "draw/search-plots.h"

DvChart *dv_chart_of_confidence(DvViewModel *timeline)
{
    const DvTimeline *shown = dv_timeline_model_get(DV_TIMELINE_MODEL(timeline));
    return dv_plot_progress(shown->frames, shown->position, &shown->setup->params.settings);
}

DvChart *dv_chart_of_gains(DvViewModel *timeline)
{
    const DvTimeline *shown = dv_timeline_model_get(DV_TIMELINE_MODEL(timeline));
    return dv_plot_gains(shown->frames, shown->position, &shown->setup->params.settings);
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
    return dv_plot_neuron(shown->frames, shown->position, shown->setup->chosen,
                          &shown->setup->params.settings);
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
