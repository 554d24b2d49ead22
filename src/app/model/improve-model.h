/* The Improve page's model: a retraining, and a search for polluted training data. Both go on while the
 * workspace is hidden. */
#pragma once

#include "app/model/options-model.h"
#include "findings/query.h"
#include "improve/pollution.h"
#include "improve/retrain.h"

typedef enum {
    DV_IMPROVE_RETRAIN,
    DV_IMPROVE_POLLUTION,
    DV_N_IMPROVEMENTS,
} DvImprovement;

#define DV_SUSPECTS_SHOWN 500

typedef struct {
    const DvSetup *setup;
    DvImprovement shown;
    DvOptionsModel *options[DV_N_IMPROVEMENTS];
    DvViewModel *jobs[DV_N_IMPROVEMENTS]; /* Whether each is busy, how far it is, and why it failed */
    DvSource data;                        /* In place of the suite's training data */
    DvSelection *findings;                /* To retrain with, or NULL */

    DvStandings *standings; /* NULL until the first scores are in */
    DvRetrained *retrained; /* NULL until it is done */
    char *saved;            /* The folder of the retrained suite, once it has one */
    DvPollution *pollution;
    GArray *suspects; /* The first of its inputs */
} DvImproving;

G_DECLARE_FINAL_TYPE(DvImproveModel, dv_improve_model, DV, IMPROVE_MODEL, DvViewModel)

DvImproveModel *dv_improve_model_new(DvSetupModel *setup);
const DvImproving *dv_improve_model_get(DvImproveModel *self);

void dv_improve_model_show(DvImproveModel *self, DvImprovement shown);
/* An empty path stands for the suite's own. */
void dv_improve_model_set_data(DvImproveModel *self, const char *path, bool are_labels);
/* Offers the run of `findings`, which may be NULL. It is turned down unless the suite's own models made it. A
 * run that is `temporary` is not named in a command. */
void dv_improve_model_offer(DvImproveModel *self, DvSelection *findings, DvMarks *marks, bool temporary);

void dv_improve_model_retrain(DvImproveModel *self);
void dv_improve_model_find_pollution(DvImproveModel *self, bool demonstrate);

/* Whether the result that is shown was made from other findings, options or settings than these. */
bool dv_improve_model_is_stale(DvImproveModel *self);

/* These two go by what is shown. Any number of saves may be under way. */
void dv_improve_model_save(DvImproveModel *self, const char *folder);
/* The same work as a command line. Free the result. */
char *dv_improve_model_dup_command(DvImproveModel *self);
