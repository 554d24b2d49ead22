/* Trains a model on with a run's findings added, and beside that with nothing, random inputs and FGSM inputs.
 * It writes nothing. */
#pragma once

#include "improve/retrain-options.h"

#define DV_RETRAINED_FILE "retrained.onnx"

typedef struct {
    DvStandings standings;
    GBytes *model; /* With the findings added, from the first random seed */
    cJSON *suite;  /* Has that, as DV_RETRAINED_FILE, in the original's place */
} DvRetrained;

DvRetrained *dv_retrain(const DvRetraining *job, const DvRunContext *context, GError **error);
void dv_retrained_free(DvRetrained *retrained);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRetrained, dv_retrained_free)
