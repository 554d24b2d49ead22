/* Whether a finding still is one after the small accidents that a picture meets on its way to a model. */
#pragma once

#include "findings/catalog.h"

typedef enum {
    DV_ORDEAL_JPEG,  /* Saved at the quality below */
    DV_ORDEAL_NOISE, /* Each value moved at random by up to that many grey levels */
    DV_ORDEAL_SHIFT, /* By one pixel, in each of the four directions */
    DV_N_ORDEALS,
} DvOrdeal;

#define DV_ORDEAL_QUALITY 75
#define DV_ORDEAL_LEVELS 2

typedef struct {
    int tries[DV_N_ORDEALS], survived[DV_N_ORDEALS];
} DvSurvival;

/* Features meet no such accidents, and a boundary case has no answer to keep. */
bool dv_survival_applies(const DvDescription *run, const DvFinding *finding);

/* `parent` holds the run's own models. The same finding always gives the same result. */
bool dv_survival_test(const DvRunner *parent, const DvDescription *run, const DvFinding *finding,
                      GCancellable *cancellable, DvSurvival *survival, GError **error);

/* A line for each ordeal. Free the result. */
char *dv_survival_describe(const DvSurvival *survival);
