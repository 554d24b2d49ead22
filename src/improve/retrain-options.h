/* What a retraining is given: its options, its run and its data. */
#pragma once

#include "findings/catalog.h"
#include "improve/standings.h"
#include "settings/options.h"

typedef enum {
    DV_RETRAIN_MODEL,
    DV_RETRAIN_LABELS,
    DV_RETRAIN_LAYERS,
    DV_RETRAIN_EPOCHS,
    DV_RETRAIN_REPEATS,
    DV_RETRAIN_MOST,
    DV_RETRAIN_SAMPLE,
    DV_RETRAIN_RATE,
    DV_RETRAIN_SEARCHED,
    DV_RETRAIN_RNG_SEED,
    DV_N_RETRAIN_OPTIONS,
} DvRetrainOption;

typedef enum {
    DV_LABELS_BEST, /* A person's verdict, else the seed's label, else the seed's first answer */
    DV_LABELS_MAJORITY,
} DvLabelRule;

typedef enum {
    DV_LAYERS_AUTO,
    DV_LAYERS_ALL,
    DV_LAYERS_FINAL,
} DvLayerRule;

DvOptions dv_retrain_options_make(void);

typedef struct {
    const DvSuite *suite;
    const DvCatalog *catalog;
    const DvMarks *marks;
    const DvSeeds *training, *test;
    DvOptions options;

    /* Called after each epoch and each search, with the run context's data. May be NULL. */
    void (*show)(const DvStandings *standings, void *data);
} DvRetraining;
