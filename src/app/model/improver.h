/* What the Improve page does: a retraining or a search for pollution. Views read the fields, and hear
 * DV_CHANGED_IMPROVER. */
#pragma once

#include "app/model/chore.h"
#include "improve/pollution.h"
#include "improve/retrain.h"

typedef enum {
    DV_IMPROVE_RETRAIN,
    DV_IMPROVE_POLLUTION,
    DV_N_IMPROVEMENTS,
} DvImprovement;

#define DV_SUSPECTS_SHOWN 500

struct DvImprover {
    DvImprovement shown;
    DvOptions options[DV_N_IMPROVEMENTS];
    DvChore chores[DV_N_IMPROVEMENTS], saving;
    DvSource data; /* In place of the suite's training data */

    DvStandings *standings; /* NULL until the first scores are in */
    DvRetrained *retrained; /* NULL until it is done */
    DvPollution *pollution;
    GArray *suspects; /* The first of its inputs */
    char *saved;      /* The folder of the retrained suite, once it has one */
};

DvImprover *dv_improver_new(DvSession *session);
/* What is being saved is finished. */
void dv_improver_free(DvImprover *self);
/* For a suite that has just been opened. */
void dv_improver_reset(DvImprover *self);

void dv_improver_show(DvImprover *self, DvImprovement shown);
/* An empty path stands for the suite's own. */
void dv_improver_set_data(DvImprover *self, const char *path, bool are_labels);

/* With the findings that are under review. */
void dv_improver_retrain(DvImprover *self);
void dv_improver_find_pollution(DvImprover *self, bool demonstrate);

/* These two go by what is shown. */
void dv_improver_stop(DvImprover *self);
void dv_improver_save(DvImprover *self, const char *folder);

/* The same work as a command line. Free the result. */
char *dv_improver_dup_command(const DvImprover *self);
