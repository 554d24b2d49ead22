/* The Coverage page's model. While it is active, it measures whatever no longer stands for the setup and its
 * own options. It loads the models for each job, and keeps only the results. */
#pragma once

#include "app/model/exciters-model.h"
#include "app/model/options-model.h"
#include "app/model/outcomes-model.h"
#include "campaign/rivals.h"
#include "coverage/census.h"

typedef enum {
    DV_SURVEY_SET,
    DV_SURVEY_COUNT,
    DV_SURVEY_SHOW,
    DV_SURVEY_FIRST_INPUT,
    DV_SURVEY_SECOND_INPUT,
    DV_SURVEY_FIRST_CLASS,
    DV_SURVEY_SECOND_CLASS,
    DV_N_SURVEY_OPTIONS,
} DvSurveyOption;

/* The rivals come between these. */
#define DV_SET_SEEDS 0
#define DV_SET_EXPLORED (1 + DV_N_RIVALS)

typedef enum {
    DV_SHOW_UNCOVERED,
    DV_SHOW_INPUTS,
    DV_SHOW_CLASSES,
} DvShow;

/* What is read for the chosen neuron and the two inputs. */
typedef struct {
    DvBestSeeds best;
    float *pair[2]; /* The neurons of the two inputs, or NULL */
    char *failure;
} DvSurveyDetails;

typedef struct {
    const DvSetup *setup;
    const DvExplored *explored;
    const DvOptions *options;
    DvCensus *census; /* Of all the seeds. These two are NULL until they are ready */
    DvRivals *rivals;
    DvCoverageRule census_rule;
    char *no_profile; /* Why there are no training ranges, or NULL */
    DvSurveyDetails details;
} DvSurvey;

G_DECLARE_FINAL_TYPE(DvSurveyModel, dv_survey_model, DV, SURVEY_MODEL, DvViewModel)

DvSurveyModel *dv_survey_model_new(DvSetupModel *setup, DvOutcomesModel *outcomes);
const DvSurvey *dv_survey_model_get(DvSurveyModel *self);
DvOptionsModel *dv_survey_model_get_options(DvSurveyModel *self);

void dv_survey_model_start(DvSurveyModel *self);
/* Chooses the next channel of which nothing is covered. */
void dv_survey_model_choose_uncovered(DvSurveyModel *self);

/* These give nothing while nothing has been measured under the present rule. */
const DvCoverage *dv_survey_get_coverage(const DvSurvey *survey);
bool dv_survey_get_heatmap(const DvSurvey *survey, DvHeatmap *heatmap);
const DvRivals *dv_survey_get_rivals(const DvSurvey *survey);
