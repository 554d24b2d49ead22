/* What the Coverage page shows. Views read the fields, and hear DV_CHANGED_SURVEY. */
#pragma once

#include "app/model/chore.h"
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

/* The three rivals come between these. */
#define DV_SET_SEEDS 0
#define DV_SET_EXPLORED (1 + DV_N_RIVALS)

typedef enum {
    DV_SHOW_UNCOVERED,
    DV_SHOW_INPUTS,
    DV_SHOW_CLASSES,
} DvShow;

/* A suite's runner, which jobs fork. */
typedef struct DvSurveyBase DvSurveyBase;

struct DvSurveyor {
    DvOptions options;
    DvChore measuring, looking;
    DvCensus *census; /* Of all the seeds. This and the rest are NULL until they are ready */
    DvRivals *rivals;
    DvCoverageRule census_rule;
    char *no_profile;                /* Why there are no training ranges, or NULL */
    DvInput exciters[DV_N_EXCITERS]; /* Of `excited` */
    DvNeuronId excited;
    float *pair[2]; /* The neurons of the two inputs */

    DvSurveyBase *base;
    struct {
        bool stands;
        DvSettings settings;
        int count;
    } measured;
    struct {
        bool stands;
        DvNeuronId neuron;
        int inputs[2];
    } looked;
};

DvSurveyor *dv_surveyor_new(DvSession *session);
void dv_surveyor_free(DvSurveyor *self);
/* For a suite that has just been opened. */
void dv_surveyor_reset(DvSurveyor *self);

void dv_surveyor_start(DvSurveyor *self);
void dv_surveyor_stop(DvSurveyor *self);
/* Starts whatever no longer stands for the settings, the options and the chosen neuron. */
void dv_surveyor_freshen(DvSurveyor *self);

/* These are NULL while there is none under the present rule. */
const DvCoverage *dv_surveyor_get_coverage(const DvSurveyor *self);
const DvRivals *dv_surveyor_get_rivals(const DvSurveyor *self);
bool dv_surveyor_get_heatmap(const DvSurveyor *self, DvHeatmap *heatmap);

/* Chooses the next channel of which nothing is covered. */
void dv_surveyor_choose_uncovered(DvSurveyor *self);
/* Turns to Explore, with the chosen neuron as its target. */
void dv_surveyor_send_explore(DvSurveyor *self);
