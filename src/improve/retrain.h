/* Trains a model on with a run's findings added, and beside that with nothing, random inputs and FGSM inputs.
 * It writes nothing. */
#pragma once

#include "findings/catalog.h"
#include "settings/options.h"

#define DV_MAX_RETRAIN_EPOCHS 50
#define DV_MAX_REPEATS 10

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
    DV_LABELS_BEST, /* A person's verdict, else the seed's label, else the majority */
    DV_LABELS_MAJORITY,
} DvLabelRule;

typedef enum {
    DV_LAYERS_AUTO,
    DV_LAYERS_ALL,
    DV_LAYERS_FINAL,
} DvLayerRule;

DvOptions dv_retrain_options_make(void);

/* What is added to the training data. */
typedef enum {
    DV_ARM_NOTHING,
    DV_ARM_FINDINGS,
    DV_ARM_RANDOM,
    DV_ARM_FGSM,
    DV_N_ARMS,
} DvArm;

extern const char *const dv_arm_keys[], *const dv_arm_labels[];

typedef enum {
    DV_EXAM_TEST,
    DV_EXAM_HELD_OUT,
    DV_N_EXAMS,
} DvExam;

/* A fresh search against the model. */
typedef struct {
    int seeds; /* On which the models agreed; 0 until it is done */
    int found;
    double distance; /* The median L2 */
} DvFreshSearch;

/* How it stands. It holds no pointers. */
typedef struct {
    int model, epochs, repeats;
    bool regress; /* Then a score is the RMS error, and else the accuracy */
    int layers, all_layers;
    int trained_on, added, examined[DV_N_EXAMS];
    int scored[DV_N_ARMS][DV_MAX_REPEATS]; /* How many epochs, counting the model as it came */
    double scores[DV_N_EXAMS][DV_N_ARMS][DV_MAX_REPEATS][DV_MAX_RETRAIN_EPOCHS + 1];
    DvFreshSearch before, after[DV_N_ARMS];
} DvStandings;

typedef struct {
    const DvSuite *suite;
    const DvCatalog *catalog;
    const DvMarks *marks;
    const DvSeeds *training, *test;
    DvOptions options;

    /* Called after each epoch and each search, with the run context's data. May be NULL. */
    void (*show)(const DvStandings *standings, void *data);
} DvRetraining;

#define DV_RETRAINED_FILE "retrained.onnx"

typedef struct {
    DvStandings standings;
    GBytes *model; /* With the findings added, from the first random seed */
    cJSON *suite;  /* Has that, as DV_RETRAINED_FILE, in the original's place */
} DvRetrained;

DvRetrained *dv_retrain(const DvRetraining *job, const DvRunContext *context, GError **error);
void dv_retrained_free(DvRetrained *retrained);

/* The mean, least and most over the random seeds that have got so far, or NAN. */
typedef struct {
    double mean, least, most;
} DvSpan;

DvSpan dv_standings_get(const DvStandings *standings, DvExam exam, DvArm arm, int epoch);
cJSON *dv_standings_to_json(const DvStandings *standings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRetrained, dv_retrained_free)
